package io.github.asyncapikafka.retry;

import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.Set;

import io.github.asyncapikafka.internal.wire.HeaderValues;
import io.github.asyncapikafka.internal.wire.RecovererHeaders;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.listener.ListenerExecutionFailedException;
import org.springframework.kafka.retrytopic.RetryTopicHeaders;
import org.springframework.kafka.support.KafkaHeaders;

/**
 * The headers that a forwarded record gains, with the names and encodings of Spring
 * Kafka's retry topics. They are stored data, so every release must read them. A header
 * that is missing or malformed reads as {@code null}. The {@code kafka_dlt-*} headers of
 * {@code DeadLetterPublishingRecoverer} are read too.
 *
 * @param topic the main topic that the record first failed on
 * @param partition its partition there
 * @param offset its offset there
 * @param groupId the group that it failed in
 * @param attempts how often the listener has failed on it
 * @param exception the class of the root cause
 * @param message the exception's message
 * @param stackTrace the root cause and its frames
 * @since 0.1.0
 */
public record FailureHeaders(@Nullable String topic, @Nullable Integer partition, @Nullable Long offset,
		@Nullable String groupId, @Nullable Integer attempts, @Nullable String exception, @Nullable String message,
		@Nullable String stackTrace) {

	/**
	 * The header with the class of the listener's own exception, where that is not the
	 * root cause.
	 */
	public static final String LISTENER_EXCEPTION = "kafka_exception-listener-fqcn";

	/**
	 * Marks a copy in a retry topic that only shows a failure: its record keeps its key's
	 * order, and is tried again from the main topic.
	 */
	public static final String TRACE = "asyncapi_ordered";

	/**
	 * The id of the main topic in which the record of such a copy waits. It is empty on a
	 * cluster without topic ids.
	 * @since 0.3.0
	 */
	public static final String TOPIC_ID = "asyncapi_topic_id";

	/**
	 * The milliseconds until a copy is due, where they are not its retry topic's.
	 * @since 0.3.0
	 */
	public static final String DELAY = "asyncapi_delay";

	/**
	 * When a record spent its first attempt, if its operation has a
	 * {@code retry-timeout}.
	 * @since 0.3.0
	 */
	public static final String FIRST_FAILURE = "asyncapi_first_failure";

	/**
	 * Marks a record that has waited for a dependency for all of {@code outage.max-hold},
	 * and so does not wait again.
	 * @since 0.3.0
	 */
	public static final String WAITED_OUT = "asyncapi_waited_out";

	private static final Set<String> ORIGIN = Set.of(KafkaHeaders.ORIGINAL_TOPIC, KafkaHeaders.ORIGINAL_PARTITION,
			KafkaHeaders.ORIGINAL_OFFSET, KafkaHeaders.ORIGINAL_TIMESTAMP, KafkaHeaders.ORIGINAL_TIMESTAMP_TYPE,
			KafkaHeaders.ORIGINAL_CONSUMER_GROUP, RetryTopicHeaders.DEFAULT_HEADER_ORIGINAL_TIMESTAMP);

	private static final Set<String> ATTEMPT = Set.of(LISTENER_EXCEPTION, TRACE, TOPIC_ID, DELAY, FIRST_FAILURE,
			WAITED_OUT, KafkaHeaders.EXCEPTION_FQCN, KafkaHeaders.EXCEPTION_CAUSE_FQCN, KafkaHeaders.EXCEPTION_MESSAGE,
			KafkaHeaders.EXCEPTION_STACKTRACE, RetryTopicHeaders.DEFAULT_HEADER_ATTEMPTS,
			RetryTopicHeaders.DEFAULT_HEADER_BACKOFF_TIMESTAMP);

	/**
	 * Decode the failure of a record in a retry topic or DLQ.
	 * @param stored the record's headers
	 * @return the failure
	 */
	public static FailureHeaders read(Headers stored) {
		Headers headers = RecovererHeaders.translate(stored);
		Long partition = HeaderValues.number(headers, KafkaHeaders.ORIGINAL_PARTITION);
		Long nextAttempt = HeaderValues.number(headers, RetryTopicHeaders.DEFAULT_HEADER_ATTEMPTS);
		return new FailureHeaders(readTopic(headers), (partition != null) ? partition.intValue() : null,
				HeaderValues.number(headers, KafkaHeaders.ORIGINAL_OFFSET), readGroupId(headers),
				(nextAttempt != null) ? nextAttempt.intValue() - 1 : null,
				HeaderValues.text(headers, KafkaHeaders.EXCEPTION_CAUSE_FQCN),
				HeaderValues.text(headers, KafkaHeaders.EXCEPTION_MESSAGE),
				HeaderValues.text(headers, KafkaHeaders.EXCEPTION_STACKTRACE));
	}

	/**
	 * Decode only the main topic that a record first failed on.
	 * @param headers the record's headers
	 * @return the topic
	 */
	public static @Nullable String readTopic(Headers headers) {
		return HeaderValues.text(RecovererHeaders.translate(headers), KafkaHeaders.ORIGINAL_TOPIC);
	}

	/**
	 * Decode only the group that a record failed in.
	 * @param headers the record's headers
	 * @return the group
	 */
	public static @Nullable String readGroupId(Headers headers) {
		return HeaderValues.text(headers, KafkaHeaders.ORIGINAL_CONSUMER_GROUP);
	}

	/**
	 * Decode the class of the exception that the listener itself threw.
	 * @param stored the record's headers
	 * @return the class name
	 */
	public static @Nullable String readListenerException(Headers stored) {
		Headers headers = RecovererHeaders.translate(stored);
		Header header = headers.lastHeader(KafkaHeaders.EXCEPTION_STACKTRACE);
		byte[] trace = (header != null) ? header.value() : null;
		int end = 0;
		while (trace != null && end < trace.length && trace[end] != ':' && trace[end] != '\n') {
			end++;
		}
		String first = (trace != null) ? new String(trace, 0, end, StandardCharsets.UTF_8) : null;
		// Spring Kafka's traces begin with its wrapper, and it leaves the header of an
		// earlier attempt in place. Format 1 has the name only in the trace.
		String name = ListenerExecutionFailedException.class.getName().equals(first) ? null
				: Optional.ofNullable(HeaderValues.text(headers, LISTENER_EXCEPTION)).orElse(first);
		return (name != null) ? name : HeaderValues.text(headers, KafkaHeaders.EXCEPTION_CAUSE_FQCN);
	}

	/**
	 * Return whether the starter has written a record, rather than Spring Kafka's retry
	 * topics or somebody else.
	 * @param headers the record's headers
	 * @return whether it has a group, and a trace without Spring Kafka's wrapper
	 */
	public static boolean areTheStarters(Headers headers) {
		String trace = HeaderValues.text(headers, KafkaHeaders.EXCEPTION_STACKTRACE);
		return readGroupId(headers) != null && trace != null
				&& !trace.startsWith(ListenerExecutionFailedException.class.getName());
	}

	/**
	 * Return whether a header is one that forwarding adds.
	 * @param name the header's name
	 * @return {@code false} for the application's own headers
	 */
	public static boolean isFailureHeader(String name) {
		return isOriginHeader(name) || ATTEMPT.contains(name);
	}

	/**
	 * Return whether a header says where a record comes from, and so passes unchanged
	 * through the retry topics.
	 * @param name the header's name
	 * @return {@code false} for all others
	 */
	public static boolean isOriginHeader(String name) {
		return ORIGIN.contains(name) || ReplayHeaders.NAMES.contains(name);
	}

}
