package io.github.asyncapikafka.internal.topology;

import java.time.Duration;

import org.jspecify.annotations.Nullable;

/**
 * What the properties say about how often and how long a record is tried, for one
 * operation or for all.
 *
 * @param maxAttempts how often a record is tried
 * @param jitter the share by which a delay is lengthened at the most
 * @param timeout how long after its first spent attempt a record is given up
 * @param waits whether a record waits for something that is unavailable
 * @param maxHold how long it does
 */
public record RetryLimits(@Nullable Integer maxAttempts, @Nullable Double jitter, @Nullable Duration timeout,
		@Nullable Boolean waits, @Nullable Duration maxHold) {

	public static final int MAX_RETRY_TOPICS = 100;

	public static final int MAX_ATTEMPTS = 10_000;

	public static final Duration DEFAULT_MAX_HOLD = Duration.ofHours(1);

	static final RetryLimits NONE = new RetryLimits(null, null, null, null, null);

	boolean configuresRetries() {
		return this.maxAttempts != null || this.jitter != null || this.timeout != null;
	}

}
