package io.github.asyncapikafka.internal.forward;

import java.util.concurrent.CompletionStage;

import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

import org.springframework.core.NestedExceptionUtils;

/**
 * Asks the cluster about a topic in a way that cannot create it.
 */
@FunctionalInterface
public interface TopicLookup {

	/**
	 * Look a topic up, without blocking.
	 * @param topic the topic's name
	 * @return a stage that fails with the admin client's exception
	 */
	CompletionStage<TopicDescription> describe(String topic);

	/**
	 * Return whether a failed lookup leaves it open that a send would create the topic.
	 * Any other answer says nothing about the topic, and the producer may do better.
	 * @param failure why the lookup has failed
	 * @return whether nothing may be sent
	 */
	static boolean forbidsSending(Throwable failure) {
		Throwable cause = NestedExceptionUtils.getMostSpecificCause(failure);
		return cause instanceof UnknownTopicOrPartitionException
				|| cause instanceof org.apache.kafka.common.errors.TimeoutException;
	}

}
