package io.github.asyncapikafka.internal.settle;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.migration.UncertainRetries;
import io.github.asyncapikafka.internal.settle.Delivery.State;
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

	/** What a record costs once its bytes are gone. */
	private static final int ENTRY_BYTES = 160;

	/** What a copy's failure headers cost. */
	private static final int FAILURE_BYTES = 2500;

	final TopicPartition partition;

	final Source source;

	final Outage outage;

	final MemoryBudget.Account account;

	/** Whether a record that fails stays here, and the later ones of its key wait. */
	final boolean ordered;

	/** The records that wait, in the order in which they are to run. */
	final Deque<Delivery> waiting = new ArrayDeque<>();

	/**
	 * The records from the first that is not done. With key queues, those that are done
	 * may be missing.
	 */
	final Deque<Delivery> entries = new ArrayDeque<>();

	/** Records from before a seek that are still in flight, and hold commits back. */
	private final List<Delivery> stragglers = new ArrayList<>();

	private final StateCounts counts;

	private final Ledgers all;

	/** Is {@code null} where records need not wait for those of their key. */
	@Nullable KeyQueues keys;

	@Nullable UncertainRetries doubt;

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

	/** Whether its topic was deleted, so that its records cannot wait any more. */
	boolean orphaned;

	private long endBeforeSeek = -1;

	private int doneEntries;

	Ledger(TopicPartition partition, Source source, MemoryBudget.Account account, Ledgers all) {
		this.partition = partition;
		this.source = source;
		this.outage = source.outage();
		this.account = account;
		this.counts = new StateCounts(all.totals);
		this.all = all;
		this.ordered = source.isOrdered() && source.isMain(partition.topic());
		this.keys = (this.ordered || all.mode.isParallel()) ? all.keyQueues(this) : null;
	}

	/**
	 * Learn what an earlier owner finished beyond its commit.
	 */
	void prime(@Nullable OffsetAndMetadata committed) {
		this.done = DoneRanges.read(committed);
		this.doubt = UncertainRetries.read(committed);
		this.table = KeyTable.read(committed);
		if (this.table != null && this.keys == null) {
			// The operation was in key order, and its parked records are finished that
			// way
			this.keys = this.all.keyQueues(this);
		}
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
				.forEach(this::dropStraggler);
		}
		OffsetAndMetadata next = end;
		for (ConsumerRecord<ByteBuffer, ByteBuffer> record : records) {
			boolean finished = done.contains(record.offset()) || this.source.isTrace(record);
			long due = finished ? 0 : this.source.dueTime(record);
			if (due > now + HORIZON_MILLIS) {
				next = new OffsetAndMetadata(record.offset());
				this.wakeAt = due - HORIZON_MILLIS / 2;
				break;
			}
			register(new Delivery(this, record, due), finished, now, registered);
		}
		this.next = skipFinished(next);
		done.forgetBefore(next.offset());
	}

	private void register(Delivery delivery, boolean finished, long now, List<Delivery> registered) {
		this.entries.add(delivery);
		this.counts.add(State.WAITING, 1);
		charge(delivery, ENTRY_BYTES + delivery.bytes);
		if (finished || (this.table != null && !this.table.restore(delivery, now))) {
			move(delivery, State.HANDLED);
			return;
		}
		registered.add(delivery);
		if (delivery.source != this.source) {
			this.all.agenda.park(delivery, now);
		}
		else {
			this.waiting.add(delivery);
		}
	}

	private OffsetAndMetadata skipFinished(OffsetAndMetadata next) {
		KeyTable table = this.table;
		if (table == null || next.offset() >= table.end()) {
			this.table = null;
			return next;
		}
		long unfinished = table.nextUnfinished(next.offset());
		return (unfinished - next.offset() > Positions.NEAR_RECORDS) ? new OffsetAndMetadata(unfinished) : next;
	}

	/**
	 * Change a record's state. The caller takes it out of the queue that it was in, other
	 * than its key's.
	 */
	void move(Delivery delivery, State state) {
		State before = delivery.state;
		this.counts.add(before, -1);
		this.counts.add(state, 1);
		delivery.state = state;
		if (before == State.FORWARDING) {
			this.forwardingBytes -= delivery.size;
		}
		if (this.keys != null) {
			holdOrFreeKey(this.keys, delivery);
		}
		switch (state) {
			case WAITING, HELD -> delivery.decoded = null;
			case PARKED -> {
				this.reached = Math.max(this.reached, delivery.offset + 1);
				setWire(delivery, delivery.wire);
			}
			case FORWARDING -> {
				delivery.decoded = null;
				charge(delivery, delivery.size + FAILURE_BYTES + (delivery.stays ? delivery.bytes : 0));
				this.forwardingBytes += delivery.size;
				this.all.onOutcome.accept(delivery);
			}
			case UNACKNOWLEDGED -> setWire(delivery, null);
			case HANDLED, FORWARDED -> {
				setWire(delivery, null);
				advance(delivery);
				this.all.onOutcome.accept(delivery);
			}
			case RELEASED -> charge(delivery, 0);
			default -> {
			}
		}
	}

	private void holdOrFreeKey(KeyQueues keys, Delivery delivery) {
		switch (delivery.state) {
			case PENDING, HELD, PARKED -> keys.join(delivery);
			case FORWARDING, UNACKNOWLEDGED -> {
				// Joining takes the key's hash, which a checkpoint needs once the bytes
				// are gone
				keys.join(delivery);
				if (!this.ordered || delivery.state == State.UNACKNOWLEDGED) {
					keys.leave(delivery);
				}
			}
			case HANDLED, FORWARDED, RELEASED -> keys.leave(delivery);
			default -> {
			}
		}
	}

	/**
	 * Let a record that is not in a call keep these bytes, and nothing else.
	 */
	void setWire(Delivery delivery, @Nullable ConsumerRecord<ByteBuffer, ByteBuffer> wire) {
		delivery.wire = wire;
		delivery.decoded = null;
		delivery.cause = null;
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
		if (this.keys != null && this.doneEntries > this.entries.size() / 4) {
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

	@Nullable Delivery oldest(State state) {
		return (count(state) > 0) ? deliveries().filter((each) -> each.state == state).findFirst().orElse(null) : null;
	}

	boolean isEmpty() {
		return this.entries.isEmpty() && this.stragglers.isEmpty();
	}

	/**
	 * Return whether a record's bytes can be had again by its offset.
	 */
	boolean mayReadAgain() {
		return !hasStragglers() && this.source.isMain(this.partition.topic());
	}

	boolean hasStragglers() {
		return !this.stragglers.isEmpty();
	}

	/**
	 * Return the offset of the first record that is not done, or -1 if none was read.
	 */
	long firstUnfinished() {
		long first = (this.next != null) ? this.next.offset() : this.endBeforeSeek;
		for (Delivery entry : this.entries) {
			if (!entry.isDone()) {
				first = entry.offset;
				break;
			}
		}
		for (Delivery straggler : this.stragglers) {
			first = straggler.finishing ? first : Math.min(first, straggler.offset);
		}
		return first;
	}

	@Nullable OffsetAndMetadata uncommitted(int metadataLimit, boolean onlyAdvanced) {
		OffsetAndMetadata committed = this.committed;
		boolean stands = committed != null && committed.offset() == firstUnfinished();
		Checkpoint checkpoint = (stands && (onlyAdvanced || isEmpty())) ? null : Checkpoint.of(this, metadataLimit);
		return (checkpoint == null
				|| (stands && committed != null && checkpoint.offset().metadata().equals(committed.metadata()))) ? null
						: checkpoint.offset();
	}

	/**
	 * Start afresh at another position. What is in flight goes on, and all else is
	 * released.
	 */
	void seek() {
		if (this.keys != null) {
			this.keys.retain((member) -> member.state.isInFlight());
		}
		this.endBeforeSeek = this.entries.stream()
			.filter((entry) -> !entry.state.isDone() && !entry.state.isInFlight())
			.mapToLong((entry) -> entry.offset)
			.findFirst()
			.orElse((this.next != null) ? this.next.offset() : this.endBeforeSeek);
		this.stragglers.stream().filter((each) -> !each.state.isInFlight()).toList().forEach(this::dropStraggler);
		for (Delivery entry : this.entries) {
			if (entry.state.isInFlight()) {
				this.stragglers.add(entry);
			}
			else {
				release(entry);
			}
		}
		this.entries.clear();
		this.waiting.clear();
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
		if (this.keys != null) {
			this.keys.retain((member) -> false);
		}
		deliveries().toList().forEach(this::release);
		this.stragglers.clear();
		this.entries.clear();
		this.waiting.clear();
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
	 * Give up a record from before a seek.
	 */
	void dropStraggler(Delivery delivery) {
		this.stragglers.remove(delivery);
		move(delivery, State.RELEASED);
	}

}
