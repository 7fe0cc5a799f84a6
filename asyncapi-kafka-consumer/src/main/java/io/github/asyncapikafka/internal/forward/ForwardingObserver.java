package io.github.asyncapikafka.internal.forward;

import io.github.asyncapikafka.internal.settle.Removals;
import io.github.asyncapikafka.topology.Operation;

/**
 * Is told what happens to failed records, on the threads that move them. It must be quick
 * and must not throw.
 */
public interface ForwardingObserver {

	/**
	 * The broker has acknowledged a record's copy in a retry topic.
	 * @param operation the operation that failed on it
	 */
	default void retried(Operation operation) {
	}

	/**
	 * The broker has acknowledged a record's copy in a DLQ.
	 * @param operation the operation that failed on it
	 */
	default void deadLettered(Operation operation) {
	}

	/**
	 * A copy could not be written, and will be sent again.
	 * @param operation the operation that failed on the record
	 */
	default void forwardFailed(Operation operation) {
	}

	/**
	 * A {@code @DltHandler} has thrown, or its argument could not be decoded.
	 * @param operation the operation whose dead letter it was given
	 */
	default void deadLetterHandlerFailed(Operation operation) {
	}

	/**
	 * A retry is handed to its listener's container.
	 * @param operation the operation that tries the record again
	 * @param lateMillis how long ago it was due
	 */
	default void retryStarted(Operation operation, long lateMillis) {
	}

	/**
	 * A topic has removed records before they were finished.
	 * @param operation their operation
	 * @param removals how many, and what became of them
	 */
	default void removed(Operation operation, Removals removals) {
	}

}
