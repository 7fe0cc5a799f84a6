package io.github.asyncapikafka.internal.settle;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.migration.UncertainRetries;
import io.github.asyncapikafka.internal.wire.MemoryBudget;
import io.github.asyncapikafka.internal.wire.WireRecords;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The records of one assignment of one partition, in the order of their offsets.
 */
final class Ledger {

	/**
	 * A record that is due later than this is fetched again when its time comes near, so
	 * a long delay takes no memory.
	 */
	static final long HORIZON_MILLIS = 6000;

	/** What a record costs once its bytes are gone. */
	private static final int ENTRY_BYTES = 160;

	/** What a copy's failure headers cost. */
	private static final int FAILURE_BYTES = 2500;

	final TopicPartition partition;

	final Attempt attempt;

	final Outage outage;

	final MemoryBudget.Account account;

	/** The records that wait, in the order in which they are to run. */
	final DeliveryList waiting = new DeliveryList();

	/** The records whose bytes are being read again, by their offset. */
	final NavigableMap<Long, Delivery> refetching = new TreeMap<>();

	/**
	 * The records from the first that is not done. With key queues, those that are done
	 * may be missing.
	 */
	final Deque<Delivery> entries = new ArrayDeque<>();

	/** Records from before a seek that are still in flight, and hold commits back. */
	private final List<Delivery> stragglers = new ArrayList<>();

	private final StateCounts counts;

	private final Ledgers all;

	RecordOrder order;

	@Nullable UncertainRetries uncertain;

	/** What an earlier owner finished, or {@code null} until that has been looked up. */
	@Nullable DoneRanges done;

	/** The same from an owner that had key queues, until it has been read past. */
	@Nullable KeyTable table;

	/** Where reading goes on, or {@code null} while only Kafka's consumer knows. */
	@Nullable OffsetAndMetadata next;

	@Nullable OffsetAndMetadata committed;

	/** The offset after the last record that is done or has spent an attempt. */
	long reached;

	Optional<Integer> doneEpoch = Optional.empty();

	long wakeAt;

	/** Since when its parked records have left no room for others, or 0. */
	long fullSince;

	long forwardingBytes;

	boolean paused;

	private long endBeforeSeek = -1;

	private int doneEntries;

	Ledger(TopicPartition partition, Attempt attempt, MemoryBudget.Account account, Ledgers all) {
		this.partition = partition;
		this.attempt = attempt;
		this.outage = attempt.outage();
		this.account = account;
		this.counts = new StateCounts(all.totals);
		this.all = all;
		this.order = (attempt.isOrdered() && attempt.isMain(partition.topic())) ? new KeyOrder(this, all)
				: all.mode.isParallel() ? new KeyQueues(this, all) : RecordOrder.OFFSETS;
	}

	/**
	 * Learn what an earlier owner finished beyond its commit.
	 */
	void restore(@Nullable OffsetAndMetadata committed) {
		this.done = DoneRanges.read(committed);
		this.uncertain = UncertainRetries.read(committed);
		this.table = KeyTable.read(committed, wallOffset());
		if (this.table != null && this.order == RecordOrder.OFFSETS) {
			// The operation was in key order, and its parked records still hold their
			// keys
			this.order = new KeyQueues(this, this.all);
		}
	}

	long wallOffset() {
		return this.all.ticker.wallOffset();
	}

	boolean isUncertain(Delivery delivery) {
		return this.uncertain != null && this.uncertain.covers(delivery.offset, delivery.due + wallOffset());
	}

	boolean isOpen() {
		return !this.paused && !this.outage.holds();
	}

	/**
	 * Register fetched records, as far as they are due soon.
	 * @param end where the fetch ended
	 * @param registered is given each that is to run
	 */
	void register(List<ConsumerRecord<ByteBuffer, ByteBuffer>> records, OffsetAndMetadata end, long now,
			List<Delivery> registered) {
		DoneRanges done = Objects.requireNonNull(this.done);
		if (this.committed == null && !records.isEmpty()) {
			// Where reading starts needs no commit of its own
			this.committed = new OffsetAndMetadata(records.get(0).offset());
		}
		if (this.next == null && !records.isEmpty()) {
			// A seek has brought these back, so their earlier deliveries need no answer
			this.stragglers.stream()
				.filter((each) -> each.state == State.UNACKNOWLEDGED && each.offset >= records.get(0).offset())
				.toList()
				.forEach(this::release);
		}
		OffsetAndMetadata next = end;
		long wallOffset = wallOffset();
		for (ConsumerRecord<ByteBuffer, ByteBuffer> record : records) {
			boolean finished = done.contains(record.offset()) || this.attempt.isTrace(record);
			long stored = finished ? 0 : this.attempt.dueTime(record);
			long due = (stored > 0) ? stored - wallOffset : 0;
			if (due > now + HORIZON_MILLIS) {
				next = new OffsetAndMetadata(record.offset());
				this.wakeAt = due - HORIZON_MILLIS / 2;
				break;
			}
			register(new Delivery(this, record, due, this.all.nextSerial()), finished, now, registered);
		}
		this.next = skipFinished(next);
		done.forgetBefore(next.offset());
	}

	private void register(Delivery delivery, boolean finished, long now, List<Delivery> registered) {
		this.entries.add(delivery);
		this.counts.add(State.FETCHED, 1);
		charge(delivery, ENTRY_BYTES + delivery.bytes);
		if (finished || (this.table != null && !this.table.restore(delivery, now))) {
			move(delivery, State.HANDLED);
			return;
		}
		registered.add(delivery);
		if (delivery.attempt != this.attempt) {
			delivery.failedAt = now;
		}
		move(delivery, (delivery.attempt != this.attempt) ? State.PARKED : State.WAITING);
	}

	private OffsetAndMetadata skipFinished(OffsetAndMetadata next) {
		KeyTable table = this.table;
		if (table == null || next.offset() >= table.end()) {
			this.table = null;
			return next;
		}
		long unfinished = table.nextUnfinished(next.offset());
		return (unfinished - next.offset() > Assignment.NEAR_RECORDS) ? new OffsetAndMetadata(unfinished) : next;
	}

	/**
	 * Change a record's state, and with it its queue, its hold on its key and its memory.
	 */
	void move(Delivery delivery, State wanted) {
		State former = delivery.state;
		if (!former.mayBecome(wanted)) {
			throw new IllegalStateException(delivery + " is " + former + ", and cannot become " + wanted);
		}
		State state = ((wanted == State.WAITING || wanted == State.PARKED) && !this.order.letsRecordsWait())
				? State.RELEASED : wanted;
		this.counts.add(former, -1);
		this.counts.add(state, 1);
		delivery.state = state;
		if (former.awaitsItsCopy()) {
			this.forwardingBytes -= delivery.size;
		}
		this.order.moved(delivery);
		switch (state) {
			case WAITING, HELD -> delivery.decoded = null;
			case PARKED -> {
				this.reached = Math.max(this.reached, delivery.offset + 1);
				setWire(delivery, delivery.wire);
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
	 * Give records their bytes back that were read again.
	 */
	void refill(List<ConsumerRecord<ByteBuffer, ByteBuffer>> records) {
		List<Delivery> refilled = new ArrayList<>();
		for (ConsumerRecord<ByteBuffer, ByteBuffer> record : records) {
			Delivery delivery = this.refetching.get(record.offset());
			if (delivery != null) {
				setWire(delivery, WireRecords.detach(record));
				move(delivery, State.BEHIND);
				refilled.add(delivery);
			}
		}
		refilled.stream().filter((delivery) -> !this.order.isBlocked(delivery)).forEach(this.order::resume);
	}

	/**
	 * Let go of the bytes of waiting records, if memory is short.
	 */
	void makeRoom(long now) {
		this.account.report();
		if (!hasRoom() && mayReadAgain()) {
			this.order.evict(now);
		}
		this.fullSince = (hasRoom() || count(State.PARKED) == 0) ? 0 : (this.fullSince > 0) ? this.fullSince : now;
	}

	boolean hasRoom() {
		return this.account.hasRoom(isEmpty());
	}

	/**
	 * Let a record that is not in a call keep these bytes, and nothing else.
	 */
	void setWire(Delivery delivery, @Nullable ConsumerRecord<ByteBuffer, ByteBuffer> wire) {
		delivery.wire = wire;
		delivery.decoded = null;
		delivery.failedCall = null;
		charge(delivery, ENTRY_BYTES + ((wire != null) ? delivery.bytes : 0));
	}

	private void charge(Delivery delivery, int size) {
		this.account.add(size - delivery.size);
		delivery.size = size;
	}

	private void advance(Delivery finished) {
		if (!this.stragglers.isEmpty() && this.stragglers.remove(finished)) {
			charge(finished, 0);
			return;
		}
		this.reached = Math.max(this.reached, finished.offset + 1);
		this.doneEntries++;
		while (!this.entries.isEmpty() && this.entries.getFirst().state.isDone()) {
			Delivery first = this.entries.removeFirst();
			this.doneEpoch = first.epoch;
			this.doneEntries--;
			charge(first, 0);
		}
		if (this.doneEntries > this.entries.size() / 4
				&& this.order.checkpointFormat() == Checkpoint.Format.UNFINISHED_KEYS) {
			// A blocked key must not make the records that pass it take memory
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

	@Nullable Delivery oldest(State... states) {
		for (State state : states) {
			if (count(state) > 0) {
				return deliveries().filter((each) -> List.of(states).contains(each.state)).findFirst().orElse(null);
			}
		}
		return null;
	}

	boolean isEmpty() {
		return this.entries.isEmpty() && this.stragglers.isEmpty();
	}

	/**
	 * Return whether a record's bytes can be had again by its offset.
	 */
	boolean mayReadAgain() {
		return !hasStragglers() && this.attempt.isMain(this.partition.topic());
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

	@Nullable OffsetAndMetadata uncommitted(int metadataLimit, boolean onlyAdvanced) {
		OffsetAndMetadata committed = this.committed;
		boolean stands = committed != null && committed.offset() == firstUnfinished();
		Checkpoint checkpoint = (stands && (onlyAdvanced || isEmpty())) ? null
				: Checkpoint.of(this, Set.of(), metadataLimit);
		return (checkpoint == null
				|| (stands && committed != null && checkpoint.offset().metadata().equals(committed.metadata()))) ? null
						: checkpoint.offset();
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

		this.done = new DoneRanges();
		this.table = null;
		this.doneEpoch = Optional.empty();
		this.doneEntries = 0;
		this.reached = 0;
		this.next = null;
		this.wakeAt = 0;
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
