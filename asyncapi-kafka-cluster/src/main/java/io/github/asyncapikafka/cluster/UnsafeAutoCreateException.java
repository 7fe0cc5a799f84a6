package io.github.asyncapikafka.cluster;

import java.util.List;

import io.github.asyncapikafka.internal.inspection.Finding;

/**
 * Thrown when forwarding a record would make the broker re-create a deleted external
 * topic.
 *
 * @since 0.1.0
 */
public final class UnsafeAutoCreateException extends StartupCheckException {

	UnsafeAutoCreateException(List<Finding> findings) {
		super("The broker has auto.create.topics.enable=true. If one of these topics were deleted, forwarding a failed"
				+ " record could create it again with the broker's default retention and partitions:", findings,
				"Set auto.create.topics.enable=false on the brokers, or take the Create right from the application's"
						+ " principal. To accept the risk, as on a laptop, set"
						+ " asyncapi.kafka.startup.allow-auto-create=true.");
	}

}
