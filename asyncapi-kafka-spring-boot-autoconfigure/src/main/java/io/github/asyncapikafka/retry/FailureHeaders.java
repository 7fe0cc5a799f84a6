package io.github.asyncapikafka.retry;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.retrytopic.RetryTopicHeaders;
import org.springframework.kafka.support.KafkaHeaders;

/**
 * The headers that a forwarded record gains, with the names and encodings of Spring
 * Kafka's retry topics. They are stored data, so every release must read them. A header
 * that is missing or malformed reads as {@code null}.
 *
 * @param topic the main topic that the record first failed on
 * @param partition its partition there
 * @param offset its offset there
 * @param groupId the group that it failed in
 * @param attempts how often the listener has failed on it
 * @param exception the class of the root cause
 * @param message the exception's message
 * @param stackTrace the root cause and its frames
 */
public record FailureHeaders(@Nullable String topic, @Nullable Integer partition, @Nullable Long offset,
		@Nullable String groupId, @Nullable Integer attempts, @Nullable String exception, @Nullable String message,
		@Nullable String stackTrace) {

	private static final Set<String> ORIGIN = Set.of(KafkaHeaders.ORIGINAL_TOPIC, KafkaHeaders.ORIGINAL_PARTITION,
			KafkaHeaders.ORIGINAL_OFFSET, KafkaHeaders.ORIGINAL_TIMESTAMP, KafkaHeaders.ORIGINAL_TIMESTAMP_TYPE,
			KafkaHeaders.ORIGINAL_CONSUMER_GROUP, RetryTopicHeaders.DEFAULT_HEADER_ORIGINAL_TIMESTAMP);

	private static final Set<String> ATTEMPT = Set.of(KafkaHeaders.EXCEPTION_FQCN, KafkaHeaders.EXCEPTION_CAUSE_FQCN,
			KafkaHeaders.EXCEPTION_MESSAGE, KafkaHeaders.EXCEPTION_STACKTRACE,
			RetryTopicHeaders.DEFAULT_HEADER_ATTEMPTS, RetryTopicHeaders.DEFAULT_HEADER_BACKOFF_TIMESTAMP);

	/**
	 * Decode the failure of a record in a retry topic or DLQ.
	 * @param headers the record's headers
	 * @return the failure
	 */
	public static FailureHeaders read(Headers headers) {
		Long partition = number(headers, KafkaHeaders.ORIGINAL_PARTITION);
		Long nextAttempt = number(headers, RetryTopicHeaders.DEFAULT_HEADER_ATTEMPTS);
		return new FailureHeaders(readTopic(headers), (partition != null) ? partition.intValue() : null,
				number(headers, KafkaHeaders.ORIGINAL_OFFSET), readGroupId(headers),
				(nextAttempt != null) ? nextAttempt.intValue() - 1 : null,
				text(headers, KafkaHeaders.EXCEPTION_CAUSE_FQCN), text(headers, KafkaHeaders.EXCEPTION_MESSAGE),
				text(headers, KafkaHeaders.EXCEPTION_STACKTRACE));
	}

	/**
	 * Decode only the main topic that a record first failed on.
	 * @param headers the record's headers
	 * @return the topic
	 */
	public static @Nullable String readTopic(Headers headers) {
		return text(headers, KafkaHeaders.ORIGINAL_TOPIC);
	}

	/**
	 * Decode only the group that a record failed in.
	 * @param headers the record's headers
	 * @return the group
	 */
	public static @Nullable String readGroupId(Headers headers) {
		return text(headers, KafkaHeaders.ORIGINAL_CONSUMER_GROUP);
	}

	/**
	 * Return whether a header is one that forwarding adds.
	 * @param name the header's name
	 * @return {@code false} for the application's own headers
	 */
	public static boolean isFailureHeader(String name) {
		return ORIGIN.contains(name) || ATTEMPT.contains(name);
	}

	static @Nullable Long dueTime(Headers headers) {
		return number(headers, RetryTopicHeaders.DEFAULT_HEADER_BACKOFF_TIMESTAMP);
	}

	/**
	 * Return the headers of a record's next copy: its own, and one of each failure
	 * header.
	 */
	static List<Header> write(ConsumerRecord<?, ?> record, Hop hop, Failure failure, long dueTime) {
		// On a main topic these headers describe some other failure
		boolean keepOrigin = !record.topic().equals(hop.operation().topic())
				&& record.headers().lastHeader(KafkaHeaders.ORIGINAL_TOPIC) != null;
		List<Header> headers = new ArrayList<>(16);
		for (Header header : record.headers()) {
			if (!ATTEMPT.contains(header.key()) && (keepOrigin || !ORIGIN.contains(header.key()))) {
				headers.add(header);
			}
		}
		if (!keepOrigin) {
			headers.add(header(KafkaHeaders.ORIGINAL_TOPIC, hop.operation().topic()));
			headers.add(header(KafkaHeaders.ORIGINAL_PARTITION, record.partition()));
			headers.add(header(KafkaHeaders.ORIGINAL_OFFSET, record.offset()));
			headers.add(header(KafkaHeaders.ORIGINAL_TIMESTAMP, record.timestamp()));
			headers.add(header(KafkaHeaders.ORIGINAL_TIMESTAMP_TYPE, record.timestampType().toString()));
			headers.add(header(KafkaHeaders.ORIGINAL_CONSUMER_GROUP, hop.groupId()));
			headers.add(time(RetryTopicHeaders.DEFAULT_HEADER_ORIGINAL_TIMESTAMP, record.timestamp()));
		}
		headers.add(header(KafkaHeaders.EXCEPTION_FQCN, failure.thrown().getClass().getName()));
		headers.add(header(KafkaHeaders.EXCEPTION_CAUSE_FQCN, failure.root().getClass().getName()));
		headers.add(header(KafkaHeaders.EXCEPTION_MESSAGE, failure.message()));
		headers.add(header(KafkaHeaders.EXCEPTION_STACKTRACE, failure.shortTrace()));
		headers.add(header(RetryTopicHeaders.DEFAULT_HEADER_ATTEMPTS, hop.attempt() + 1));
		headers.add(time(RetryTopicHeaders.DEFAULT_HEADER_BACKOFF_TIMESTAMP, dueTime));
		return headers;
	}

	private static Header header(String name, String value) {
		return new RecordHeader(name, value.getBytes(StandardCharsets.UTF_8));
	}

	private static Header header(String name, int value) {
		return new RecordHeader(name, ByteBuffer.allocate(Integer.BYTES).putInt(value).array());
	}

	private static Header header(String name, long value) {
		return new RecordHeader(name, ByteBuffer.allocate(Long.BYTES).putLong(value).array());
	}

	private static Header time(String name, long millis) {
		return new RecordHeader(name, BigInteger.valueOf(millis).toByteArray());
	}

	private static @Nullable String text(Headers headers, String name) {
		byte[] value = value(headers, name);
		return (value != null) ? new String(value, StandardCharsets.UTF_8) : null;
	}

	private static @Nullable Long number(Headers headers, String name) {
		byte[] value = value(headers, name);
		return (value != null && value.length > 0 && value.length <= Long.BYTES) ? new BigInteger(value).longValue()
				: null;
	}

	private static byte @Nullable [] value(Headers headers, String name) {
		Header header = headers.lastHeader(name);
		return (header != null) ? header.value() : null;
	}

}
