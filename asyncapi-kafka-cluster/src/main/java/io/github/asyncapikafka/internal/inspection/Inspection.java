package io.github.asyncapikafka.internal.inspection;

import java.util.Map;
import java.util.Objects;

import io.github.asyncapikafka.inspection.TopicState;
import io.github.asyncapikafka.topology.Topic;

/**
 * One look at the cluster.
 *
 * @param topics the state of each inspected topic, by name
 */
public record Inspection(Map<String, TopicState> topics) {

	public static final Inspection NONE = new Inspection(Map.of());

	public TopicState of(Topic topic) {
		return Objects.requireNonNull(this.topics.get(topic.name()));
	}

}
