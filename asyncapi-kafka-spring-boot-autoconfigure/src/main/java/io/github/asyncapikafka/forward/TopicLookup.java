package io.github.asyncapikafka.forward;

import java.util.concurrent.CompletionStage;

import org.apache.kafka.clients.admin.TopicDescription;

/**
 * Asks the cluster about a topic in a way that cannot create it.
 */
@FunctionalInterface
public interface TopicLookup {

	/**
	 * Look a topic up, without blocking.
	 * @param topic the topic's name * @return a stage that fails with the admin client's
	 * exception
	 */
	CompletionStage<TopicDescription> describe(String topic);

}
