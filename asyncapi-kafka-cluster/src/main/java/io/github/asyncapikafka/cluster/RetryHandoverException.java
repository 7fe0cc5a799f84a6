package io.github.asyncapikafka.cluster;

import io.github.asyncapikafka.internal.migration.HandoverRefusal;

/**
 * Thrown when retry topics cannot be taken over from {@code @RetryableTopic} without
 * handling records twice.
 */
public final class RetryHandoverException extends StartupCheckException {

	RetryHandoverException(HandoverRefusal refusal) {
		super(refusal.description(), refusal.action(), refusal.getCause());
	}

}
