package io.github.asyncapikafka.cluster;

import io.github.asyncapikafka.internal.document.Text;
import org.jspecify.annotations.Nullable;

/**
 * Thrown when retry topics cannot be taken over from {@code @RetryableTopic} without
 * handling records twice.
 *
 * @since 0.1.0
 */
public final class RetryHandoverException extends StartupCheckException {

	public RetryHandoverException(String description, String action, @Nullable Throwable cause) {
		super(Text.printable(description), action, cause);
	}

}
