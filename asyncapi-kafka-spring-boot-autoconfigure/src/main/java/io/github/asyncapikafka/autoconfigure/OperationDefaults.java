package io.github.asyncapikafka.autoconfigure;

import java.time.Duration;
import java.util.List;

import io.github.asyncapikafka.internal.settle.RateLimit;
import io.github.asyncapikafka.topology.Ordering;
import org.jspecify.annotations.Nullable;

import org.springframework.util.Assert;

/**
 * The settings that can be given for one operation or for all.
 *
 * @since 0.2.0
 */
public class OperationDefaults {

	/**
	 * Exceptions that are retried. When set, all others send a record straight to the
	 * dead-letter topic.
	 */
	private @Nullable List<Class<? extends Throwable>> retryable;

	/**
	 * Exceptions that send a record straight to the dead-letter topic.
	 */
	private @Nullable List<Class<? extends Throwable>> nonRetryable;

	/**
	 * How often a record is tried. Attempts beyond the retry topics use the last one
	 * again. Defaults to one more than there are retry topics.
	 */
	private @Nullable Integer maxAttempts;

	/**
	 * Share, from 0 to 1, by which each delay is lengthened at the most. Defaults to 0.
	 */
	private @Nullable Double retryJitter;

	/**
	 * How long after its first spent attempt a record that fails goes to the dead-letter
	 * topic.
	 */
	private @Nullable Duration retryTimeout;

	/**
	 * Number of retries that may run beside the listener's own concurrency.
	 */
	private @Nullable Integer retryConcurrency;

	/**
	 * Whether later records of a key wait behind one that waits for a retry.
	 */
	private @Nullable Ordering ordering;

	/**
	 * Number of calls that each consumer runs at once, on different keys.
	 */
	private @Nullable Integer parallelism;

	/**
	 * Most records that the whole group hands to the listener, such as '100/s' or
	 * '600/m'.
	 */
	private @Nullable String rateLimit;

	/**
	 * How long a call may take before it is interrupted, or its result cancelled.
	 */
	private @Nullable Duration callTimeout;

	/**
	 * Whether to check each JSON value against the schemas of the operation's messages,
	 * and send one that matches none to the dead-letter topic. Defaults to false.
	 */
	private @Nullable Boolean validatePayload;

	private final Outage outage = new Outage();

	private final Batch batch = new Batch();

	private final Transaction transaction = new Transaction();

	public @Nullable List<Class<? extends Throwable>> getRetryable() {
		return this.retryable;
	}

	public void setRetryable(@Nullable List<Class<? extends Throwable>> retryable) {
		this.retryable = retryable;
	}

	public @Nullable List<Class<? extends Throwable>> getNonRetryable() {
		return this.nonRetryable;
	}

	public void setNonRetryable(@Nullable List<Class<? extends Throwable>> nonRetryable) {
		this.nonRetryable = nonRetryable;
	}

	public @Nullable Integer getMaxAttempts() {
		return this.maxAttempts;
	}

	public void setMaxAttempts(@Nullable Integer maxAttempts) {
		this.maxAttempts = maxAttempts;
	}

	public @Nullable Double getRetryJitter() {
		return this.retryJitter;
	}

	public void setRetryJitter(@Nullable Double retryJitter) {
		this.retryJitter = retryJitter;
	}

	public @Nullable Duration getRetryTimeout() {
		return this.retryTimeout;
	}

	public void setRetryTimeout(@Nullable Duration retryTimeout) {
		this.retryTimeout = retryTimeout;
	}

	public @Nullable Integer getRetryConcurrency() {
		return this.retryConcurrency;
	}

	public void setRetryConcurrency(@Nullable Integer retryConcurrency) {
		this.retryConcurrency = positive(retryConcurrency);
	}

	public @Nullable Ordering getOrdering() {
		return this.ordering;
	}

	public void setOrdering(@Nullable Ordering ordering) {
		this.ordering = ordering;
	}

	public @Nullable Integer getParallelism() {
		return this.parallelism;
	}

	public void setParallelism(@Nullable Integer parallelism) {
		this.parallelism = positive(parallelism);
	}

	public @Nullable String getRateLimit() {
		return this.rateLimit;
	}

	public void setRateLimit(@Nullable String rateLimit) {
		Assert.isTrue(rateLimit == null || RateLimit.perSecond(rateLimit) > 0,
				"It must be more than 0 records for each second, minute or hour, such as 100/s, 600/m or 50/h");
		this.rateLimit = rateLimit;
	}

	public @Nullable Duration getCallTimeout() {
		return this.callTimeout;
	}

	public void setCallTimeout(@Nullable Duration callTimeout) {
		Assert.isTrue(callTimeout == null || callTimeout.toMillis() > 0, "It must be at least 1 ms");
		this.callTimeout = callTimeout;
	}

	public @Nullable Boolean getValidatePayload() {
		return this.validatePayload;
	}

	public void setValidatePayload(@Nullable Boolean validatePayload) {
		this.validatePayload = validatePayload;
	}

	public Batch getBatch() {
		return this.batch;
	}

	public Transaction getTransaction() {
		return this.transaction;
	}

	public Outage getOutage() {
		return this.outage;
	}

	private static @Nullable Integer positive(@Nullable Integer number) {
		Assert.isTrue(number == null || number > 0, "It must be at least 1");
		return number;
	}

	/**
	 * What the failure of a batch means.
	 */
	public static class Batch {

		/**
		 * Whether the records before the one that a BatchListenerFailedException names
		 * have succeeded.
		 */
		private @Nullable Boolean earlierRecordsDone;

		public @Nullable Boolean getEarlierRecordsDone() {
			return this.earlierRecordsDone;
		}

		public void setEarlierRecordsDone(@Nullable Boolean earlierRecordsDone) {
			this.earlierRecordsDone = earlierRecordsDone;
		}

	}

	/**
	 * Settings for failures that say that something is unavailable.
	 */
	public static class Outage {

		/**
		 * Whether a record waits for something unavailable rather than spend its
		 * attempts. Defaults to true.
		 */
		private @Nullable Boolean enabled;

		/**
		 * Exceptions that say that something is unavailable, beside the built-in ones.
		 */
		private @Nullable List<Class<? extends Throwable>> exceptions;

		/**
		 * Number of such failures in a row that begin an outage. Defaults to 3.
		 */
		private @Nullable Integer after;

		/**
		 * How long after its first such failure a record goes on through its retry
		 * topics. Defaults to one hour.
		 */
		private @Nullable Duration maxHold;

		public @Nullable Boolean getEnabled() {
			return this.enabled;
		}

		public void setEnabled(@Nullable Boolean enabled) {
			this.enabled = enabled;
		}

		public @Nullable List<Class<? extends Throwable>> getExceptions() {
			return this.exceptions;
		}

		public void setExceptions(@Nullable List<Class<? extends Throwable>> exceptions) {
			this.exceptions = exceptions;
		}

		public @Nullable Integer getAfter() {
			return this.after;
		}

		public void setAfter(@Nullable Integer after) {
			this.after = positive(after);
		}

		public @Nullable Duration getMaxHold() {
			return this.maxHold;
		}

		public void setMaxHold(@Nullable Duration maxHold) {
			Assert.isTrue(maxHold == null || !maxHold.isNegative(), "It must not be negative");
			this.maxHold = maxHold;
		}

	}

	/**
	 * Settings for a listener that runs in Kafka transactions.
	 *
	 * @since 0.3.0
	 */
	public static class Transaction {

		/**
		 * How long calls share one transaction before it is committed, such as '100ms'.
		 * When not set, each call has its own.
		 */
		private @Nullable Duration commitInterval;

		/**
		 * Most records whose calls share one transaction. Defaults to 10000.
		 */
		private @Nullable Integer maxRecords;

		public @Nullable Duration getCommitInterval() {
			return this.commitInterval;
		}

		public void setCommitInterval(@Nullable Duration commitInterval) {
			Assert.isTrue(commitInterval == null || !commitInterval.isNegative(), "It must not be negative");
			this.commitInterval = commitInterval;
		}

		public @Nullable Integer getMaxRecords() {
			return this.maxRecords;
		}

		public void setMaxRecords(@Nullable Integer maxRecords) {
			this.maxRecords = positive(maxRecords);
		}

	}

}
