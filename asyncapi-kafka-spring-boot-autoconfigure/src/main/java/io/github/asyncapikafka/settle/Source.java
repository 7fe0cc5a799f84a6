package io.github.asyncapikafka.settle;

import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * What the records of one topic are to their operation: first attempts, or one of its
 * retries.
 */
public interface Source {

	/**
	 * Return when a record may be tried.
	 * @param record a record of this topic
	 * @return the time in milliseconds, or 0 for at once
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
