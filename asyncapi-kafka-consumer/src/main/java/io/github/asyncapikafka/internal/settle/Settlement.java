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
import org.apache.kafka.common.TopicPartition;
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

	/** No call begins while this many that have timed out keep their threads. */
	private static final int MOST_OVERDUE = 64;

	private final RunQueue runQueue = new RunQueue();

	final Ledgers ledgers;

	private final Retention retention;

	private final Failures failures;

	private final Assignment assignment;

	private final ReturnedCalls returned;

	private final CallMode mode;

	private final CallShape shape;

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
	 * @param onOutcome is told of each record that is uncommitted, handled, forwarding or
	 * forwarded
	 */
	public Settlement(MemoryBudget budget, Ticker ticker, CallMode mode, Function<Attempt, PositionJournal> journals,
			java.util.function.Consumer<Delivery> onOutcome) {
		this.mode = mode;
		this.shape = CallShape.of(this.runQueue, mode);
		this.ledgers = new Ledgers(budget, ticker, mode, this.runQueue, journals, onOutcome);
		this.retention = new Retention(this, this.ledgers);
		this.failures = new Failures(this.shape);
		this.returned = new ReturnedCalls(this, this.shape, this.failures);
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

	public ReturnedCalls returned() {
		return this.returned;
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
	 * wake those that have waited for a dependency.
	 * @param now the time
	 */
	public synchronized void advance(long now) {
		if (this.failures.reviewPostponed() || this.ledgers.all().stream().anyMatch(Ledger::waitsForCommit)) {
			this.returned.hurry();
		}
		this.ledgers.all().forEach((ledger) -> ledger.interventions.advance(now));
		this.runQueue.unpark(now);
		this.ledgers.probers.forEach((prober) -> prober.waitlist.advance(now));
		if (finished() != this.finished || !hasDueRecords(now) || this.sleepUntil > now) {
			this.lastProgress = now;
		}
		if (finished() != this.finished) {
			this.finished = finished();
			this.lastActive = now;
		}
	}

	private boolean hasDueRecords(long now) {
		return this.runQueue.ready() > 0 || needsRereading() || this.runQueue.nextDue(now) <= now
				|| this.ledgers.all().stream().anyMatch((ledger) -> ledger.checkpoint.crowded);
	}

	public synchronized Workload workload(long now) {
		boolean calls = this.shape.occupiesConsumer();
		long due = calls ? now : this.runQueue.nextDue(now);
		long until = (due > now) ? due : (this.sleepUntil > now) ? this.sleepUntil : Long.MAX_VALUE;
		boolean brief = false;
		for (Prober prober : this.ledgers.probers) {
			until = Math.min(until, prober.nextLook(now));
			brief |= prober.isBrief(now);
		}
		if (inCall() + count(State.FORWARDING) + count(State.PARKING) + count(State.UNACKNOWLEDGED)
				+ count(State.OVERDUE) + count(State.UNCOMMITTED) > 0 || needsRereading()
				|| (!calls && this.runQueue.ready() > 0)) {
			// Their outcomes come from other threads, and are committed from this one
			until = Math.min(until,
					now + Math.min(SHORTEST_LOOK_MILLIS + (now - this.lastActive) / 16, LONGEST_LOOK_MILLIS));
		}
		return new Workload(due <= now && (calls ? mayStart(now) : mayOffer(now)), due <= now || brief, isIdle(),
				Math.min(until, this.runQueue.nextUnparking()));
	}

	private boolean isIdle() {
		return inCall() + count(State.OVERDUE) + this.runQueue.ready() == 0 && this.ledgers.all()
			.stream()
			.allMatch((ledger) -> ledger.paused || (ledger.count(State.WAITING) + ledger.count(State.REFETCHING) == 0
					&& !ledger.checkpoint.crowded && (ledger.unavailable == 0 || !ledger.outage.holds())));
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
		for (Prober prober : this.ledgers.probers) {
			Delivery probe = prober.offer(now);
			if (probe != null) {
				return List.of(probe);
			}
		}
		return this.shape.offer(now);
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

		List<Delivery> call = mayStart(now) ? this.shape.start(most, now) : List.of();
		if (this.runsLow != this.shape.needsRecords(true)) {
			this.runsLow = !this.runsLow;
		}
		this.lastActive = call.isEmpty() ? this.lastActive : now;
		return call;
	}

	private boolean mayStart(long now) {
		return inCall() < this.shape.window() && now >= this.sleepUntil && now < this.leaseEnd
				&& !this.returned.isFull()
				&& (count(State.OVERDUE) < MOST_OVERDUE || this.failures.overdueCalls() < MOST_OVERDUE);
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
			if (delivery.state.mayBecome(State.PENDING)) {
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
				delivery.succeeded(now);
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
		this.failures.failed(call, index, failure, now);
	}

	/**
	 * One record has failed, whatever becomes of the others of its call.
	 * @param delivery the record
	 * @param failure why it has
	 * @param now the time
	 */
	public synchronized void failed(Delivery delivery, FailedCall failure, long now) {
		this.failures.failed(delivery, failure, now);
	}

	/**
	 * A call has outlasted its time-out and has not returned. Its keys stay taken, and
	 * other records go on.
	 * @param call the records
	 * @param failure the time-out
	 * @param now the time
	 */
	public synchronized void overdue(List<Delivery> call, FailedCall failure, long now) {
		this.failures.overdue(call, failure, now);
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
		this.failures.forwarded(delivery);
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
			if (wire != null && delivery.state != State.UNCOMMITTED) {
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
	 * Return how often a record was handled, forwarded, parked or held. The number wraps
	 * around.
	 * @return the count
	 */
	public synchronized int finished() {
		return count(State.HANDLED) + count(State.FORWARDED) + this.failures.setAside;
	}

	/**
	 * Return whether records wait for their bytes.
	 * @return whether some have to be read again
	 */
	public synchronized boolean needsRereading() {
		return count(State.REMOVED) > 0 || this.ledgers.all().stream().anyMatch((ledger) -> ledger.reloads.isNeeded());
	}

	/**
	 * Return the partitions that are not read since too many records wait for a
	 * dependency.
	 * @return the partitions
	 */
	public synchronized List<TopicPartition> full() {
		return this.ledgers.all()
			.stream()
			.filter((ledger) -> ledger.count(State.HELD) > 0
					&& (!ledger.account.mayLetMoreWait() || (ledger.outage.holds() && !ledger.hasRoom())))
			.map((ledger) -> ledger.partition)
			.toList();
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
		this.ledgers.probers.forEach((prober) -> prober.waitlist.count(now));
	}

	private int inCall() {
		return count(State.RUNNING) + count(State.PENDING);
	}

	private int count(State state) {
		return this.ledgers.totals.of(state);
	}

}
