package io.github.asyncapikafka.internal.settle;

import java.util.List;

/**
 * The strategy for how many records a call has, and how many calls run at once. This
 * class gives one record at a time to the consumer's own thread.
 *
 * @see Batches
 * @see ParallelCalls
 */
class CallShape {

	final RunQueue runQueue;

	final CallMode mode;

	CallShape(RunQueue runQueue, CallMode mode) {
		this.runQueue = runQueue;
		this.mode = mode;
	}

	static CallShape of(RunQueue runQueue, CallMode mode) {
		return mode.isBatch() ? new Batches(runQueue, mode)
				: mode.isParallel() ? new ParallelCalls(runQueue, mode) : new CallShape(runQueue, mode);
	}

	/**
	 * Return how many records in calls keep a further call from beginning.
	 */
	int window() {
		return Math.max(this.mode.records(), this.mode.parallelism());
	}

	/**
	 * Return whether the consumer's own thread has ready records to call.
	 */
	boolean occupiesConsumer() {
		return this.runQueue.ready() > 0;
	}

	/**
	 * Return whether further records should be decoded.
	 * @param mayStart whether a call could begin now
	 */
	boolean needsRecords(boolean mayStart) {
		return mayStart && this.runQueue.ready() == 0;
	}

	List<Delivery> offer(long now) {
		return this.runQueue.offer(this.mode.records(), now);
	}

	/**
	 * Return how many records the next call could be given.
	 */
	int nextSize() {
		return Math.min(1, this.runQueue.ready());
	}

	List<Delivery> start(int most, long now) {
		Delivery delivery = this.runQueue.take((any) -> true, now);
		return (delivery != null) ? List.of(delivery) : List.of();
	}

	void succeeded() {
	}

	/**
	 * Let the records of a failed call run again that are not known to be its cause.
	 * @param index the place of the record that has failed, or -1 if it is not known
	 */
	void failed(List<Delivery> call, int index) {
	}

}
