package io.github.asyncapikafka.internal.forward;

import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

import io.github.asyncapikafka.internal.settle.Delivery;
import io.github.asyncapikafka.internal.settle.State;
import io.github.asyncapikafka.internal.timing.Ticker;
import io.github.asyncapikafka.internal.wire.HeaderValues;
import io.github.asyncapikafka.internal.wire.RecovererHeaders;
import io.github.asyncapikafka.internal.wire.WireRecords;
import io.github.asyncapikafka.retry.FailureHeaders;
import io.github.asyncapikafka.retry.ReplayHeaders;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;

import org.springframework.kafka.retrytopic.RetryTopicHeaders;
import org.springframework.kafka.support.KafkaHeaders;

/**
 * Makes the next copy of a failed record: its own bytes and headers, and one of each
 * failure header.
 */
final class Copies {

	private Copies() {
	}

	static ProducerRecord<byte[], byte[]> of(Delivery delivery, Failure failure, String topic) {
		ConsumerRecord<ByteBuffer, ByteBuffer> record = delivery.wire();
		OperationAttempt attempt = OperationAttempt.of(delivery);
		// On a main topic these headers describe some other failure
		boolean main = attempt.isMain(record.topic());
		Headers own = main ? record.headers() : RecovererHeaders.translate(record.headers());
		boolean keepOrigin = !main && own.lastHeader(KafkaHeaders.ORIGINAL_TOPIC) != null;
		List<Header> headers = new ArrayList<>(16);
		for (Header header : own) {
			if (!FailureHeaders.isFailureHeader(header.key())
					|| (keepOrigin && FailureHeaders.isOriginHeader(header.key()))) {
				headers.add(header);
			}
		}
		if (!keepOrigin) {
			headers.add(HeaderValues.of(KafkaHeaders.ORIGINAL_TOPIC, attempt.operation().topic()));
			headers.add(HeaderValues.of(KafkaHeaders.ORIGINAL_PARTITION, record.partition()));
			headers.add(HeaderValues.of(KafkaHeaders.ORIGINAL_OFFSET, record.offset()));
			headers.add(HeaderValues.of(KafkaHeaders.ORIGINAL_TIMESTAMP, record.timestamp()));
			headers.add(HeaderValues.of(KafkaHeaders.ORIGINAL_TIMESTAMP_TYPE, record.timestampType().toString()));
			headers.add(HeaderValues.of(KafkaHeaders.ORIGINAL_CONSUMER_GROUP, attempt.groupId()));
			headers.add(HeaderValues.ofTime(RetryTopicHeaders.DEFAULT_HEADER_ORIGINAL_TIMESTAMP, record.timestamp()));
			headers.add(ReplayHeaders.firstFailedAt(Instant.ofEpochMilli(delivery.troubledSince())));
		}
		if (record.topic().equals(Objects.requireNonNull(attempt.operation().chain()).dlq())) {
			headers.removeIf((header) -> ReplayHeaders.NAMES.contains(header.key()));
			headers.addAll(ReplayHeaders.afterReplayOf(record));
		}
		headers.add(HeaderValues.of(KafkaHeaders.EXCEPTION_FQCN, failure.thrown().getClass().getName()));
		headers.add(HeaderValues.of(KafkaHeaders.EXCEPTION_CAUSE_FQCN, failure.root().getClass().getName()));
		if (failure.own().getClass() != failure.root().getClass()) {
			headers.add(HeaderValues.of(FailureHeaders.LISTENER_EXCEPTION, failure.own().getClass().getName()));
		}
		headers.add(HeaderValues.of(KafkaHeaders.EXCEPTION_MESSAGE, failure.message()));
		headers.add(HeaderValues.of(KafkaHeaders.EXCEPTION_STACKTRACE, failure.shortTrace()));
		headers.add(HeaderValues.of(RetryTopicHeaders.DEFAULT_HEADER_ATTEMPTS, delivery.nextAttempt()));
		// It is rounded up, so that a retry is never early
		headers.add(HeaderValues.ofTime(RetryTopicHeaders.DEFAULT_HEADER_BACKOFF_TIMESTAMP,
				delivery.failedAt() + Ticker.SYSTEM.wallOffset() + 1 + Math.max(0, delivery.delay())));
		if (delivery.delay() >= 0 && delivery.delay() != attempt.forAttempt(attempt.number() + 1).delay()) {
			headers.add(HeaderValues.of(FailureHeaders.DELAY, delivery.delay()));
		}
		if (delivery.firstFailure() > 0) {
			headers.add(HeaderValues.of(FailureHeaders.FIRST_FAILURE, delivery.firstFailure()));
		}
		if (delivery.hasWaitedOut()) {
			headers.add(HeaderValues.of(FailureHeaders.WAITED_OUT, "true"));
		}
		if (delivery.state() == State.PARKING) {
			headers.add(HeaderValues.of(FailureHeaders.TRACE, "key"));
			headers.add(HeaderValues.of(FailureHeaders.TOPIC_ID, delivery.topicId()));
		}
		return new ProducerRecord<>(topic, null, WireRecords.copy(record.key()), WireRecords.copy(record.value()),
				headers);
	}

	/**
	 * Make the dead letter of a record from the copy that shows its last failure.
	 */
	static ProducerRecord<byte[], byte[]> ofTrace(ConsumerRecord<ByteBuffer, ByteBuffer> trace, String dlq) {
		return new ProducerRecord<>(dlq, null, WireRecords.copy(trace.key()), WireRecords.copy(trace.value()),
				new RecordHeaders(trace.headers().toArray()).remove(FailureHeaders.TRACE)
					.remove(FailureHeaders.TOPIC_ID));
	}

	/**
	 * Return whether a record goes to the DLQ as the copy that its last failure has made.
	 */
	static boolean showsItsFailure(Delivery delivery) {
		return delivery.isSalvaged() || (delivery.isGivenUp() && !delivery.attempt().isMain(delivery.wire().topic())
				&& FailureHeaders.areTheStarters(delivery.wire().headers()));
	}

}
