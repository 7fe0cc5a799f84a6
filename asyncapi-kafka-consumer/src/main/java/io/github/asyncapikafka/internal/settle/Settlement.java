package io.github.asyncapikafka.internal.settle;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;

import io.github.asyncapikafka.internal.settle.Delivery.State;
import io.github.asyncapikafka.internal.wire.MemoryBudget;
import io.github.asyncapikafka.internal.wire.WireRecords;
import org.apache.kafka.clients.consumer.ConsumerRecord;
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

	private final Mode mode;

	private final @Nullable Batches batches;

	private int parkings;

	private volatile boolean runsLow = true;

	private long sleepUntil;

	private long leaseEnd = Long.MAX_VALUE;

	private long crowdedUntil;

	private long lastActive;

	private long lastProgress;

	private int finished;

	/**
	 * Create an instance.
	 * @param budget the memory of all consumers
	 * @param mode how records are given to the listener
	 * @param onOutcome is told of each record that is handled, forwarding or forwarded
	 */
	public Settlement(MemoryBudget budget, Mode mode, java.util.function.Consumer<Delivery> onOutcome) {
		this.budget = budget;
		this.mode = mode;
		this.batches = mode.isBatch() ? new Batches(this.agenda, mode.records()) : null;
		this.ledgers = new Ledgers(budget, mode, this.agenda, onOutcome);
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

	public Mode mode() {
		return this.mode;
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
		long unparking = this.agenda.unpark(now);
		boolean outage = this.probes.survey(now);
		boolean idle = !this.agenda.hasReady() && this.agenda.nextDue() > now && inCall() == 0;
		this.suspects.review(idle || now < this.crowdedUntil, now);
		boolean parallel = this.mode.isParallel();
		long due = (this.agenda.hasReady() && !parallel) ? now : this.agenda.nextDue();
		boolean waits = due <= now || this.agenda.hasReady() || count(State.FETCHING) > 0;
		int finished = finished();
		if (finished != this.finished || !waits || this.sleepUntil > now) {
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
		if (inCall() + count(State.FORWARDING) + count(State.UNACKNOWLEDGED) > 0
				|| (parallel && this.agenda.hasReady())) {
			// Their outcomes come from other threads, and are committed from this one
			until = Math.min(until,
					now + Math.min(SHORTEST_LOOK_MILLIS + (now - this.lastActive) / 16, LONGEST_LOOK_MILLIS));
		}
		return new Outlook(due <= now && (parallel ? mayOffer(now) : mayStart(now)), due <= now, !waits && !outage,
				Math.min(until, unparking));
	}

	/**
	 * Choose records to decode. {@link #admit} must be called next.
	 * @param now the time
	 * @return records that are due, or a probe, or none while enough admitted ones are
	 * left
	 */
	public synchronized List<Delivery> offer(long now) {
		if (!mayOffer(now)) {
			return List.of();
		}
		Delivery probe = this.probes.offer(now);
		if (probe != null) {
			return List.of(probe);
		}
		return (this.batches != null) ? this.batches.offer(now) : this.agenda.offer(this.mode.records(), now);
	}

	private boolean mayOffer(long now) {
		return this.mode.isParallel() ? isLow() && now >= this.sleepUntil : mayStart(now) && !this.agenda.hasReady();
	}

	private boolean isLow() {
		return this.agenda.ready() < Math.max(this.mode.records(), this.mode.parallelism());
	}

	/**
	 * Return whether the calls on other threads will soon need further records.
	 * @return whether more should be offered
	 */
	public boolean runsLow() {
		return this.runsLow;
	}

	/**
	 * Let the offered records run. Those that were not decoded wait again.
	 */
	public synchronized void admit() {
		this.agenda.admit();
	}

	/**
	 * Return how many records the next call could be given.
	 * @return the count
	 */
	public synchronized int ready() {
		return this.mode.isBatch() ? this.agenda.ready() : Math.min(1, this.agenda.ready());
	}

	public synchronized boolean canStart(long now) {
		return this.agenda.hasReady() && mayStart(now);
	}

	/**
	 * Begin the next call.
	 * @param most the most records that it may take
	 * @param now the time
	 * @return its records, or none if it may not begin
	 */
	public synchronized List<Delivery> start(int most, long now) {
		this.suspects.review(false, now);
		Delivery first = mayStart(now) ? this.agenda.take(null, this.mode, now) : null;
		if (this.mode.isParallel() && this.runsLow != isLow()) {
			this.runsLow = isLow();
		}
		if (first == null) {
			return List.of();
		}
		this.lastActive = now;
		begin(first, now);
		if (!this.mode.isBatch()) {
			return List.of(first);
		}
		List<Delivery> batch = new ArrayList<>(this.agenda.ready() + 1);
		batch.add(first);
		Delivery next;
		while (batch.size() < most && (next = this.agenda.take(first, this.mode, now)) != null) {
			begin(next, now);
			batch.add(next);
		}
		return batch;
	}

	private static void begin(Delivery delivery, long now) {
		delivery.ledger.move(delivery, State.RUNNING);
		delivery.ledger.outage.started(delivery, now);
	}

	private boolean mayStart(long now) {
		int window = this.mode.isBatch() ? 1 : Math.max(this.mode.records(), this.mode.parallelism());
		return inCall() < window && now >= this.sleepUntil && now < this.leaseEnd;
	}

	/**
	 * Let calls begin only until a time, after which another member may own the
	 * partitions.
	 * @param end the time
	 */
	public synchronized void lease(long end) {
		this.leaseEnd = end;
	}

	/**
	 * The listener has returned, and its result or reply is outstanding.
	 * @param call the records
	 */
	public synchronized void pending(List<Delivery> call) {
		for (Delivery delivery : call) {
			if (delivery.state == State.RUNNING) {
				delivery.ledger.move(delivery, State.PENDING);
			}
		}
	}

	/**
	 * The listener has succeeded.
	 * @param call the records
	 * @param acknowledged {@code false} if the listener has yet to acknowledge them
	 * @param now the time
	 */
	public synchronized void succeeded(List<Delivery> call, boolean acknowledged, long now) {
		for (Delivery delivery : call) {
			if (delivery.state.isInCall()) {
				delivery.ledger.outage.succeeded(delivery, now);
				delivery.ledger.move(delivery,
						(acknowledged || delivery.declaredDone) ? State.HANDLED : State.UNACKNOWLEDGED);
				if (this.batches != null) {
					this.batches.succeeded();
				}
			}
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
	 * The listener has acknowledged records.
	 * @param call the records
	 * @param andEarlier whether that holds for their partitions' earlier records too, as
	 * far as the listener has returned from them
	 */
	public synchronized void acknowledged(List<Delivery> call, boolean andEarlier) {
		Map<Ledger, Long> last = new HashMap<>();
		for (Delivery delivery : call) {
			if (delivery.state == State.UNACKNOWLEDGED) {
				delivery.ledger.move(delivery, State.HANDLED);
			}
			if (andEarlier && delivery.state == State.HANDLED && delivery.ledger.count(State.UNACKNOWLEDGED) > 0) {
				last.merge(delivery.ledger, delivery.offset, Math::max);
			}
		}
		last.forEach(this.positions::acknowledgeBefore);
	}

	/**
	 * The call of a batch has failed. Only a record that is known to be the cause spends
	 * an attempt, and the others run again.
	 * @param batch the records that are not known to be done
	 * @param index the place of the one that has failed, or -1 if it is not known
	 * @param cause the exception
	 * @param blame what that says about the record
	 * @param now the time
	 */
	public synchronized void failed(List<Delivery> batch, int index, Throwable cause, Blame blame, long now) {
		Batches batches = Objects.requireNonNull(this.batches);
		if (index >= 0 && batch.get(index).state.isInCall()) {
			failed(batch.get(index), cause, blame, now);
			batches.without(batch, index);
		}
		else if (batch.stream().anyMatch((delivery) -> delivery.state.isInCall())) {
			batches.split(batch, cause, blame, now);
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
		else if (!blame.unreachable()) {
			outage.declined(delivery, now);
		}
		if (!blame.unreachable() || delivery.ledger.orphaned || !this.suspects.hold(delivery, now)) {
			forward(delivery, now);
		}
	}

	private void forward(Delivery delivery, long now) {
		KeyQueues.KeyQueue queue = delivery.queue;
		if (queue != null && queue.blockedSince > 0 && delivery.joined > 0 && delivery.source.attempt() == 1) {
			delivery.credit = Math.max(0, delivery.since - Math.max(delivery.joined, queue.blockedSince));
		}
		delivery.stays = delivery.ledger.ordered && !delivery.ledger.orphaned && delivery.blame.retryable()
				&& !delivery.source.isLastAttempt() && delivery.keyHash() != 0;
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
		if (delivery.state == State.FORWARDING && delivery.stays) {
			delivery.source = delivery.source.forAttempt(delivery.source.attempt() + 1);
			// Or a key that keeps failing would fall behind by every record's delays
			long served = Math.min(delivery.credit, delivery.source.delay());
			delivery.credit -= served;
			delivery.due = delivery.failedAt + 1 + delivery.source.delay() - served;
			delivery.failure = null;
			delivery.strikes = 0;
			this.parkings++;
			this.agenda.park(delivery, delivery.failedAt);
		}
		else if (delivery.state == State.FORWARDING) {
			delivery.ledger.move(delivery, State.FORWARDED);
		}
	}

	/**
	 * Let records run again, with no attempt spent.
	 * @param call the records
	 * @param notBefore until when no record is to run
	 */
	public synchronized void giveBack(List<Delivery> call, long notBefore) {
		if (call.stream().anyMatch((delivery) -> delivery.state.isInCall())) {
			this.agenda.putBack(call);
			this.sleepUntil = Math.max(this.sleepUntil, notBefore);
		}
	}

	/**
	 * Give records back whose transaction could not name all that is finished. Their
	 * partitions' oldest records run next, since that closes the gaps.
	 * @param call the records
	 * @param notBefore until when no record is to run
	 */
	public synchronized void crowdedOut(List<Delivery> call, long notBefore) {
		giveBack(call, notBefore);
		call.stream().map((delivery) -> delivery.ledger).distinct().forEach(this.agenda::oldestFirst);
		if (this.batches != null) {
			this.batches.startOver();
		}
		this.crowdedUntil = notBefore;
	}

	/**
	 * Copy what is left of a fetch out of its response, all of which even one record
	 * would keep in memory.
	 * @param fetched what {@link Positions#register} has added
	 */
	public synchronized void detach(List<Delivery> fetched) {
		for (Delivery delivery : fetched) {
			// A worker that has made its copy lets go of it without this lock
			ConsumerRecord<ByteBuffer, ByteBuffer> wire = delivery.wire;
			if (wire != null) {
				delivery.wire = WireRecords.detach(wire);
			}
		}
	}

	/**
	 * Return a record that should have been settled by now.
	 * @param before the time before which a wait must have begun
	 * @return the record, or {@code null}
	 */
	public synchronized @Nullable Delivery stalled(long before) {
		return Stalls.find(this.ledgers.all(), this.lastProgress, before);
	}

	public synchronized Retries retries(Predicate<Source> attempt) {
		return Retries.of(this.ledgers.all(), attempt);
	}

	/**
	 * Count the records of a topic that are in a state.
	 * @param topic the topic
	 * @param state the state
	 * @return the count
	 */
	public synchronized int count(String topic, State state) {
		return this.ledgers.all()
			.stream()
			.filter((ledger) -> ledger.partition.topic().equals(topic))
			.mapToInt((ledger) -> ledger.count(state))
			.sum();
	}

	/**
	 * Return how often a record was handled, forwarded or parked. The number wraps
	 * around.
	 * @return the count
	 */
	public synchronized int finished() {
		return count(State.HANDLED) + count(State.FORWARDED) + this.parkings;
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
