package io.github.asyncapikafka.internal.consumer;

import java.util.Iterator;
import java.util.Optional;

import io.github.asyncapikafka.internal.forward.OperationAttempt;
import io.github.asyncapikafka.internal.wire.HeaderValues;
import io.github.asyncapikafka.internal.wire.RecovererHeaders;
import io.github.asyncapikafka.internal.wire.WireRecords;
import io.github.asyncapikafka.retry.FailureHeaders;
import io.github.asyncapikafka.retry.UnknownOutcomeException;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.retrytopic.RetryTopicHeaders;
import org.springframework.kafka.support.KafkaHeaders;

/**
 * Shows every attempt as the one record of the main topic that it is.
 */
final class MainRecords {

	private static final String ATTEMPTS = RetryTopicHeaders.DEFAULT_HEADER_ATTEMPTS;

	private MainRecords() {
	}

	/**
	 * Copy a record's headers, with the number of this attempt in place of any other.
	 */
	static Headers headers(ConsumerRecord<?, ?> wire, OperationAttempt attempt) {
		Headers headers = new RecordHeaders();
		for (Header header : wire.headers()) {
			if (!header.key().equals(ATTEMPTS) && !header.key().equals(KafkaHeaders.DELIVERY_ATTEMPT)) {
				byte[] value = header.value();
				headers.add(header.key(), (value != null) ? value.clone() : null);
			}
		}
		if (attempt.number() > 1 || !isOriginal(wire, attempt)) {
			headers.add(HeaderValues.of(ATTEMPTS, attempt.number()));
		}
		return headers.add(HeaderValues.of(KafkaHeaders.DELIVERY_ATTEMPT, attempt.number()));
	}

	static ConsumerRecord<Object, Object> of(ConsumerRecord<?, ?> wire, OperationAttempt attempt, @Nullable Object key,
			@Nullable Object value, Headers headers) {
		if (isOriginal(wire, attempt)) {
			return WireRecords.with(wire, key, value, headers);
		}
		Headers stored = RecovererHeaders.translate(wire.headers());
		String type = HeaderValues.text(stored, KafkaHeaders.ORIGINAL_TIMESTAMP_TYPE);
		return new ConsumerRecord<>(attempt.operation().topic(),
				(int) number(stored, KafkaHeaders.ORIGINAL_PARTITION, wire.partition()),
				number(stored, KafkaHeaders.ORIGINAL_OFFSET, wire.offset()),
				number(stored, KafkaHeaders.ORIGINAL_TIMESTAMP, wire.timestamp()),
				TimestampType.LOG_APPEND_TIME.name.equals(type) ? TimestampType.LOG_APPEND_TIME
						: TimestampType.CREATE_TIME,
				wire.serializedKeySize(), wire.serializedValueSize(), key, value, headers, Optional.empty());
	}

	static ConsumerRecord<Object, Object> ofUnknownOutcome(ConsumerRecord<?, ?> wire, OperationAttempt attempt) {
		return of(wire, attempt, null, new UnknownOutcomeException(FailureHeaders.read(wire.headers())),
				headers(wire, attempt));
	}

	private static boolean isOriginal(ConsumerRecord<?, ?> wire, OperationAttempt attempt) {
		return wire.topic().equals(attempt.operation().topic());
	}

	/**
	 * Spring Kafka's own retry topics append these on each attempt, so the first counts.
	 */
	private static long number(Headers headers, String name, long otherwise) {
		Iterator<Header> found = headers.headers(name).iterator();
		Long number = found.hasNext() ? HeaderValues.number(found.next()) : null;
		return (number != null) ? number : otherwise;
	}

}
