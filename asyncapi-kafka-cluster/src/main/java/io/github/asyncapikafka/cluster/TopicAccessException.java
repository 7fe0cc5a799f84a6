package io.github.asyncapikafka.cluster;

import java.util.List;

import io.github.asyncapikafka.internal.inspection.Finding;

/**
 * Thrown when the application lacks a right on a topic that it needs.
 *
 * @since 0.1.0
 */
public final class TopicAccessException extends StartupCheckException {

	TopicAccessException(List<Finding> findings) {
		super("Kafka denies the application access to these topics:", findings,
				"Check the credentials under spring.kafka, or grant the rights to the application's principal:");
	}

}
