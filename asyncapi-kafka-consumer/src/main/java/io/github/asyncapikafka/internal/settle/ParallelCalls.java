package io.github.asyncapikafka.internal.settle;

/**
 * Calls of one record each, on other threads. The consumer decodes ahead, so that those
 * never wait for it.
 */
final class ParallelCalls extends CallShape {

	ParallelCalls(RunQueue runQueue, CallMode mode) {
		super(runQueue, mode);
	}

	@Override
	boolean occupiesConsumer() {
		return false;
	}

	@Override
	boolean needsRecords(boolean mayStart) {
		return this.runQueue.ready() < window();
	}

}
