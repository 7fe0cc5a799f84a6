package io.github.asyncapikafka.internal.consumer;

/**
 * What the layer that calls the listener has to do on the consumer's thread, whether or
 * not a record can run.
 */
public interface PollCallbacks {

	/**
	 * Do what cannot wait, such as sending the copies of failed records.
	 * @return when to be called again
	 */
	long run();

	/**
	 * Return whether the application's code is to be called, so that a poll should
	 * return.
	 * @return whether it is
	 */
	boolean hasCalls();

	/**
	 * Make those calls now, since partitions are being given up.
	 * @return whether all are made
	 */
	boolean finishCalls();

}
