package io.github.asyncapikafka.internal.inspection;

import java.util.function.BiPredicate;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;

import io.github.asyncapikafka.inspection.TopicState;
import io.github.asyncapikafka.topology.Topic;
import org.apache.kafka.common.TopicPartition;

/**
 * One look at the cluster.
 *
 * @param inspected the topics that were asked about
 * @param topics the state of each inspected topic, by name
 */
public record Inspection(List<UsedTopic> inspected, Map<String, TopicState> topics) {

	public static final Inspection NONE = new Inspection(List.of(), Map.of());

	public TopicState of(Topic topic) {
		return Objects.requireNonNull(this.topics.get(topic.name()));
	}

	/** Return the partitions of a topic, or none if it was not found. */
	public List<TopicPartition> partitions(String topic) {
		TopicState state = this.topics.get(topic);
		return IntStream.range(0, (state != null) ? state.partitions() : 0)
			.mapToObj((partition) -> new TopicPartition(topic, partition))
			.toList();
	}

	/** Return the topics that meet a condition on themselves and their state. */
	public List<UsedTopic> where(BiPredicate<UsedTopic, TopicState> condition) {
		return this.inspected.stream().filter((topic) -> condition.test(topic, of(topic.topic()))).toList();
	}

}
