package io.github.asyncapikafka.deadletter;

import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;

/**
 * Remembers whose each offset of a DLQ partition is, in one bit for each operation, so
 * that counting reads a record only once.
 */
final class PartitionIndex {

	/**
	 * On a DLQ of one operation, more new offsets than this are counted without reading
	 * them.
	 */
	private static final int MOST_READ = 10_000;

	private final Map<String, BitSet> owned = new HashMap<>();

	private Uuid topicId = Uuid.ZERO_UUID;

	private long base;

	private long indexedTo;

	private long assumedTo;

	/**
	 * Drop what no operation needs any more.
	 * @return the offsets that have yet to be read
	 */
	Range align(DlqState state, TopicPartition partition, List<OperationQueue> queues) {
		long from = queues.stream().mapToLong((queue) -> state.remaining(queue, partition).from()).min().orElseThrow();
		long end = state.remaining(queues.get(0), partition).to();
		boolean usable = state.topicId().equals(this.topicId) && this.base <= from && from <= this.indexedTo
				&& this.indexedTo <= end;
		// An offset without a record would otherwise stay pending for good
		boolean worthReading = from < this.assumedTo && end - from <= MOST_READ;
		if (!usable || worthReading) {
			this.topicId = state.topicId();
			this.owned.clear();
			this.indexedTo = from;
			this.assumedTo = from;
		}
		else if (from > this.base) {
			this.owned.replaceAll((id, bits) -> bits.get(bit(from), bit(this.indexedTo)));
		}
		this.base = from;
		if (queues.get(0).exclusive() && end - this.indexedTo > MOST_READ) {
			bits(queues.get(0)).set(bit(this.indexedTo), bit(end));
			this.indexedTo = end;
			this.assumedTo = end;
		}
		return new Range(this.indexedTo, end);
	}

	void add(OperationQueue queue, long offset) {
		if (offset >= this.base) {
			bits(queue).set(bit(offset));
		}
	}

	void setIndexedTo(long offset) {
		this.indexedTo = Math.max(this.indexedTo, offset);
	}

	long count(OperationQueue queue, Range range) {
		return range.isEmpty() ? 0 : bits(queue).get(bit(range.from()), bit(range.to())).cardinality();
	}

	boolean covers(Range range) {
		return range.isEmpty() || range.to() <= this.indexedTo;
	}

	boolean isExact(Range range) {
		return covers(range) && range.from() >= this.assumedTo;
	}

	/**
	 * Cut from both ends of a range what is known to hold none of an operation's records.
	 */
	Range narrow(OperationQueue queue, Range range) {
		BitSet bits = bits(queue);
		int first = bits.nextSetBit(bit(range.from()));
		long to = (range.to() > this.indexedTo) ? range.to() : this.base + bits.length();
		return new Range(range.from(), to).startingAt((first >= 0) ? this.base + first : this.indexedTo);
	}

	private BitSet bits(OperationQueue queue) {
		return this.owned.computeIfAbsent(queue.id(), (id) -> new BitSet());
	}

	private int bit(long offset) {
		return Math.toIntExact(offset - this.base);
	}

}
