package io.github.asyncapikafka.internal.call;

import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

import io.github.asyncapikafka.internal.consumer.PollLoop;
import io.github.asyncapikafka.internal.consumer.RecordDecoder;
import io.github.asyncapikafka.internal.forward.Failure;
import io.github.asyncapikafka.internal.forward.Forward;
import io.github.asyncapikafka.internal.forward.ForwardingObserver;
import io.github.asyncapikafka.internal.forward.OperationAttempt;
import io.github.asyncapikafka.internal.wire.WireRecords;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.record.TimestampType;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.listener.AcknowledgingConsumerAwareMessageListener;
import org.springframework.kafka.retrytopic.RetryTopicHeaders;
import org.springframework.kafka.support.serializer.DeserializationException;

/**
 * Calls a listener's {@code @DltHandler} for each record that the DLQ has taken, on the
 * thread of the consumer that it came from. The record is settled only afterwards.
 */
final class DeadLetterHandling {

	private static final Log logger = LogFactory.getLog(DeadLetterHandling.class);

	private static final long LOG_INTERVAL_MILLIS = 10_000;

	private final Queue<Letter> letters = new ConcurrentLinkedQueue<>();

	private final @Nullable AcknowledgingConsumerAwareMessageListener<Object, Object> handler;

	private final PollLoop loop;

	private final RecordDecoder decoder;

	private final ForwardingObserver observer;

	private long logged;

	DeadLetterHandling(@Nullable AcknowledgingConsumerAwareMessageListener<Object, Object> handler, PollLoop loop,
			RecordDecoder decoder, ForwardingObserver observer) {
		this.handler = handler;
		this.loop = loop;
		this.decoder = decoder;
		this.observer = observer;
	}

	/**
	 * Take a copy that the broker has acknowledged, on any thread.
	 */
	void acknowledged(Forward forward, @Nullable RecordMetadata metadata) {
		if (this.handler != null && forward.deadLetter() && metadata != null) {
			this.letters.add(new Letter(forward, metadata));
		}
		else {
			this.loop.settlement().forwarded(forward.delivery());
		}
		this.loop.signal();
	}

	boolean isPending() {
		return !this.letters.isEmpty();
	}

	/**
	 * Call the handler for the letters that wait, at least once and until a deadline.
	 */
	void callUntil(long deadline, Consumer<?, ?> consumer, CommitBoundary boundary) {
		for (Letter next = this.letters.poll(); next != null; next = (this.loop.now() <= deadline) ? this.letters.poll()
				: null) {
			Letter letter = next;
			letter.forward().scope().accept(() -> call(letter, consumer, boundary));
			Thread.interrupted();
			this.loop.settlement().forwarded(letter.forward().delivery());
		}
	}

	private void call(Letter letter, Consumer<?, ?> consumer, CommitBoundary boundary) {
		try {
			boundary.run(() -> Objects.requireNonNull(this.handler).onMessage(decode(letter), () -> {
			}, consumer));
		}
		catch (Exception | Error ex) {
			Failure.rethrowIfFatal(ex);
			failed(letter, ex);
		}
	}

	private ConsumerRecord<Object, Object> decode(Letter letter) {
		ProducerRecord<byte[], byte[]> copy = letter.forward().copy();
		RecordMetadata place = letter.metadata();
		ConsumerRecord<ByteBuffer, ByteBuffer> wire = new ConsumerRecord<>(place.topic(), place.partition(),
				place.offset(), place.timestamp(), TimestampType.CREATE_TIME, place.serializedKeySize(),
				place.serializedValueSize(), wrap(copy.key()), wrap(copy.value()), copy.headers(), Optional.empty());
		ConsumerRecord<Object, Object> decoded = this.decoder.decode(wire,
				OperationAttempt.of(letter.forward().delivery()));
		if (decoded.value() instanceof DeserializationException failure) {
			throw failure;
		}
		Headers headers = decoded.headers().remove(RetryTopicHeaders.DEFAULT_HEADER_ATTEMPTS);
		copy.headers().headers(RetryTopicHeaders.DEFAULT_HEADER_ATTEMPTS).forEach(headers::add);
		return WireRecords.with(wire, decoded.key(), decoded.value(), headers);
	}

	private static @Nullable ByteBuffer wrap(byte @Nullable [] bytes) {
		return (bytes != null) ? ByteBuffer.wrap(bytes) : null;
	}

	private void failed(Letter letter, Throwable cause) {
		this.observer.deadLetterHandlerFailed(letter.forward().operation());
		long now = this.loop.now();
		if (now - this.logged >= LOG_INTERVAL_MILLIS) {
			this.logged = now;
			logger.error(
					"The @DltHandler of operation '%s' failed on %s, which stays a pending dead letter (%s). For 10 s further failures are only counted."
						.formatted(letter.forward().operation().id(), letter.metadata(), Failure.of(cause).summary()));
		}
	}

	private record Letter(Forward forward, RecordMetadata metadata) {
	}

}
