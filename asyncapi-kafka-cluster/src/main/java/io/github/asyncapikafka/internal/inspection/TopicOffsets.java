package io.github.asyncapikafka.internal.inspection;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;

/**
 * What a topic holds at one moment.
 *
 * @param topicId tells it from an earlier topic of the same name
 * @param starts the first offset of each partition where that is not 0
 * @param ends the offset after the last of each that has ever held a record
 * @param observedAt the {@link System#nanoTime()} before the cluster was asked
 */
public record TopicOffsets(Uuid topicId, Map<Integer, Long> starts, Map<Integer, Long> ends, long observedAt) {

	/**
	 * Ask what topics hold, in the same three requests however many there are. Each
	 * request has a time-out of its own, so that a partition without a leader fails only
	 * its topic.
	 */
	public static Answers<String, TopicOffsets> read(Admin admin, Collection<String> names) {
		long now = System.nanoTime();
		Answers<String, TopicDescription> topics = new AdminQueries(admin).describe(Set.copyOf(names), false);
		List<TopicPartition> all = topics.values().values().stream().flatMap(TopicOffsets::partitions).toList();
		// Starts are read first, so that one that moves meanwhile cannot pass its end
		Answers<TopicPartition, Long> starts = new AdminQueries(admin).offsets(all, OffsetSpec.earliest());
		Answers<TopicPartition, Long> ends = new AdminQueries(admin).offsets(all, OffsetSpec.latest());
		return Answers.collect(names, (name) -> new TopicOffsets(topics.get(name).topicId(),
				aboveZero(topics.get(name), starts), aboveZero(topics.get(name), ends), now));
	}

	private static Stream<TopicPartition> partitions(TopicDescription topic) {
		return topic.partitions().stream().map((info) -> new TopicPartition(topic.name(), info.partition()));
	}

	private static Map<Integer, Long> aboveZero(TopicDescription topic, Answers<TopicPartition, Long> offsets) {
		return partitions(topic).filter((partition) -> offsets.get(partition) > 0)
			.collect(Collectors.toMap(TopicPartition::partition, offsets::get));
	}

	/** Return how many offsets lie beyond a position in each partition. */
	public long lag(ToLongFunction<Integer> position) {
		return this.ends.keySet().stream().mapToLong((each) -> lag(each, position.applyAsLong(each))).sum();
	}

	public long lag(int partition, long position) {
		return Math.max(0, end(partition) - Math.max(start(partition), position));
	}

	public long start(int partition) {
		return this.starts.getOrDefault(partition, 0L);
	}

	public long end(int partition) {
		return this.ends.getOrDefault(partition, 0L);
	}

	/**
	 * Return whether offsets that were noted earlier are this topic's. Older brokers give
	 * no ids, and then only an offset beyond the end shows that it was created again.
	 * @param id the topic's id then
	 * @param partition the partition
	 * @param end the offset after the last that was noted
	 * @return whether they still mean the same records
	 */
	public boolean continues(Uuid id, int partition, long end) {
		return (id.equals(Uuid.ZERO_UUID) || this.topicId.equals(Uuid.ZERO_UUID)) ? end <= end(partition)
				: id.equals(this.topicId);
	}

}
