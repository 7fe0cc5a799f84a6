package io.github.asyncapikafka.cluster;

import java.util.List;

import io.github.asyncapikafka.internal.inspection.Finding;

/**
 * Thrown when an owned topic cannot be created.
 *
 * @since 0.1.0
 */
public final class TopicCreationException extends StartupCheckException {

	TopicCreationException(List<Finding> findings) {
		super("These Kafka topics could not be created:", findings,
				"Correct the document or the cluster as each line says. If the topics are provisioned for the"
						+ " application, set spring.kafka.admin.auto-create=false.");
	}

}
