package io.github.asyncapikafka.internal.journal;

import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.LongPredicate;

import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * Positions in one topic, as a bitmap for each block of offsets that has any. It is not
 * thread-safe.
 */
public final class OffsetSet {

	private static final int BLOCK_BITS = 12;

	private static final int PARTITION_SHIFT = 40;

	private final NavigableMap<Long, BitSet> blocks = new TreeMap<>();

	void add(Block block) {
		this.blocks.computeIfAbsent(key(block.partition(), block.start()), (key) -> new BitSet())
			.or(BitSet.valueOf(block.bitmap()));
	}

	public void add(int partition, long offset) {
		this.blocks.computeIfAbsent(key(partition, offset), (key) -> new BitSet()).set(bit(offset));
	}

	public void addAll(OffsetSet other) {
		other.blocks.forEach((key, bits) -> this.blocks.computeIfAbsent(key, (absent) -> new BitSet()).or(bits));
	}

	/** Remove a position, and return whether it was there. */
	public boolean remove(int partition, long offset) {
		BitSet bits = this.blocks.get(key(partition, offset));
		if (bits == null || !bits.get(bit(offset))) {
			return false;
		}
		bits.clear(bit(offset));
		if (bits.isEmpty()) {
			this.blocks.remove(key(partition, offset));
		}
		return true;
	}

	public void removeAll(OffsetSet other) {
		other.blocks.forEach((key, removed) -> this.blocks.computeIfPresent(key, (same, bits) -> {
			bits.andNot(removed);
			return bits.isEmpty() ? null : bits;
		}));
	}

	public OffsetSet copy() {
		OffsetSet copy = new OffsetSet();
		copy.addAll(this);
		return copy;
	}

	public boolean isEmpty() {
		return this.blocks.isEmpty();
	}

	public long size() {
		return this.blocks.values().stream().mapToLong(BitSet::cardinality).sum();
	}

	public List<Integer> partitions() {
		return this.blocks.keySet().stream().map(OffsetSet::partition).distinct().toList();
	}

	/** Return a partition's first offset from some offset on, or -1. */
	public long next(int partition, long from) {
		long start = key(partition, from);
		Map.Entry<Long, BitSet> block = this.blocks.ceilingEntry(start);
		while (block != null && partition(block.getKey()) == partition) {
			int bit = block.getValue().nextSetBit((block.getKey() == start) ? bit(from) : 0);
			if (bit >= 0) {
				return start(block.getKey()) + bit;
			}
			block = this.blocks.higherEntry(block.getKey());
		}
		return -1;
	}

	/** Return a partition's first offset from some offset on that is not in the set. */
	public long nextAbsent(int partition, long from) {
		long offset = from;
		for (BitSet bits = this.blocks.get(key(partition, offset)); bits != null; bits = this.blocks
			.get(key(partition, offset))) {
			int bit = bits.nextClearBit(bit(offset));
			offset += bit - bit(offset);
			if (bit < 1 << BLOCK_BITS) {
				break;
			}
		}
		return offset;
	}

	/** Return the last offset of a partition that has some. */
	public long last(int partition) {
		Map.Entry<Long, BitSet> block = Objects.requireNonNull(this.blocks.lowerEntry(key(partition + 1, 0)));
		return start(block.getKey()) + block.getValue().length() - 1;
	}

	/** Return a test that is quick for rising offsets, while the set does not change. */
	public LongPredicate in(int partition) {
		return new LongPredicate() {

			private long key = -1;

			private @Nullable BitSet bits;

			@Override
			public boolean test(long offset) {
				if (this.key != key(partition, offset)) {
					this.key = key(partition, offset);
					this.bits = OffsetSet.this.blocks.get(this.key);
				}
				return this.bits != null && this.bits.get(bit(offset));
			}

		};
	}

	/** Return the whole of each block that a subset has a position in. */
	List<Block> blocksOf(OffsetSet subset, Uuid dlqId) {
		return subset.blocks.keySet()
			.stream()
			.map((key) -> new Block(dlqId, partition(key), start(key),
					Objects.requireNonNull(this.blocks.get(key)).toByteArray()))
			.toList();
	}

	private static long key(int partition, long offset) {
		return ((long) partition << PARTITION_SHIFT) | (offset >> BLOCK_BITS);
	}

	private static int partition(long key) {
		return (int) (key >> PARTITION_SHIFT);
	}

	private static long start(long key) {
		return (key & ((1L << PARTITION_SHIFT) - 1)) << BLOCK_BITS;
	}

	private static int bit(long offset) {
		return (int) (offset & ((1 << BLOCK_BITS) - 1));
	}

}
