package io.github.asyncapikafka.internal.call;

import org.apache.kafka.clients.consumer.Consumer;

/**
 * What the loop of a consumer does for the calls of its records.
 */
public interface CallHost {

	/**
	 * Return the consumer that the application's code is given on that loop's thread.
	 * @return the consumer
	 */
	Consumer<Object, Object> consumer();

	/**
	 * Return the client id that observations name. For a retry or a replay, it is that of
	 * the main topics' consumer in whose name it runs.
	 * @return the client id
	 */
	String mainClientId();

	/**
	 * Return whether no further call is to begin, since the container is pausing or
	 * stopping.
	 * @return whether calls are halted
	 */
	boolean isHalted();

	/**
	 * Start a further thread that is set up as the consumer's own.
	 * @param worker what it runs
	 */
	void startThread(Runnable worker);

	/**
	 * Stop the container because of a failure, from any thread.
	 * @param failure an error, or the exception of a fence
	 */
	void fail(Throwable failure);

	/**
	 * Note, on any thread, that the listener has asked for a record again after a pause.
	 * @param until when the pause ends
	 */
	void nacked(long until);

}
