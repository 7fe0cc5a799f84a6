package io.github.asyncapikafka.settle;

import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

import io.github.asyncapikafka.settle.Delivery.State;
import io.github.asyncapikafka.wire.MemoryBudget;
import io.github.asyncapikafka.wire.WireRecords;
import org.jspecify.annotations.Nullable;

/**
 * The records that one consumer has polled. Each is registered here, and ends as handled,
 * forwarded or released when, and only when, somebody says so. Outcomes may be reported
 * from any thread; one that comes after its record was released is ignored. Times are in
 * milliseconds.
 */
public final class Settlement {

	private static final long SHORTEST_LOOK_MILLIS = 5;

	private static final long LONGEST_LOOK_MILLIS = 250;

	private static final long OUTAGE_LOOK_MILLIS = 20;

	private final Agenda agenda = new Agenda();

	private final Queue<Delivery> failed = new ConcurrentLinkedQueue<>();

	private final Ledgers ledgers;

	private final Suspects suspects;

	private final Probes probes;

	private final Positions positions;

	private final MemoryBudget budget;

	private final int window;

	private long sleepUntil;

	private long lastActive;

	private long lastProgress;

	private int finished;

	/**
	 * Create an instance.
	 * @param budget the memory of all consumers
	 * @param window the most records whose results may be outstanding
	 * @param onFinished is told of each record that is handled or forwarded
	 */
	public Settlement(MemoryBudget budget, int window, java.util.function.Consumer<Delivery> onFinished) {
		this.budget = budget;
		this.window = window;
		this.ledgers = new Ledgers(budget, onFinished);
		this.suspects = new Suspects(this.ledgers.all(), this.agenda, this::forward);
		this.probes = new Probes(this.ledgers.all(), this.agenda, this.suspects);
		this.positions = new Positions(this, this.ledgers, this.agenda);
	}

	/**
	 * Return the side that deals with partitions and their offsets.
	 * @return the positions
	 */
	public Positions positions() {
		return this.positions;
	}

	public synchronized Intake intake(long now) {
		return Intake.of(this.ledgers.all(), this.budget, now);
	}

	/**
	 * Bring held records up to date, and say what there is to do.
	 * @param now the time
	 * @return the outlook
	 */
	public synchronized Outlook outlook(long now) {
		boolean outage = this.probes.survey(now);
		this.suspects.review(!this.agenda.hasReady() && this.agenda.nextDue() > now && inCall() == 0, now);
		long due = this.agenda.hasReady() ? now : this.agenda.nextDue();
		int finished = finished();
		if (finished != this.finished || due > now || this.sleepUntil > now) {
			this.lastProgress = now;
		}
		if (finished != this.finished) {
			this.finished = finished;
			this.lastActive = now;
		}
		long until = (due > now) ? due : (this.sleepUntil > now) ? this.sleepUntil : Long.MAX_VALUE;
		if (outage || !this.suspects.isEmpty()) {
			until = Math.min(until, now + OUTAGE_LOOK_MILLIS);
		}
		if (inCall() + count(State.FORWARDING) + count(State.UNACKNOWLEDGED) > 0) {
			// Their outcomes come from other threads, and are committed from this one
			until = Math.min(until,
					now + Math.min(SHORTEST_LOOK_MILLIS + (now - this.lastActive) / 16, LONGEST_LOOK_MILLIS));
		}
		return new Outlook(due <= now && mayStart(now), due <= now, due > now && !outage, until);
	}

	/**
	 * Choose records to decode. All of them must be passed to {@link #admit} next.
	 * @param most the most to choose
	 * @param now the time
	 * @return records that are due, or a probe, or none while admitted ones are left
	 */
	public synchronized List<Delivery> offer(int most, long now) {
		if (!mayStart(now) || this.agenda.hasReady()) {
			return List.of();
		}
		Delivery probe = this.probes.offer(now);
		return (probe != null) ? List.of(probe) : this.agenda.offer(most, now);
	}

	/**
	 * Let offered records run. Those that were not decoded wait again.
	 * @param offered what {@link #offer} has returned
	 */
	public synchronized void admit(List<Delivery> offered) {
		for (Delivery delivery : offered) {
			if (delivery.state == State.OFFERED && delivery.decoded != null) {
				this.agenda.admit(delivery);
			}
		}
		for (int i = offered.size() - 1; i >= 0; i--) {
			if (offered.get(i).state == State.OFFERED && offered.get(i).decoded == null) {
				this.agenda.prepend(offered.get(i));
			}
		}
	}

	public synchronized boolean canStart(long now) {
		return this.agenda.hasReady() && mayStart(now);
	}

	/**
	 * Begin the call of the next record.
	 * @param now the time
	 * @return the record, or {@code null} if none may run
	 */
	public synchronized @Nullable Delivery start(long now) {
		this.suspects.review(false, now);
		Delivery delivery = mayStart(now) ? this.agenda.take() : null;
		if (delivery != null) {
			delivery.ledger.move(delivery, State.RUNNING);
			delivery.ledger.outage.started(delivery, now);
			this.lastActive = now;
		}
		return delivery;
	}

	private boolean mayStart(long now) {
		return inCall() < this.window && now >= this.sleepUntil;
	}

	/**
	 * The listener has returned, and its result or reply is outstanding.
	 * @param delivery the record
	 */
	public synchronized void pending(Delivery delivery) {
		if (delivery.state == State.RUNNING) {
			delivery.ledger.move(delivery, State.PENDING);
		}
	}

	/**
	 * The listener has succeeded.
	 * @param delivery the record
	 * @param acknowledged {@code false} if the listener has yet to acknowledge it
	 * @param now the time
	 */
	public synchronized void succeeded(Delivery delivery, boolean acknowledged, long now) {
		if (delivery.state.isInCall()) {
			delivery.ledger.outage.succeeded(delivery, now);
			delivery.ledger.move(delivery,
					(acknowledged || delivery.declaredDone) ? State.HANDLED : State.UNACKNOWLEDGED);
		}
	}

	/**
	 * A filter or an interceptor has dropped a record.
	 * @param delivery the record
	 */
	public synchronized void dropped(Delivery delivery) {
		if (delivery.state.isInCall() || delivery.state == State.OFFERED) {
			delivery.ledger.outage.inconclusive(delivery);
			delivery.ledger.move(delivery, State.HANDLED);
		}
	}

	/**
	 * The listener has acknowledged a record.
	 * @param delivery the record
	 * @param andEarlier whether that holds for its partition's earlier records too, as
	 * far as the listener has returned from them
	 */
	public synchronized void acknowledged(Delivery delivery, boolean andEarlier) {
		if (delivery.state == State.UNACKNOWLEDGED) {
			delivery.ledger.move(delivery, State.HANDLED);
		}
		if (andEarlier && delivery.state == State.HANDLED) {
			this.positions.acknowledgeBefore(delivery.ledger, delivery.offset);
		}
	}

	/**
	 * The call of a record has failed.
	 * @param delivery the record
	 * @param cause the exception
	 * @param blame what that says about the record
	 * @param now the time
	 */
	public synchronized void failed(Delivery delivery, Throwable cause, Blame blame, long now) {
		if (!delivery.state.isInCall()) {
			return;
		}
		Outage outage = delivery.ledger.outage;
		delivery.cause = cause;
		delivery.blame = blame;
		delivery.failedAt = outage.failureTime(now);
		if (blame.equals(Blame.FATAL)) {
			outage.inconclusive(delivery);
		}
		if (!blame.unreachable() || delivery.ledger.orphaned || !this.suspects.hold(delivery, now)) {
			forward(delivery, now);
		}
	}

	private void forward(Delivery delivery, long now) {
		delivery.since = now;
		delivery.ledger.move(delivery, State.FORWARDING);
		this.failed.add(delivery);
	}

	/**
	 * Take a failed record whose next copy has yet to be sent.
	 * @return the record, or {@code null}
	 */
	public @Nullable Delivery takeFailed() {
		Delivery delivery = this.failed.poll();
		while (delivery != null && delivery.state != State.FORWARDING) {
			delivery = this.failed.poll();
		}
		return delivery;
	}

	/**
	 * The broker has acknowledged a record's next copy.
	 * @param delivery the record
	 */
	public synchronized void forwarded(Delivery delivery) {
		if (delivery.state == State.FORWARDING) {
			delivery.ledger.move(delivery, State.FORWARDED);
		}
	}

	/**
	 * Let a record run again, with no attempt spent.
	 * @param delivery the record
	 * @param notBefore until when no record is to run
	 */
	public synchronized void giveBack(Delivery delivery, long notBefore) {
		if (delivery.state.isInCall()) {
			this.agenda.putBack(delivery);
			this.sleepUntil = Math.max(this.sleepUntil, notBefore);
		}
	}

	/**
	 * Copy what is left of a fetch out of its response, all of which even one record
	 * would keep in memory.
	 * @param fetched what {@link Positions#register} has added
	 */
	public synchronized void detach(List<Delivery> fetched) {
		for (Delivery delivery : fetched) {
			if (delivery.wire != null) {
				delivery.wire = WireRecords.detach(delivery.wire);
			}
		}
	}

	/**
	 * Return a record that should have been settled by now. A pause, a retry's delay and
	 * an outage are no stalls, and a copy that cannot be written is reported by its
	 * sender.
	 * @param before the time before which a wait must have begun
	 * @return the record, or {@code null}
	 */
	public synchronized @Nullable Delivery stalled(long before) {
		for (Ledger ledger : this.ledgers.all()) {
			for (State state : List.of(State.RUNNING, State.PENDING, State.UNACKNOWLEDGED, State.OFFERED,
					State.WAITING)) {
				Delivery oldest = ledger.oldest(state);
				boolean excused = !state.isInCall() && (ledger.paused || ledger.outage.holds());
				if (oldest != null && !excused && ((state.isInCall() || state == State.UNACKNOWLEDGED) ? oldest.since
						: Math.max(oldest.due, this.lastProgress)) < before) {
					return oldest;
				}
			}
		}
		return null;
	}

	/**
	 * Return how many records were handled or forwarded. The number wraps around.
	 * @return the count
	 */
	public synchronized int finished() {
		return count(State.HANDLED) + count(State.FORWARDED);
	}

	public synchronized long heldBytes() {
		return this.ledgers.heldBytes();
	}

	/**
	 * Release every record, and give the memory back.
	 * @param now the time
	 */
	public synchronized void close(long now) {
		this.ledgers.all().forEach(this.agenda::remove);
		this.ledgers.closeAll();
		this.probes.survey(now);
	}

	private int inCall() {
		return count(State.RUNNING) + count(State.PENDING);
	}

	private int count(State state) {
		return this.ledgers.totals.of(state);
	}

}
