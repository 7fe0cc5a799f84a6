package io.github.asyncapikafka.autoconfigure;

import java.time.Duration;
import java.util.List;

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

	private final Outage outage = new Outage();

	private final Batch batch = new Batch();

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

	public Batch getBatch() {
		return this.batch;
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
	 * Settings for runs of failures that say nothing about the records.
	 */
	public static class Outage {

		/**
		 * Whether failures to reach something hold the operation's records rather than
		 * spend their attempts. Defaults to true.
		 */
		private @Nullable Boolean enabled;

		/**
		 * Exceptions that are failures to reach something, beside the built-in ones.
		 */
		private @Nullable List<Class<? extends Throwable>> exceptions;

		/**
		 * Number of such failures in a row that begin an outage. Defaults to 3.
		 */
		private @Nullable Integer after;

		/**
		 * How long an outage holds records before they go on through their retry topics.
		 * Defaults to one hour.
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

}
