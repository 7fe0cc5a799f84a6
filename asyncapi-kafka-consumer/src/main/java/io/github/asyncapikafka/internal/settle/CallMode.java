package io.github.asyncapikafka.internal.settle;

import org.jspecify.annotations.Nullable;

/**
 * How one consumer's records are given to its listener.
 *
 * @param records the most records of one poll, and the most whose results may be
 * outstanding
 * @param parallelism the most calls at once; above one, they run on other threads than
 * the consumer's
 * @param batching whether a call takes several records
 * @param sharing how calls share a Kafka transaction, or {@code null} if they do not
 */
public record CallMode(int records, int parallelism, Batching batching, @Nullable Sharing sharing) {

	public CallMode(int records, int parallelism, Batching batching) {
		this(records, parallelism, batching, null);
	}

	public boolean isParallel() {
		return this.parallelism > 1;
	}

	public boolean isBatch() {
		return this.batching != Batching.NONE;
	}

	/**
	 * Which records may share a call.
	 */
	public enum Batching {

		/** None. */
		NONE,

		/** Those of one operation. */
		BY_OPERATION,

		/** Those of one partition. */
		BY_PARTITION

	}

	/**
	 * When a transaction that calls share is committed.
	 *
	 * @param intervalMillis the longest time after its first call has returned
	 * @param records the most records that it finishes
	 */
	public record Sharing(long intervalMillis, int records) {
	}

}
