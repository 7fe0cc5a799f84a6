package io.github.asyncapikafka.internal.call;

import java.nio.ByteBuffer;

import io.github.asyncapikafka.internal.consumer.RecordDecoder;
import io.github.asyncapikafka.internal.forward.Failure;
import io.github.asyncapikafka.internal.forward.ForwardingObserver;
import io.github.asyncapikafka.internal.forward.OperationAttempt;
import io.github.asyncapikafka.internal.timing.Ticker;
import io.github.asyncapikafka.internal.wire.WireRecords;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.listener.AcknowledgingConsumerAwareMessageListener;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.retrytopic.RetryTopicHeaders;
import org.springframework.kafka.support.serializer.DeserializationException;
import org.springframework.transaction.support.TransactionOperations;

/**
 * Calls a listener's {@code @DltHandler}, for one consumer's thread. A failure is logged
 * and counted, and changes nothing else.
 */
public final class DeadLetterHandler {

	/**
	 * The header of a letter whose sender has not called the handler. It names the group
	 * that reads the DLQ to do so.
	 */
	public static final String LEFT_TO_GROUP = "asyncapi_dlt_group";

	private static final Log logger = LogFactory.getLog(DeadLetterHandler.class);

	private static final long LOG_INTERVAL_MILLIS = 10_000;

	private final AcknowledgingConsumerAwareMessageListener<Object, Object> method;

	private final TransactionOperations transactions;

	private final RecordDecoder decoder;

	private final ForwardingObserver observer;

	private @Nullable Long logged;

	public DeadLetterHandler(AcknowledgingConsumerAwareMessageListener<Object, Object> method,
			ContainerProperties properties, RecordDecoder decoder, ForwardingObserver observer) {
		this.method = method;
		this.transactions = Transactions.operations(properties);
		this.decoder = decoder;
		this.observer = observer;
	}

	/**
	 * Call the handler, in a transaction of its own if the listener has transactions.
	 * @param letter the letter as the DLQ has it
	 * @param attempt an attempt of its operation
	 * @param consumer the consumer that the handler may ask for
	 */
	public void call(ConsumerRecord<ByteBuffer, ByteBuffer> letter, OperationAttempt attempt, Consumer<?, ?> consumer) {
		try {
			this.transactions.executeWithoutResult((status) -> this.method.onMessage(decode(letter, attempt), () -> {
			}, consumer));
		}
		catch (Exception | Error ex) {
			Failure.rethrowIfFatal(ex);
			failed(letter, attempt, ex);
		}
		Thread.interrupted();
	}

	private ConsumerRecord<Object, Object> decode(ConsumerRecord<ByteBuffer, ByteBuffer> letter,
			OperationAttempt attempt) {
		ConsumerRecord<Object, Object> decoded = this.decoder.decode(letter, attempt);
		if (decoded.value() instanceof DeserializationException failure) {
			throw failure;
		}
		Headers headers = decoded.headers().remove(RetryTopicHeaders.DEFAULT_HEADER_ATTEMPTS);
		letter.headers().headers(RetryTopicHeaders.DEFAULT_HEADER_ATTEMPTS).forEach(headers::add);
		return WireRecords.with(letter, decoded.key(), decoded.value(), headers);
	}

	private void failed(ConsumerRecord<?, ?> letter, OperationAttempt attempt, Throwable cause) {
		this.observer.deadLetterHandlerFailed(attempt.operation());
		long now = Ticker.SYSTEM.now();
		if (this.logged == null || now - this.logged >= LOG_INTERVAL_MILLIS) {
			this.logged = now;
			logger.error(
					"The @DltHandler of operation '%s' failed on %s-%d@%d, which stays a pending dead letter (%s). For 10 s further failures are only counted."
						.formatted(attempt.operation().id(), letter.topic(), letter.partition(), letter.offset(),
								Failure.of(cause).summary()));
		}
	}

}
