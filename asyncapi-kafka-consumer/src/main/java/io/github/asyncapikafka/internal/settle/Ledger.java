package io.github.asyncapikafka.internal.settle;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.wire.MemoryBudget;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The records of one assignment of one partition, in the order of their offsets.
 */
final class Ledger {

	/**
	 * A record that is due later than this is read again when its time comes near, so a
	 * long delay takes little memory.
	 */
	static final long HORIZON_MILLIS = 6000;

	/** What a record costs beside its bytes. */
	private static final int ENTRY_BYTES = 160;

	/** What a copy's failure headers cost. */
	static final int FAILURE_BYTES = 2500;

	final TopicPartition partition;

	final Attempt attempt;

	final Outage outage;

	final MemoryBudget.Account account;

	/** The records that wait, in the order in which they are to run. */
	final DeliveryList waiting = new DeliveryList();

	/** Those that have waited for a dependency, and run before them. */
	final DeliveryList woken = new DeliveryList();

	final Reloads reloads = new Reloads(this);

	final Registrar registrar = new Registrar(this);

	final Interventions interventions = new Interventions(this);

	final Surrender surrender = new Surrender(this);

	final Prober prober;

	final RateLimit rateLimit;

	final RunQueue.Promised promised;

	/**
	 * The records that are not done, and some that are.
	 */
	final Deque<Delivery> entries = new ArrayDeque<>();

	/** Records from before a seek that are still in flight, and hold commits back. */
	private final List<Delivery> stragglers = new ArrayList<>();

	private final StateCounts counts;

	/** The records whose copy is outstanding, in the order in which they failed. */
	final DeliveryList copies = new DeliveryList();

	final Ledgers all;

	final Checkpoint checkpoint;

	Removals removals = new Removals();

	long logStart;

	RecordOrder order;

	/** Where reading goes on, or {@code null} while only Kafka's consumer knows. */
	@Nullable OffsetAndMetadata next;

	/** The offset after the last record that is done or waits with a blocked key. */
	long reached;

	/** The same, without the records that have overtaken others as probes. */
	long reachedInOrder;

	/** How many of its unfinished records have found something unavailable. */
	int unavailable;

	/** Whether its next probe in an outage is its newest record. */
	boolean probesNewest;

	long pausedAt;

	/** Since when its parked records have left no room for others, or 0. */
	long fullSince;

	long forwardingBytes;

	/** Whether the application or a handover has paused it, so that it is not read. */
	volatile boolean paused;

	private long endBeforeSeek = -1;

	private int doneEntries;

	Ledger(TopicPartition partition, Attempt attempt, MemoryBudget.Account account, Ledgers all) {
		this.partition = partition;
		this.attempt = attempt;
		this.outage = attempt.outage();
		this.prober = all.prober(this.outage);
		this.rateLimit = attempt.rateLimit();
		this.promised = all.runQueue.promised(this.rateLimit);
		this.account = account;
		this.counts = new StateCounts(all.totals);
		this.all = all;
		this.checkpoint = new Checkpoint(this, (key, value) -> all.journals.apply(attempt).append(key, value));
		this.order = (attempt.sharesGroups() && (attempt.number() > 1 || attempt.isMain(partition.topic())))
				? new StrictOffsets(this, all)
				: (attempt.isOrdered() && attempt.isMain(partition.topic())) ? new KeyOrder(this, all)
						: all.mode.isParallel() ? new KeyQueues(this, all, true) : RecordOrder.OFFSETS;
	}

	long wallOffset() {
		return this.all.ticker.wallOffset();
	}

	/** Return whether no call may begin. An operator's pause lets a replay run. */
	boolean isPaused() {
		return this.paused || (this.outage.controls.holdsRecords() && !isReplay()) || this.interventions.isBehind();
	}

	private boolean isReplay() {
		return this.attempt.number() == 1 && !this.attempt.isMain(this.partition.topic());
	}

	boolean isOpen() {
		return !isPaused() && !this.outage.holds();
	}

	/**
	 * Return whether a waiting record may be offered.
	 */
	boolean offers(Delivery delivery) {
		return isOpen() && delivery.wire != null && (!this.checkpoint.crowded || this.checkpoint.isNamed(delivery));
	}

	/**
	 * Let the next records wait behind their keys without being offered, as far as those
	 * are blocked.
	 */
	void passBlocked(long now) {
		for (Delivery next = this.waiting.first(); next != null && this.order.isBlocked(next)
				&& this.checkpoint.makeRoomFor(next); next = this.waiting.first()) {
			if (this.order.admit(next, now)) {
				return;
			}
		}
	}

	/**
	 * Count the records that are due or in a call, or wait for a dependency.
	 */
	int countToRun() {
		return Stream
			.of(State.WAITING, State.DECODING, State.READY, State.HELD, State.REFETCHING, State.RUNNING, State.OVERDUE,
					State.PENDING)
			.mapToInt(this::count)
			.sum();
	}

	/**
	 * Take on the next record, which has to be given a state.
	 */
	void add(Delivery delivery) {
		this.entries.add(delivery);
		this.counts.add(State.FETCHED, 1);
		charge(delivery, (delivery.wire != null) ? ENTRY_BYTES + delivery.bytes : 0);
	}

	void releaseUnacknowledged(long from) {
		this.stragglers.stream()
			.filter((each) -> each.state == State.UNACKNOWLEDGED && each.offset >= from)
			.toList()
			.forEach(this::release);
	}

	/**
	 * Change a record's state, and with it its queue, its hold on its key and its memory.
	 */
	void move(Delivery delivery, State wanted) {
		State former = delivery.state;
		if (!former.mayBecome(wanted)) {
			throw new IllegalStateException(delivery + " is " + former + ", and cannot become " + wanted);
		}
		State state = ((wanted == State.WAITING || wanted == State.PARKED || wanted == State.HELD)
				&& !this.order.letsRecordsWait()) ? State.RELEASED : wanted;
		this.counts.add(former, -1);
		this.counts.add(state, 1);
		delivery.state = state;
		this.checkpoint.changed = true;
		if (former.isSetAside() != state.isSetAside()) {
			this.account.addWaiting(state.isSetAside() ? 1 : -1);
		}
		if (former.awaitsItsCopy()) {
			this.forwardingBytes -= delivery.size;
			delivery.refused = false;
		}
		this.unavailable += delivery.countAsUnavailable();
		this.order.moved(delivery);
		if (delivery.givenUp != null) {
			this.surrender.moved(delivery, delivery.givenUp);
		}
		switch (state) {
			case WAITING -> delivery.decoded = null;
			case UNCOMMITTED -> {
				this.checkpoint.returnRoom(delivery);
				this.all.onOutcome.accept(delivery);
			}
			case DELAYED -> setWire(delivery, delivery.wire);
			case BEHIND -> reach(this.order.waitsWithItsKey(delivery) ? delivery : null);
			case PARKED -> {
				reach(delivery);
				setWire(delivery, delivery.wire);
			}
			case HELD -> {
				reach(delivery);
				this.reloads.held(delivery);
			}
			case FORWARDING, PARKING -> {
				delivery.decoded = null;
				charge(delivery, delivery.size + FAILURE_BYTES + ((state == State.PARKING) ? delivery.bytes : 0));
				this.forwardingBytes += delivery.size;
				this.all.onOutcome.accept(delivery);
			}
			case UNACKNOWLEDGED -> setWire(delivery, null);
			case HANDLED, FORWARDED -> {
				setWire(delivery, null);
				advance(delivery);
				this.all.onOutcome.accept(delivery);
			}
			case RELEASED -> {
				this.stragglers.remove(delivery);
				charge(delivery, 0);
			}
			default -> {
			}
		}
		this.all.runQueue.requeue(delivery, former);
	}

	/**
	 * Let go of the bytes of waiting records, if memory is short.
	 */
	void makeRoom(long now) {
		this.account.report();
		if (!this.account.hasRoom(isEmpty()) && mayReadAgain()) {
			this.order.evict(now);
			this.reloads.makeRoom(now);
		}
		this.fullSince = (hasRoom() || count(State.PARKED) == 0) ? 0 : (this.fullSince > 0) ? this.fullSince : now;
	}

	/**
	 * Return whether a commit of the shared transaction would let it go on.
	 */
	boolean waitsForCommit() {
		return count(State.UNCOMMITTED) > 0 && (this.checkpoint.crowded || !this.account.hasRoom(false));
	}

	boolean hasRoom() {
		// In an outage, the bytes that are kept for probes must not shorten the backlog
		return this.account.hasRoom(isEmpty() || this.outage.holds())
				&& (count(State.PARKED) + count(State.BEHIND) + count(State.HELD) == 0
						|| this.account.mayLetMoreWait());
	}

	/**
	 * Let a record that is not in a call keep these bytes, and nothing else.
	 */
	void setWire(Delivery delivery, @Nullable ConsumerRecord<ByteBuffer, ByteBuffer> wire) {
		delivery.wire = wire;
		delivery.decoded = null;
		delivery.failedCall = null;
		// Records that are set aside have a limit of their own
		charge(delivery, (wire != null) ? ENTRY_BYTES + delivery.bytes : delivery.state.isSetAside() ? 0 : ENTRY_BYTES);
	}

	private void charge(Delivery delivery, int size) {
		this.account.add(size - delivery.size);
		delivery.size = size;
	}

	void reach(@Nullable Delivery delivery) {
		if (delivery != null && (this.stragglers.isEmpty() || !this.stragglers.contains(delivery))) {
			this.reached = Math.max(this.reached, delivery.offset + 1);
			this.reachedInOrder = delivery.ahead ? this.reachedInOrder
					: Math.max(this.reachedInOrder, delivery.offset + 1);
		}
	}

	private void advance(Delivery finished) {
		if (!this.stragglers.isEmpty() && this.stragglers.remove(finished)) {
			charge(finished, 0);
			return;
		}
		reach(finished);
		this.doneEntries++;
		while (!this.entries.isEmpty() && this.entries.getFirst().state.isDone()) {
			Delivery first = this.entries.removeFirst();

			this.doneEntries--;
			charge(first, 0);
		}
		if (this.doneEntries > this.entries.size() / 4) {
			// An unfinished record must not make the records that pass it take memory
			this.entries.stream().filter((entry) -> entry.state.isDone()).forEach((entry) -> charge(entry, 0));
			this.entries.removeIf((entry) -> entry.state.isDone());
			this.doneEntries = 0;
		}
	}

	int count(State state) {
		return this.counts.of(state);
	}

	/**
	 * Return the records that are not known to be done, oldest first.
	 */
	Stream<Delivery> deliveries() {
		return Stream.concat(this.stragglers.stream(), this.entries.stream());
	}

	@Nullable Delivery oldest(State state) {
		return (count(state) > 0) ? deliveries().filter((each) -> each.state == state).findFirst().orElse(null) : null;
	}

	/**
	 * Return the oldest record whose copy is outstanding, other than those that are
	 * refused on their own.
	 */
	@Nullable Delivery oldestCopy() {
		Delivery oldest = this.copies.first();
		while (oldest != null && oldest.refused) {
			oldest = oldest.next;
		}
		return oldest;
	}

	boolean isEmpty() {
		return this.entries.isEmpty() && this.stragglers.isEmpty();
	}

	/**
	 * Return whether a record's bytes can be had again by its offset.
	 */
	boolean mayReadAgain() {
		return !hasStragglers();
	}

	boolean hasStragglers() {
		return !this.stragglers.isEmpty();
	}

	/**
	 * Return the offset of the first record that is not done, or -1 if none was read.
	 */
	long firstUnfinished() {
		return firstUnfinished((delivery) -> delivery.state.isDone());
	}

	long firstUnfinished(Predicate<Delivery> done) {
		long first = (this.next != null) ? this.next.offset() : this.endBeforeSeek;
		for (Delivery entry : this.entries) {
			if (!done.test(entry)) {
				first = entry.offset;
				break;
			}
		}
		for (Delivery straggler : this.stragglers) {
			first = done.test(straggler) ? first : Math.min(first, straggler.offset);
		}
		return first;
	}

	/**
	 * Start afresh at another position. What is in flight goes on, and all else is
	 * released.
	 */
	void seek() {
		this.order.retain((member) -> member.state.isInFlight());
		this.endBeforeSeek = this.entries.stream()
			.filter((entry) -> !entry.state.isDone() && !entry.state.isInFlight())
			.mapToLong((entry) -> entry.offset)
			.findFirst()
			.orElse((this.next != null) ? this.next.offset() : this.endBeforeSeek);
		this.stragglers.stream().filter((each) -> !each.state.isInFlight()).toList().forEach(this::release);
		for (Delivery entry : this.entries) {
			if (entry.state.isInFlight()) {
				this.stragglers.add(entry);
			}
			else {
				release(entry);
			}
		}
		this.entries.clear();

		this.registrar.reset();
		this.checkpoint.changed = true;
		this.doneEntries = 0;
		this.reached = 0;
		this.reachedInOrder = 0;
		this.next = null;

	}

	/**
	 * Release everything. Whatever is reported of these records from now on is ignored.
	 */
	void close() {
		this.order.retain((member) -> false);
		deliveries().toList().forEach(this::release);

		this.entries.clear();

	}

	private void release(Delivery delivery) {
		if (delivery.state.isDone()) {
			charge(delivery, 0);
		}
		else {
			move(delivery, State.RELEASED);
		}
	}

	/**
	 * Let what is in flight end, and release all else, since the topic was deleted.
	 */
	void topicDeleted() {
		seek();
		this.order.retain((member) -> false);
		this.order = RecordOrder.NOTHING_WAITS;
	}

}
