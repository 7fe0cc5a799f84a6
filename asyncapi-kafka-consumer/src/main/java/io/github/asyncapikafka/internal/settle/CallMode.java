package io.github.asyncapikafka.internal.settle;

/**
 * How one consumer's records are given to its listener.
 *
 * @param records the most records of one poll, and the most whose results may be
 * outstanding
 * @param parallelism the most calls at once; above one, they run on other threads than
 * the consumer's
 * @param batching whether a call takes several records
 */
public record CallMode(int records, int parallelism, Batching batching) {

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

}
