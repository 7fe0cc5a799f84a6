package io.github.asyncapikafka.deadletter;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

import org.apache.kafka.common.TopicPartition;

/**
 * Counts records and remembers the offsets that they span.
 */
final class Tally {

	private final Map<TopicPartition, Range> ranges = new TreeMap<>(Comparator.comparingInt(TopicPartition::partition));

	private long count;

	/**
	 * Add a record that comes after all that its partition has added.
	 */
	synchronized void add(TopicPartition partition, long offset) {
		this.ranges.merge(partition, new Range(offset, offset + 1),
				(earlier, added) -> new Range(earlier.from(), added.to()));
		this.count++;
	}

	synchronized void addAll(Map<TopicPartition, Range> ranges, long count) {
		this.ranges.putAll(ranges);
		this.count += count;
	}

	synchronized long count() {
		return this.count;
	}

	synchronized Map<TopicPartition, Range> ranges() {
		return new LinkedHashMap<>(this.ranges);
	}

	Map<TopicPartition, Long> ends() {
		return ranges().entrySet()
			.stream()
			.collect(Collectors.toMap(Map.Entry::getKey, (entry) -> entry.getValue().to()));
	}

	List<Progress.Offsets> offsets() {
		return ranges().entrySet()
			.stream()
			.map((entry) -> new Progress.Offsets(entry.getKey().partition(), entry.getValue().from(),
					entry.getValue().to() - 1))
			.toList();
	}

}
