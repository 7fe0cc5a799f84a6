package io.github.asyncapikafka.internal.settle;

import io.github.asyncapikafka.retry.Verdict;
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
	 * Return whether instances with {@code @RetryableTopic} may be members of the groups
	 * that read the main topic and the retry topics.
	 * @return whether they may
	 */
	boolean sharesGroups();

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
	 * Return the attempt that a record of this topic is, which need not be the topic's
	 * usual one.
	 * @param record the record
	 * @return the attempt
	 */
	Attempt of(ConsumerRecord<?, ?> record);

	/**
	 * Return when a record that has just failed spent its first attempt.
	 * @param record a record of this topic
	 * @param failedAt the wall-clock time of this failure
	 * @return the wall-clock time, or 0 if the operation has no use for it
	 */
	long firstFailure(ConsumerRecord<?, ?> record, long failedAt);

	/**
	 * Return whether a record has waited for a dependency for as long as it may, in an
	 * earlier attempt.
	 * @param record a record of this topic
	 * @return whether it has
	 */
	boolean hasWaitedOut(ConsumerRecord<?, ?> record);

	/**
	 * Return how long after a failure of this attempt the next is due.
	 * @param verdict what the failure means
	 * @param elapsed the milliseconds since the record spent its first attempt
	 * @return the milliseconds, or -1 if the record goes to the DLQ
	 */
	long nextDelay(Verdict verdict, long elapsed);

	/**
	 * Return the operation's outage, which all of its consumers share.
	 * @return the outage
	 */
	Outage outage();

	/**
	 * Return the operation's rate limit, which all of its consumers share.
	 * @return the limit
	 */
	RateLimit rateLimit();

}
