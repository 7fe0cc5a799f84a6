package io.github.asyncapikafka.internal.settle;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;

import io.github.asyncapikafka.internal.position.PositionJournal;
import io.github.asyncapikafka.internal.timing.Ticker;
import io.github.asyncapikafka.internal.wire.MemoryBudget;
import io.github.asyncapikafka.internal.wire.WireRecords;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * The records that one consumer has polled. Each is registered here, and ends as handled,
 * forwarded or released when, and only when, somebody says so. Outcomes may be reported
 * from any thread; one that comes after its record was released is ignored. Times are
 * those of its {@link Ticker}.
 */
public final class Settlement {

	private static final long SHORTEST_LOOK_MILLIS = 5;

	private static final long LONGEST_LOOK_MILLIS = 250;

	private static final long OUTAGE_LOOK_MILLIS = 20;

	private final RunQueue runQueue = new RunQueue();

	final Ledgers ledgers;

	private final Retention retention;

	private final Suspects suspects;

	private final Probes probes;

	private final Assignment assignment;

	private final CallMode mode;

	private final CallShape shape;

	private int parkings;

	private volatile boolean runsLow = true;

	private long sleepUntil;

	private long leaseEnd = Long.MAX_VALUE;

	private long lastActive;

	private long lastProgress;

	private int finished;

	/**
	 * Create an instance.
	 * @param budget the memory of all consumers
	 * @param ticker converts the times that are stored
	 * @param mode how records are given to the listener
	 * @param journals gives the journal of an attempt's operation
	 * @param onOutcome is told of each record that is handled, forwarding or forwarded
	 */
	public Settlement(MemoryBudget budget, Ticker ticker, CallMode mode, Function<Attempt, PositionJournal> journals,
			java.util.function.Consumer<Delivery> onOutcome) {
		this.mode = mode;
		this.shape = CallShape.of(this.runQueue, mode);
		this.ledgers = new Ledgers(budget, ticker, mode, this.runQueue, journals, onOutcome);
		this.retention = new Retention(this, this.ledgers);
		this.suspects = new Suspects(this.ledgers.all(), this.runQueue, this::forward);
		this.probes = new Probes(this.ledgers.all(), this.runQueue, this.suspects);
		this.assignment = new Assignment(this, this.ledgers, this.runQueue, this.retention);
	}

	/**
	 * Return the side that deals with partitions and their offsets.
	 * @return the assignment
	 */
	public Assignment assignment() {
		return this.assignment;
	}

	public Retention retention() {
		return this.retention;
	}

	public CallMode mode() {
		return this.mode;
	}

	/**
	 * Let go of the bytes of waiting records where memory is short, before a fetch.
	 * @param now the time
	 */
	public synchronized void makeRoom(long now) {
		this.ledgers.all().forEach((ledger) -> ledger.makeRoom(now));
	}

	public synchronized Intake intake(long now) {
		return Intake.of(this.ledgers.all(), this.ledgers.budget, now);
	}

	/**
	 * Do what the passing of time asks for: resume the parked records that are due, and
	 * decide on the held ones.
	 * @param now the time
	 */
	public synchronized void advance(long now) {
		this.runQueue.unpark(now);
		this.probes.countWaiting(now);
		boolean nothingRuns = this.runQueue.ready() == 0 && this.runQueue.nextDue() > now && inCall() == 0;
		this.suspects.review(nothingRuns, now);
		if (finished() != this.finished || !hasDueRecords(now) || this.sleepUntil > now) {
			this.lastProgress = now;
		}
		if (finished() != this.finished) {
			this.finished = finished();
			this.lastActive = now;
		}
	}

	private boolean hasDueRecords(long now) {
		return this.runQueue.ready() > 0 || count(State.REFETCHING) > 0 || this.runQueue.nextDue() <= now
				|| this.ledgers.all().stream().anyMatch((ledger) -> ledger.checkpoint.crowded);
	}

	public synchronized Workload workload(long now) {
		boolean calls = this.shape.occupiesConsumer();
		long due = calls ? now : this.runQueue.nextDue();
		long until = (due > now) ? due : (this.sleepUntil > now) ? this.sleepUntil : Long.MAX_VALUE;
		if (this.probes.hasWaiting() || !this.suspects.isEmpty()) {
			until = Math.min(until, now + OUTAGE_LOOK_MILLIS);
		}
		if (inCall() + count(State.FORWARDING) + count(State.PARKING) + count(State.UNACKNOWLEDGED)
				+ count(State.REFETCHING) + count(State.REMOVED) > 0 || (!calls && this.runQueue.ready() > 0)) {
			// Their outcomes come from other threads, and are committed from this one
			until = Math.min(until,
					now + Math.min(SHORTEST_LOOK_MILLIS + (now - this.lastActive) / 16, LONGEST_LOOK_MILLIS));
		}
		return new Workload(due <= now && (calls ? mayStart(now) : mayOffer(now)), due <= now,
				inCall() == 0 && !hasDueRecords(now) && !this.probes.hasWaiting(),
				Math.min(until, this.runQueue.nextUnparking()));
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
		return (probe != null) ? List.of(probe) : this.shape.offer(now);
	}

	private boolean mayOffer(long now) {
		return now >= this.sleepUntil && this.shape.needsRecords(mayStart(now));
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
	 * @param offered what {@link #offer} has returned
	 * @param decoded what has become of the first of them, or {@code null} for one that
	 * was dropped
	 */
	public synchronized void admit(List<Delivery> offered,
			List<? extends @Nullable ConsumerRecord<Object, Object>> decoded) {
		for (int i = 0; i < decoded.size(); i++) {
			Delivery delivery = offered.get(i);
			if (delivery.state == State.DECODING && decoded.get(i) == null) {
				dropped(delivery);
			}
			else if (delivery.state == State.DECODING) {
				delivery.decoded = decoded.get(i);
				delivery.become(State.READY);
			}
		}
		this.runQueue.putBackUndecoded();
	}

	/**
	 * Return how many records the next call could be given.
	 * @return the count
	 */
	public synchronized int ready() {
		return this.shape.nextSize();
	}

	public synchronized boolean canStart(long now) {
		return this.runQueue.ready() > 0 && mayStart(now);
	}

	/**
	 * Begin the next call.
	 * @param most the most records that it may take
	 * @param now the time
	 * @return its records, or none if it may not begin
	 */
	public synchronized List<Delivery> start(int most, long now) {
		this.suspects.review(false, now);
		List<Delivery> call = mayStart(now) ? this.shape.start(most, now) : List.of();
		if (this.runsLow != this.shape.needsRecords(true)) {
			this.runsLow = !this.runsLow;
		}
		this.lastActive = call.isEmpty() ? this.lastActive : now;
		return call;
	}

	private boolean mayStart(long now) {
		return inCall() < this.shape.window() && now >= this.sleepUntil && now < this.leaseEnd;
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
	 * @param forResult {@code false} if only an acknowledgment is
	 */
	public synchronized void pending(List<Delivery> call, boolean forResult) {
		for (Delivery delivery : call) {
			if (delivery.state == State.RUNNING) {
				delivery.awaitsResult = forResult;
				delivery.become(State.PENDING);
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
				delivery.become((acknowledged || delivery.declaredDone) ? State.HANDLED : State.UNACKNOWLEDGED);
				this.shape.succeeded();
			}
		}
	}

	/**
	 * A filter or an interceptor has dropped a record.
	 * @param delivery the record
	 */
	public synchronized void dropped(Delivery delivery) {
		if (delivery.state.isInCall() || delivery.state == State.DECODING) {
			delivery.ledger.outage.inconclusive(delivery);
			delivery.become(State.HANDLED);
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
				delivery.become(State.HANDLED);
			}
			if (andEarlier && delivery.state == State.HANDLED && delivery.ledger.count(State.UNACKNOWLEDGED) > 0) {
				last.merge(delivery.ledger, delivery.offset, Math::max);
			}
		}
		last.forEach(this.assignment::acknowledgeBefore);
	}

	/**
	 * A call has failed. Only a record that is known to be the cause spends an attempt,
	 * and the others run again.
	 * @param call the records that are not known to be done
	 * @param index the place of the one that has failed, or -1 if it is not known
	 * @param failure why it has
	 * @param now the time
	 */
	public synchronized void failed(List<Delivery> call, int index, FailedCall failure, long now) {
		if (index >= 0 && call.get(index).state.isInCall()) {
			failed(call.get(index), failure, now);
			this.shape.failed(call, index, failure, now);
		}
		else if (call.stream().anyMatch((delivery) -> delivery.state.isInCall())) {
			this.shape.failed(call, -1, failure, now);
		}
	}

	/**
	 * One record has failed, whatever becomes of the others of its call.
	 * @param delivery the record
	 * @param failure why it has
	 * @param now the time
	 */
	public synchronized void failed(Delivery delivery, FailedCall failure, long now) {
		if (!delivery.state.isInCall()) {
			return;
		}
		Outage outage = delivery.ledger.outage;
		Verdict verdict = failure.verdict();
		delivery.failedCall = failure;
		delivery.failedAt = outage.failureTime(now);
		if (verdict.equals(Verdict.FATAL)) {
			outage.inconclusive(delivery);
		}
		else if (!verdict.unreachable()) {
			outage.declined(delivery, now);
		}
		if (!verdict.unreachable() || !delivery.ledger.order.letsRecordsWait() || !this.suspects.hold(delivery, now)) {
			forward(delivery, now);
		}
	}

	private void forward(Delivery delivery, long now) {
		State next = delivery.ledger.order.afterFailure(delivery, delivery.failedCall().verdict());
		delivery.since = now;
		delivery.become(next);
	}

	/**
	 * Take a failed record whose next copy has yet to be sent.
	 * @return the record, or {@code null}
	 */
	public @Nullable Delivery takeFailed() {
		return this.runQueue.takeUnsent();
	}

	/**
	 * The broker has acknowledged a record's next copy.
	 * @param delivery the record
	 */
	public synchronized void forwarded(Delivery delivery) {
		if (delivery.state == State.PARKING) {
			delivery.attempt = delivery.attempt.forAttempt(delivery.attempt.number() + 1);

			long served = Math.min(delivery.credit, delivery.attempt.delay());
			delivery.credit -= served;
			delivery.due = delivery.failedAt + 1 + delivery.attempt.delay() - served;
			delivery.failure = null;
			delivery.strikes = 0;
			this.parkings++;
			delivery.become(State.PARKED);
		}
		else if (delivery.state == State.FORWARDING) {
			delivery.become(State.FORWARDED);
		}
	}

	/**
	 * Let records run again, with no attempt spent.
	 * @param call the records
	 * @param notBefore until when no record is to run
	 */
	public synchronized void giveBack(List<Delivery> call, long notBefore) {
		if (call.stream().anyMatch((delivery) -> delivery.state.isInCall())) {
			this.runQueue.putBack(call);
			this.sleepUntil = Math.max(this.sleepUntil, notBefore);
		}
	}

	/**
	 * Copy what is left of a fetch out of its response, all of which even one record
	 * would keep in memory.
	 * @param fetched what {@link Assignment#register} has added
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

	public synchronized Retries retries(Predicate<Attempt> attempt) {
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

	/**
	 * Return whether records wait for their bytes.
	 * @return whether some have to be read again
	 */
	public synchronized boolean needsRereading() {
		return count(State.REFETCHING) + count(State.REMOVED) > 0;
	}

	public synchronized long heldBytes() {
		return this.ledgers.heldBytes();
	}

	/**
	 * Release every record, and give the memory back.
	 * @param now the time
	 */
	public synchronized void close(long now) {

		this.ledgers.closeAll();
		this.probes.countWaiting(now);
	}

	private int inCall() {
		return count(State.RUNNING) + count(State.PENDING);
	}

	private int count(State state) {
		return this.ledgers.totals.of(state);
	}

}
