package io.github.asyncapikafka.internal.settle;

import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * What the records of one topic are to their operation: first attempts, or one of its
 * retries.
 */
public interface Attempt {

	/**
	 * Return which attempt this is.
	 * @return the number, from 1
	 */
	int number();

	/**
	 * Return another attempt of the same operation.
	 * @param number its number, which is lowered if the chain is shorter
	 * @return the attempt
	 */
	Attempt forAttempt(int number);

	/**
	 * Return how long after the previous attempt this one is due.
	 * @return the delay in milliseconds
	 */
	long delay();

	/**
	 * Return whether a topic is the operation's main topic.
	 * @param topic the topic's name
	 * @return whether it is
	 */
	boolean isMain(String topic);

	/**
	 * Return whether the main topic's records keep their key's order through retries.
	 * @return whether they do
	 */
	boolean isOrdered();

	/**
	 * Return whether a record only shows a failure, since it is tried again from the main
	 * topic.
	 * @param record a record of this topic
	 * @return whether it must not run
	 */
	boolean isTrace(ConsumerRecord<?, ?> record);

	/**
	 * Return when a record may be tried.
	 * @param record a record of this topic
	 * @return the wall-clock time in milliseconds, or 0 for at once
	 */
	long dueTime(ConsumerRecord<?, ?> record);

	/**
	 * Return when a record's previous attempt failed.
	 * @param dueTime the record's due time
	 * @return the time in milliseconds, or {@link Long#MAX_VALUE} on a first attempt
	 */
	long previousFailure(long dueTime);

	/**
	 * Return whether a record that fails here is dead-lettered.
	 * @return whether this is the last attempt
	 */
	boolean isLastAttempt();

	/**
	 * Return the operation's outage, which all of its consumers share.
	 * @return the outage
	 */
	Outage outage();

}
