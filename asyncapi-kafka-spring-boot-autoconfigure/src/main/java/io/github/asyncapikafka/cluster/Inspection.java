package io.github.asyncapikafka.cluster;

import java.util.Map;
import java.util.Objects;

import io.github.asyncapikafka.topology.Topic;

/**
 * One look at the cluster.
 *
 * @param topics the state of each inspected topic, by name
 */
record Inspection(Map<String, TopicState> topics) {

	static final Inspection NONE = new Inspection(Map.of());

	TopicState of(Topic topic) {
		return Objects.requireNonNull(this.topics.get(topic.name()));
	}

}
