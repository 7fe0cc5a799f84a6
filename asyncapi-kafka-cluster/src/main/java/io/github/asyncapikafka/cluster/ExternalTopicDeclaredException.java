package io.github.asyncapikafka.cluster;

import io.github.asyncapikafka.topology.Topic;
import org.apache.kafka.clients.admin.NewTopic;

/**
 * Thrown when a {@link NewTopic} bean of the application would create or expand a topic
 * that belongs to somebody else.
 *
 * @since 0.1.0
 */
public final class ExternalTopicDeclaredException extends StartupCheckException {

	public ExternalTopicDeclaredException(Topic topic, String declaration) {
		super("%s would create or expand '%s', which is an external topic: %s".formatted(declaration, topic.name(),
				topic.ownershipReason()),
				"Remove that NewTopic. If the topic is this application's to create, give it 'x-ownership: owned' in"
						+ " the document instead.",
				null);
	}

}
