package io.github.asyncapikafka.cluster;

import io.github.asyncapikafka.document.Text;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.jspecify.annotations.Nullable;

/**
 * Thrown when retry topics cannot be taken over from {@code @RetryableTopic} without
 * handling records twice.
 */
public final class RetryHandoverException extends StartupCheckException {

	private RetryHandoverException(String description, String action, @Nullable Throwable cause) {
		super(Text.printable(description), Text.printable(action), cause);
	}

	static RetryHandoverException stillRead(String topic, String formerGroup, String retryGroup) {
		return new RetryHandoverException(
				("Retry topic '%s' is still read in group '%s', as @RetryableTopic does. This application reads it in"
						+ " group '%s', so each retry would run twice.")
					.formatted(topic, formerGroup, retryGroup),
				"Stop every instance that uses @RetryableTopic on this topic, and then start this one."
						+ " It goes on where they stopped.",
				null);
	}

	static RetryHandoverException notCommitted(String topic, String retryGroup, KafkaException cause) {
		return new RetryHandoverException(
				("Group '%s' cannot take over the offsets that @RetryableTopic left on retry topic '%s', and would run"
						+ " finished retries again: %s")
					.formatted(retryGroup, topic, cause),
				(cause instanceof AuthorizationException)
						? "Allow the Admin client's principal to Read that group and topic for this one start."
						: "Stop every instance that reads in that group, and then start this one.",
				cause);
	}

}
