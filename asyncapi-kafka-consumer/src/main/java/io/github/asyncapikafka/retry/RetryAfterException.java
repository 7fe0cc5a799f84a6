package io.github.asyncapikafka.retry;

import java.time.Duration;
import java.util.Objects;

import org.jspecify.annotations.Nullable;

import org.springframework.format.annotation.DurationFormat;
import org.springframework.format.datetime.standard.DurationFormatterUtils;

/**
 * Thrown by a listener to spend an attempt and have the next after a time of its choice.
 *
 * @since 0.3.0
 * @see Verdict#retryAfter(Duration)
 */
@SuppressWarnings("serial")
public class RetryAfterException extends RuntimeException {

	private final Duration delay;

	/**
	 * Create an instance.
	 * @param delay the time until the next attempt
	 * @param cause why this one has failed
	 */
	public RetryAfterException(Duration delay, @Nullable Throwable cause) {
		super("Retry after " + DurationFormatterUtils.print(delay, DurationFormat.Style.COMPOSITE), cause);
		this.delay = Objects.requireNonNull(delay);
	}

	public Duration getDelay() {
		return this.delay;
	}

}
