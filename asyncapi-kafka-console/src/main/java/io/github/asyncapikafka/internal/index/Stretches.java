package io.github.asyncapikafka.internal.index;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.inspection.TopicOffsets;
import io.github.asyncapikafka.internal.journal.OffsetSet;

/** Stretches of offsets in the partitions of one topic. It is not thread-safe. */
public final class Stretches {

	/**
	 * Single letters are read with their aligned neighbours, which keeps stretches few.
	 * Since the alignment is fixed, fewer letters never need further offsets.
	 */
	private static final int STEP = 64;

	/** For each partition, the end of each stretch by its start. No two of them touch. */
	private final Map<Integer, NavigableMap<Long, Long>> partitions = new TreeMap<>();

	/** Add the offsets from one up to, but without, another. */
	void add(int partition, long from, long to) {
		if (from >= to) {
			return;
		}
		NavigableMap<Long, Long> stretches = this.partitions.computeIfAbsent(partition, (key) -> new TreeMap<>());
		Map.Entry<Long, Long> before = stretches.floorEntry(from);
		long start = (before != null && before.getValue() >= from) ? before.getKey() : from;
		Map.Entry<Long, Long> last = stretches.floorEntry(to);
		long end = (last != null) ? Math.max(to, last.getValue()) : to;
		stretches.subMap(start, end).clear();
		stretches.put(start, end);
	}

	/** Add those offsets with their neighbours, and return the offset after them. */
	long addAround(int partition, long from, long to) {
		long end = (to + STEP - 1) / STEP * STEP;
		add(partition, from / STEP * STEP, end);
		return end;
	}

	/** Add some letters with their neighbours. */
	void addAround(OffsetSet letters) {
		for (int partition : letters.partitions()) {
			long offset = letters.next(partition, 0);
			while (offset >= 0) {
				offset = letters.next(partition, addAround(partition, offset, offset + 1));
			}
		}
	}

	/** Return all the offsets that a topic has. */
	static Stretches of(TopicOffsets topic) {
		Stretches all = new Stretches();
		topic.ends().forEach((partition, end) -> all.add(partition, topic.start(partition), end));
		return all;
	}

	/** Return the offsets before one in each partition. */
	static Stretches before(Map<Integer, Long> ends) {
		Stretches before = new Stretches();
		ends.forEach((partition, end) -> before.add(partition, 0, end));
		return before;
	}

	public Stretches plus(Stretches other) {
		Stretches sum = new Stretches();
		Stream.of(this, other)
			.forEach((each) -> each.partitions
				.forEach((partition, stretches) -> stretches.forEach((from, to) -> sum.add(partition, from, to))));
		return sum;
	}

	Stretches minus(Stretches other) {
		Stretches rest = new Stretches();
		this.partitions.forEach((partition, stretches) -> stretches.forEach((start, end) -> {
			NavigableMap<Long, Long> cuts = other.in(partition);
			long from = start;
			for (Map.Entry<Long, Long> cut : cuts.subMap(Objects.requireNonNullElse(cuts.floorKey(start), start), end)
				.entrySet()) {
				rest.add(partition, from, cut.getKey());
				from = Math.max(from, cut.getValue());
			}
			rest.add(partition, from, end);
		}));
		return rest;
	}

	Stretches within(Stretches other) {
		return minus(minus(other));
	}

	/** Return a partition's first offset from some offset on, or -1. */
	long next(int partition, long from) {
		NavigableMap<Long, Long> stretches = in(partition);
		Map.Entry<Long, Long> around = stretches.floorEntry(from);
		return (around != null && from < around.getValue()) ? from
				: Objects.requireNonNullElse(stretches.higherKey(from), -1L);
	}

	/** Return the offset after a partition's last, or 0. */
	long end(int partition) {
		return in(partition).isEmpty() ? 0 : in(partition).lastEntry().getValue();
	}

	LongStream offsets(int partition) {
		return in(partition).entrySet()
			.stream()
			.flatMapToLong((stretch) -> LongStream.range(stretch.getKey(), stretch.getValue()));
	}

	List<Integer> partitions() {
		return List.copyOf(this.partitions.keySet());
	}

	boolean isEmpty() {
		return this.partitions.isEmpty();
	}

	/** Return how many offsets there are. */
	long size() {
		return this.partitions.values()
			.stream()
			.flatMap((stretches) -> stretches.entrySet().stream())
			.mapToLong((stretch) -> stretch.getValue() - stretch.getKey())
			.sum();
	}

	/** Return how many stretches there are. */
	int count() {
		return this.partitions.values().stream().mapToInt(Map::size).sum();
	}

	private NavigableMap<Long, Long> in(int partition) {
		return this.partitions.getOrDefault(partition, Collections.emptyNavigableMap());
	}

}
