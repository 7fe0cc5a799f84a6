package io.github.asyncapikafka.cluster;

import java.util.List;

import io.github.asyncapikafka.internal.inspection.Finding;

/**
 * Thrown when an existing topic is set up to delete failed records that still wait.
 *
 * @since 0.1.0
 */
public final class UnsafeErrorTopicException extends StartupCheckException {

	UnsafeErrorTopicException(List<Finding> findings) {
		super("These Kafka topics would lose failed records:", findings,
				"The application never changes an existing topic. Have the topics' owner change them:");
	}

}
