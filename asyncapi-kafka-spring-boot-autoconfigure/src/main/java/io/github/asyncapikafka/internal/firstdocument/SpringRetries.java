package io.github.asyncapikafka.internal.firstdocument;

import java.util.List;

import org.jspecify.annotations.Nullable;

/**
 * What Spring Kafka's retry topics do with the failed records of one topic.
 *
 * @param retries the retry topics, in their order
 * @param dlt the dead-letter topic, if there is one
 * @param attempts how often a record is tried
 * @param jitter the share by which a delay varies
 * @param timeout the milliseconds after which a record is given up, or a negative number
 * @param created how Spring Kafka creates the topics, or {@code null} when it does not
 * @param properties the starter's settings that do the same, without their prefix
 * @param comments a sentence for each thing that has no equivalent
 */
record SpringRetries(List<RetryTopic> retries, @Nullable String dlt, int attempts, double jitter, long timeout,
		@Nullable TopicSize created, List<String> properties, List<String> comments) {

	List<String> topics() {
		return this.retries.stream().map(RetryTopic::name).toList();
	}

	/**
	 * One retry topic.
	 *
	 * @param name its name
	 * @param delay its delay in milliseconds
	 * @param group the group that reads it, or {@code null} for the main topic's
	 */
	record RetryTopic(String name, long delay, @Nullable String group) {
	}

}
