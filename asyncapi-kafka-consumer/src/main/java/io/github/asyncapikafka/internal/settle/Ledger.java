package io.github.asyncapikafka.internal.settle;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.position.Position;
import io.github.asyncapikafka.internal.position.StoredPosition;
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
	 * A record that is due later than this is fetched again when its time comes near, so
	 * a long delay takes no memory.
	 */
	static final long HORIZON_MILLIS = 6000;

	/** What a record costs beside its bytes. */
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

	/** Whether it is known what the earlier owner has committed. */
	boolean restored;

	/** What reading has yet to pass of the earlier owner's position. */
	@Nullable Inheritance inheritance;

	/**
	 * The earlier owner's commit, until it is known that retention has not passed it, or
	 * -1.
	 */
	long unread = -1;

	long logStart;

	int recordBytes;

	RecordOrder order;

	/** Where reading goes on, or {@code null} while only Kafka's consumer knows. */
	@Nullable OffsetAndMetadata next;

	/** The offset after the last record that is done or waits with a blocked key. */
	long reached;

	long wakeAt;

	/** Since when its parked records have left no room for others, or 0. */
	long fullSince;

	long forwardingBytes;

	volatile boolean paused;

	private long endBeforeSeek = -1;

	private int doneEntries;

	Ledger(TopicPartition partition, Attempt attempt, MemoryBudget.Account account, Ledgers all) {
		this.partition = partition;
		this.attempt = attempt;
		this.outage = attempt.outage();
		this.account = account;
		this.counts = new StateCounts(all.totals);
		this.all = all;
		this.checkpoint = new Checkpoint(this, (key, value) -> all.journals.apply(attempt).append(key, value));
		this.order = (attempt.isOrdered() && attempt.isMain(partition.topic())) ? new KeyOrder(this, all)
				: all.mode.isParallel() ? new KeyQueues(this, all) : RecordOrder.OFFSETS;
	}

	/**
	 * Go on from an earlier owner's commit.
	 */
	void restore(@Nullable OffsetAndMetadata committed, StoredPosition stored, long now) {
		this.restored = true;
		this.checkpoint.inherit(committed, stored);
		Position position = stored.position();
		if (position.isEmpty()) {
			this.unread = (committed != null) ? committed.offset() : -1;
			return;
		}
		if (this.order == RecordOrder.OFFSETS
				&& (stored.keys() != null || !position.entries().stream().allMatch(Position.Entry::isRun))) {
			// The operation was in key order, and its parked records still hold their
			// keys
			this.order = new KeyQueues(this, this.all);
		}
		this.reached = position.end();
		this.inheritance = new Inheritance(this, stored);
		goOnAt(new OffsetAndMetadata(position.offset()), now);
	}

	private void goOnAt(OffsetAndMetadata next, long now) {
		Inheritance inheritance = this.inheritance;
		this.next = next;
		this.checkpoint.changed = true;
		if (inheritance != null) {
			inheritance.readTo(next.offset());
			long needed = inheritance.skip(next.offset(), now);
			this.next = (needed > next.offset()) ? new OffsetAndMetadata(needed) : next;
			this.inheritance = (needed < inheritance.end) ? inheritance : null;
		}
	}

	/**
	 * Count what retention has removed before it was read, and pass it.
	 * @return whether reading has to go on elsewhere
	 */
	boolean skipTo(long start, long now) {
		this.removals.lost += (this.unread >= 0) ? Math.max(0, start - this.unread) : 0;
		this.unread = -1;
		if (this.next == null || this.next.offset() >= start) {
			return false;
		}
		this.removals.lost += Math.max(0, start - Math.max(this.next.offset(), this.reached))
				+ ((this.inheritance != null) ? this.inheritance.passUnread(start, now) : 0);
		goOnAt(new OffsetAndMetadata(start), now);
		return true;
	}

	long wallOffset() {
		return this.all.ticker.wallOffset();
	}

	boolean isOpen() {
		return !this.paused && !this.outage.holds();
	}

	/**
	 * Return whether a waiting record may be offered once it is due.
	 */
	boolean offers(Delivery delivery) {
		return isOpen() && !(this.checkpoint.crowded && delivery.offset >= this.reached);
	}

	/**
	 * Register fetched records, as far as they are due soon.
	 * @param end where the fetch ended
	 * @param registered is given each that is to run
	 */
	void register(List<ConsumerRecord<ByteBuffer, ByteBuffer>> records, OffsetAndMetadata end, long now,
			List<Delivery> registered) {

		if (this.checkpoint.committed == null && !records.isEmpty()) {
			// Where reading starts needs no commit of its own
			this.checkpoint.committed = new OffsetAndMetadata(records.get(0).offset());
		}
		if (this.next == null && !records.isEmpty()) {
			// A seek has brought these back, so their earlier deliveries need no answer
			this.stragglers.stream()
				.filter((each) -> each.state == State.UNACKNOWLEDGED && each.offset >= records.get(0).offset())
				.toList()
				.forEach(this::release);
		}
		if (!records.isEmpty()) {
			this.unread = (records.get(0).offset() > this.unread) ? this.unread : -1;
			this.recordBytes = records.get(0).serializedValueSize();
		}
		OffsetAndMetadata next = end;
		long wallOffset = wallOffset();
		Inheritance inheritance = this.inheritance;
		for (ConsumerRecord<ByteBuffer, ByteBuffer> record : records) {
			Position.Entry entry = (inheritance != null) ? inheritance.find(record) : null;
			if (inheritance != null && entry == null) {
				continue;
			}
			long stored = this.attempt.isTrace(record) ? 0 : this.attempt.dueTime(record);
			long due = (stored > 0) ? stored - wallOffset : 0;
			if (due > now + HORIZON_MILLIS) {
				next = new OffsetAndMetadata(record.offset());
				this.wakeAt = due - HORIZON_MILLIS / 2;
				break;
			}
			Delivery delivery = new Delivery(this, record, due);
			if (inheritance != null) {
				inheritance.taken(record.offset());
			}
			add(delivery, entry, now);
			registered.add(delivery);
		}
		goOnAt(next, now);
	}

	/**
	 * Take on the next record.
	 * @param entry what an earlier owner has stored of it, if anything
	 */
	void add(Delivery delivery, Position.@Nullable Entry entry, long now) {
		this.entries.add(delivery);
		this.counts.add(State.FETCHED, 1);
		charge(delivery, (delivery.wire != null) ? ENTRY_BYTES + delivery.bytes : 0);
		if (entry != null && entry.attempt() > 1) {
			delivery.attempt = this.attempt.forAttempt(entry.attempt());
			delivery.due = Math.min(entry.due() - wallOffset(), now + delivery.attempt.delay());
			delivery.failedAt = now;
		}
		if (delivery.wire != null && this.attempt.isTrace(delivery.wire)) {
			move(delivery, State.HANDLED);
		}
		else {
			move(delivery, (entry != null && delivery.offset < this.reached)
					? this.order.restore(delivery, !entry.isRun(), now) : State.WAITING);
		}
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
		this.checkpoint.changed = true;
		if (former.isSetAside() != state.isSetAside()) {
			this.account.addWaiting(state.isSetAside() ? 1 : -1);
		}
		if (former.awaitsItsCopy()) {
			this.forwardingBytes -= delivery.size;
			delivery.refused = false;
		}
		this.order.moved(delivery);
		switch (state) {
			case WAITING, HELD -> delivery.decoded = null;
			case BEHIND -> this.reached = this.order.waitsWithItsKey(delivery)
					? Math.max(this.reached, delivery.offset + 1) : this.reached;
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
	 * Let go of the bytes of waiting records, if memory is short.
	 */
	void makeRoom(long now) {
		this.account.report();
		if (!this.account.hasRoom(isEmpty()) && mayReadAgain()) {
			this.order.evict(now);
		}
		this.fullSince = (hasRoom() || count(State.PARKED) == 0) ? 0 : (this.fullSince > 0) ? this.fullSince : now;
	}

	boolean hasRoom() {
		return this.account.hasRoom(isEmpty())
				&& (count(State.PARKED) + count(State.BEHIND) == 0 || this.account.mayLetMoreWait());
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

	private void advance(Delivery finished) {
		if (!this.stragglers.isEmpty() && this.stragglers.remove(finished)) {
			charge(finished, 0);
			return;
		}
		this.reached = Math.max(this.reached, finished.offset + 1);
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

		this.restored = true;
		this.inheritance = null;
		this.unread = -1;
		this.checkpoint.changed = true;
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
