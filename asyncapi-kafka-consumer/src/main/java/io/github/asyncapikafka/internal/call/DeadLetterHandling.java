package io.github.asyncapikafka.internal.call;

import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

import io.github.asyncapikafka.internal.consumer.PollLoop;
import io.github.asyncapikafka.internal.consumer.RecordDecoder;
import io.github.asyncapikafka.internal.forward.Forward;
import io.github.asyncapikafka.internal.forward.ForwardingObserver;
import io.github.asyncapikafka.internal.forward.OperationAttempt;
import io.github.asyncapikafka.internal.topology.DltGroup;
import io.github.asyncapikafka.internal.wire.HeaderValues;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.record.TimestampType;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.listener.AcknowledgingConsumerAwareMessageListener;

/**
 * Calls a listener's {@code @DltHandler} for each record that the DLQ has taken, on the
 * thread of the consumer that it came from. The record is settled only afterwards. Where
 * the operation has a {@link DltGroup}, the call is left to that group.
 */
final class DeadLetterHandling {

	private final Queue<Letter> letters = new ConcurrentLinkedQueue<>();

	private final @Nullable DeadLetterHandler handler;

	private final PollLoop loop;

	DeadLetterHandling(ListenerSettings settings, PollLoop loop, RecordDecoder decoder, ForwardingObserver observer) {
		AcknowledgingConsumerAwareMessageListener<Object, Object> method = settings.deadLetterHandler();
		this.handler = (method != null) ? new DeadLetterHandler(method, settings.properties(), decoder, observer)
				: null;
		this.loop = loop;
	}

	/**
	 * Note in a copy that has yet to be sent whether its call is left to a group.
	 */
	void mark(Forward forward) {
		// A replayed letter has its earlier mark
		Headers headers = forward.copy().headers().remove(DeadLetterHandler.LEFT_TO_GROUP);
		String group = isForHandler(forward) ? dltGroup(forward) : null;
		if (group != null) {
			headers.add(HeaderValues.of(DeadLetterHandler.LEFT_TO_GROUP, group));
		}
	}

	/**
	 * Take a copy that the broker has acknowledged, on any thread.
	 */
	void acknowledged(Forward forward, @Nullable RecordMetadata metadata) {
		if (isForHandler(forward) && dltGroup(forward) == null && metadata != null) {
			this.letters.add(new Letter(forward, metadata));
		}
		else {
			this.loop.settlement().forwarded(forward.delivery());
		}
		this.loop.signal();
	}

	private boolean isForHandler(Forward forward) {
		return this.handler != null && forward.deadLetter();
	}

	private static @Nullable String dltGroup(Forward forward) {
		return DltGroup.of(forward.operation(), OperationAttempt.of(forward.delivery()).groupId());
	}

	boolean isPending() {
		return !this.letters.isEmpty();
	}

	/**
	 * Call the handler for the letters that wait, at least once and until a deadline.
	 */
	void callUntil(long deadline, Consumer<?, ?> consumer) {
		for (Letter next = this.letters.poll(); next != null; next = (this.loop.now() <= deadline) ? this.letters.poll()
				: null) {
			Forward forward = next.forward();
			ConsumerRecord<ByteBuffer, ByteBuffer> stored = next.asStored();
			forward.scope()
				.accept(() -> Objects.requireNonNull(this.handler)
					.call(stored, OperationAttempt.of(forward.delivery()), consumer));
			this.loop.settlement().forwarded(forward.delivery());
		}
	}

	private record Letter(Forward forward, RecordMetadata place) {

		ConsumerRecord<ByteBuffer, ByteBuffer> asStored() {
			ProducerRecord<byte[], byte[]> copy = this.forward.copy();
			return new ConsumerRecord<>(this.place.topic(), this.place.partition(), this.place.offset(),
					this.place.timestamp(), TimestampType.CREATE_TIME, this.place.serializedKeySize(),
					this.place.serializedValueSize(), wrap(copy.key()), wrap(copy.value()), copy.headers(),
					Optional.empty());
		}

		private static @Nullable ByteBuffer wrap(byte @Nullable [] bytes) {
			return (bytes != null) ? ByteBuffer.wrap(bytes) : null;
		}

	}

}
