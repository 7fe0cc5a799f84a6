package io.github.asyncapikafka.retry;

import org.apache.kafka.clients.consumer.Consumer;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.listener.KafkaListenerErrorHandler;
import org.springframework.kafka.listener.ListenerExecutionFailedException;
import org.springframework.kafka.support.Acknowledgment;
import org.springframework.messaging.Message;

/**
 * Forwards the failures of an asynchronous listener. Spring Kafka would acknowledge such
 * a record first and report it later, perhaps to another consumer.
 *
 * @param delegate the listener's own error handler, which has the first say
 */
record AsyncFailureHandler(@Nullable KafkaListenerErrorHandler delegate) implements KafkaListenerErrorHandler {

	@Override
	public Object handleError(Message<?> message, ListenerExecutionFailedException exception) {
		throw exception;
	}

	@Override
	public @Nullable Object handleError(Message<?> message, ListenerExecutionFailedException exception,
			@Nullable Consumer<?, ?> consumer, @Nullable Acknowledgment acknowledgment) {
		Exception failure = exception;
		if (this.delegate != null) {
			try {
				Object reply = this.delegate.handleError(message, exception, consumer, acknowledgment);
				if (reply == null && acknowledgment != null) {
					// Spring Kafka acknowledges only with a reply, and would wait for
					// ever
					acknowledgment.acknowledge();
				}
				return reply;
			}
			catch (Exception ex) {
				failure = ex;
			}
		}
		if (!(acknowledgment instanceof GuardedAcknowledgment guarded)) {
			throw exception;
		}
		guarded.forward(failure);
		return null;
	}

}
