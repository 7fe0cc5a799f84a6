package io.github.asyncapikafka.settle;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

import io.github.asyncapikafka.settle.Delivery.State;
import io.github.asyncapikafka.wire.MemoryBudget;
import io.github.asyncapikafka.wire.WireRecords;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The records of one assignment of one partition, in the order of their offsets, and how
 * far they may be committed.
 */
final class Ledger {

	/** What a record costs once its bytes are gone. */
	private static final int ENTRY_BYTES = 120;

	/** What a copy's failure headers cost. */
	private static final int FAILURE_BYTES = 2500;

	/**
	 * A record that is due later than this is fetched again when its time comes near, so
	 * a long delay takes no memory.
	 */
	private static final long HORIZON_MILLIS = 6000;

	final TopicPartition partition;

	final Source source;

	final Outage outage;

	final MemoryBudget.Account account;

	/** The records that wait, in the order in which they are to run. */
	final Deque<Delivery> waiting = new ArrayDeque<>();

	/** Every record from the first that is not done. */
	private final Deque<Delivery> entries = new ArrayDeque<>();

	/** Records from before a seek that are still in flight, and hold commits back. */
	private final List<Delivery> stragglers = new ArrayList<>();

	private final StateCounts counts;

	private final java.util.function.Consumer<Delivery> onFinished;

	/** What an earlier owner finished, or {@code null} until that has been looked up. */
	@Nullable DoneRanges done;

	/** Where reading goes on, or {@code null} while only Kafka's consumer knows. */
	@Nullable OffsetAndMetadata next;

	@Nullable OffsetAndMetadata committed;

	long wakeAt;

	long forwardingBytes;

	boolean paused;

	/** Whether its topic was deleted, so that its records cannot wait any more. */
	boolean orphaned;

	private long endBeforeSeek = -1;

	private Optional<Integer> doneEpoch = Optional.empty();

	Ledger(TopicPartition partition, Source source, MemoryBudget.Account account, Ledgers all) {
		this.partition = partition;
		this.source = source;
		this.outage = source.outage();
		this.account = account;
		this.counts = new StateCounts(all.totals);
		this.onFinished = all.onFinished;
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
			boolean finished = done.contains(record.offset());
			long due = finished ? 0 : this.source.dueTime(record);
			if (due > now + HORIZON_MILLIS) {
				next = new OffsetAndMetadata(record.offset());
				this.wakeAt = due - HORIZON_MILLIS / 2;
				break;
			}
			Delivery delivery = new Delivery(this, record, due);
			this.entries.add(delivery);
			this.counts.add(State.WAITING, 1);
			charge(delivery, ENTRY_BYTES + WireRecords.memorySize(record));
			if (finished) {
				move(delivery, State.HANDLED);
			}
			else {
				this.waiting.add(delivery);
				registered.add(delivery);
			}
		}
		this.next = next;
		done.forgetBefore(next.offset());
	}

	/**
	 * Change a record's state. The caller takes it out of the queue that it was in.
	 */
	void move(Delivery delivery, State state) {
		State before = delivery.state;
		this.counts.add(before, -1);
		this.counts.add(state, 1);
		delivery.state = state;
		if (before == State.FORWARDING) {
			this.forwardingBytes -= delivery.size;
		}
		switch (state) {
			case WAITING, HELD -> delivery.decoded = null;
			case FORWARDING -> {
				delivery.decoded = null;
				charge(delivery, delivery.size + FAILURE_BYTES);
				this.forwardingBytes += delivery.size;
			}
			case UNACKNOWLEDGED -> shrink(delivery, ENTRY_BYTES);
			case HANDLED, FORWARDED -> {
				shrink(delivery, ENTRY_BYTES);
				advance(delivery);
				this.onFinished.accept(delivery);
			}
			case RELEASED -> charge(delivery, 0);
			default -> {
			}
		}
	}

	private void shrink(Delivery delivery, int size) {
		delivery.wire = null;
		delivery.decoded = null;
		delivery.cause = null;
		charge(delivery, size);
	}

	private void charge(Delivery delivery, int size) {
		this.account.add(size - delivery.size);
		delivery.size = size;
	}

	private void advance(Delivery finished) {
		if (!this.stragglers.isEmpty() && this.stragglers.remove(finished)) {
			charge(finished, 0);
		}
		while (!this.entries.isEmpty() && this.entries.getFirst().state.isDone()) {
			Delivery first = this.entries.removeFirst();
			this.doneEpoch = first.epoch;
			charge(first, 0);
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
	 * Return the offset of the first record that is not done, or -1 if none was read.
	 */
	long firstUnfinished() {
		long first = !this.entries.isEmpty() ? this.entries.getFirst().offset
				: (this.next != null) ? this.next.offset() : this.endBeforeSeek;
		for (Delivery straggler : this.stragglers) {
			first = Math.min(first, straggler.offset);
		}
		return first;
	}

	@Nullable OffsetAndMetadata uncommitted(int metadataLimit, boolean onlyAdvanced) {
		OffsetAndMetadata committed = this.committed;
		if (committed == null || committed.offset() != firstUnfinished()) {
			return checkpoint(metadataLimit);
		}
		OffsetAndMetadata checkpoint = (onlyAdvanced || isEmpty()) ? null : checkpoint(metadataLimit);
		return (checkpoint != null && !checkpoint.metadata().equals(committed.metadata())) ? checkpoint : null;
	}

	/**
	 * Return what may be committed, or {@code null} if nothing was read.
	 * @param metadataLimit the characters that there are for finished records beyond it
	 */
	@Nullable OffsetAndMetadata checkpoint(int metadataLimit) {
		long offset = firstUnfinished();
		if (offset < 0) {
			return null;
		}
		if (!this.stragglers.isEmpty()) {
			return new OffsetAndMetadata(offset);
		}
		DoneRanges.Writer writer = new DoneRanges.Writer(offset, metadataLimit);
		long start = -1;
		long end = -1;
		for (Iterator<Delivery> entries = this.entries.iterator(); entries.hasNext() && !writer.isFull();) {
			Delivery entry = entries.next();
			if (entry.state.isDone()) {
				start = (start < 0) ? entry.offset : start;
				end = entry.offset + 1;
			}
			if (start >= 0 && !(entry.state.isDone() && entries.hasNext())) {
				writer.add(start, end);
				start = -1;
			}
		}
		if (this.done != null) {
			this.done.writeTo(writer);
		}
		return new OffsetAndMetadata(offset, this.doneEpoch, writer.toString());
	}

	/**
	 * Start afresh at another position. What is in flight goes on, and all else is
	 * released.
	 */
	void seek() {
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
		this.doneEpoch = Optional.empty();
		this.next = null;
		this.wakeAt = 0;
	}

	/**
	 * Release everything. Whatever is reported of these records from now on is ignored.
	 */
	void close() {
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
	 * * Give up a record from before a seek.
	 */
	void dropStraggler(Delivery delivery) {
		this.stragglers.remove(delivery);
		move(delivery, State.RELEASED);
	}

}
