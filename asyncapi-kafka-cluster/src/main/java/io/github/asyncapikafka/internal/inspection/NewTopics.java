package io.github.asyncapikafka.internal.inspection;

import java.util.Optional;

import io.github.asyncapikafka.topology.Topic;
import org.apache.kafka.clients.admin.NewTopic;

/**
 * Turns a topic of the document into Kafka's request to create it.
 */
public final class NewTopics {

	private NewTopics() {
	}

	public static NewTopic of(Topic topic) {
		return new NewTopic(topic.name(), Optional.ofNullable(topic.partitions()),
				Optional.ofNullable(topic.replicas()).map(Integer::shortValue))
			.configs(topic.config());
	}

}
