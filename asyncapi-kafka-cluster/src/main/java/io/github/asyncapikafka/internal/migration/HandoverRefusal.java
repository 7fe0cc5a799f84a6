package io.github.asyncapikafka.internal.migration;

import io.github.asyncapikafka.internal.document.Text;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.jspecify.annotations.Nullable;

/**
 * Why a {@link RetryHandover} would handle records twice, and the way out. The startup
 * check reports it to the application.
 */
public final class HandoverRefusal extends RuntimeException {

	private final String description;

	private final String action;

	private HandoverRefusal(String description, String action, @Nullable Throwable cause) {
		super(cause);
		this.description = Text.printable(description);
		this.action = action;
	}

	public String description() {
		return this.description;
	}

	public String action() {
		return this.action;
	}

	static HandoverRefusal stillRead(String topic, String formerGroup, String retryGroup) {
		return new HandoverRefusal(
				("Retry topic '%s' is still read in group '%s', as @RetryableTopic does. This application reads it in"
						+ " group '%s', so each retry would run twice.")
					.formatted(topic, formerGroup, retryGroup),
				"Stop every instance that uses @RetryableTopic on this topic, and then start this one."
						+ " It goes on where they stopped.",
				null);
	}

	static HandoverRefusal notCommitted(String topic, String retryGroup, KafkaException cause) {
		return new HandoverRefusal(
				("Group '%s' cannot take over the offsets that @RetryableTopic left on retry topic '%s', and would run"
						+ " finished retries again: %s")
					.formatted(retryGroup, topic, cause),
				(cause instanceof AuthorizationException)
						? "Allow the Admin client's principal to Read that group and topic for this one start."
						: "Stop every instance that reads in that group, and then start this one.",
				cause);
	}

}
