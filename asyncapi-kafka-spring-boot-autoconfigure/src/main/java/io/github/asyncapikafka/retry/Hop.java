package io.github.asyncapikafka.retry;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

import io.github.asyncapikafka.topology.Operation;
import org.apache.kafka.clients.consumer.ConsumerRecord;

import org.springframework.kafka.retrytopic.DestinationTopic;
import org.springframework.kafka.retrytopic.RetryTopicConfiguration;

/**
 * One attempt of an operation's chain.
 *
 * @param operation the operation
 * @param groupId the group that reads its main topic
 * @param attempt the attempt's number, from 1
 * @param destinations the main topic, the retry topics and the DLQ
 */
record Hop(Operation operation, String groupId, int attempt, List<DestinationTopic> destinations) {

	private static final long CLOCK_SKEW_MILLIS = 60_000;

	static Hop first(Operation operation, String groupId, RetryTopicConfiguration configuration) {
		List<String> names = new ArrayList<>(Objects.requireNonNull(operation.chain()).topics());
		names.add(0, operation.topic());
		List<DestinationTopic.Properties> properties = configuration.getDestinationTopicProperties();
		return new Hop(operation, groupId, 1,
				IntStream.range(0, names.size())
					.mapToObj((i) -> new DestinationTopic(names.get(i), properties.get(i)))
					.toList());
	}

	List<Hop> retries() {
		return IntStream.range(2, this.destinations.size())
			.mapToObj((attempt) -> new Hop(this.operation, this.groupId, attempt, this.destinations))
			.toList();
	}

	String topic() {
		return Objects.requireNonNull(destination().getDestinationName());
	}

	/**
	 * Choose the next topic. Only the topic that a record came from counts, never its
	 * attempts header, which anybody may have copied onto it.
	 */
	DestinationTopic next(Failure failure) {
		for (Throwable cause : failure.causes()) {
			if (!destination().shouldRetryOn(this.attempt, cause)) {
				return this.destinations.get(this.destinations.size() - 1);
			}
		}
		return this.destinations.get(this.attempt);
	}

	/**
	 * Return when a record of this retry topic is due. A header that is missing, or that
	 * was written for a much longer delay, must not hold up the records behind it.
	 */
	long dueTime(ConsumerRecord<?, ?> record) {
		long byDelay = record.timestamp() + destination().getDestinationDelay();
		Long byHeader = FailureHeaders.dueTime(record.headers());
		return (byHeader != null && byHeader <= byDelay + CLOCK_SKEW_MILLIS) ? byHeader : byDelay;
	}

	private DestinationTopic destination() {
		return this.destinations.get(this.attempt - 1);
	}

}
