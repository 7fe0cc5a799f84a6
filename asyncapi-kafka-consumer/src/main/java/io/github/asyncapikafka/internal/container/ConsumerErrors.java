package io.github.asyncapikafka.internal.container;

import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.listener.CommonErrorHandler;
import org.springframework.kafka.listener.MessageListenerContainer;

/**
 * Takes a bound container's errors, none of which concerns a record.
 *
 * @param replaced the application's own handler
 */
record ConsumerErrors(@Nullable CommonErrorHandler replaced) implements CommonErrorHandler {

	private static final Log logger = LogFactory.getLog(ConsumerErrors.class);

	@Override
	public void handleOtherException(Exception exception, Consumer<?, ?> consumer, MessageListenerContainer container,
			boolean batchListener) {
		// Or every further call of the consumer would throw
		Thread.interrupted();
		((BoundConsumer) consumer).failed(exception);
		try {
			if (this.replaced != null) {
				this.replaced.handleOtherException(exception, consumer, container, false);
			}
		}
		catch (RuntimeException ex) {
			// DefaultErrorHandler throws whatever it is given, and that has been logged
			logger.debug(this.replaced + " did not handle the error: " + ex);
		}
	}

	@Override
	public void handleBatch(Exception exception, ConsumerRecords<?, ?> records, Consumer<?, ?> consumer,
			MessageListenerContainer container, Runnable invokeListener) {
		handleOtherException(exception, consumer, container, false);
	}

	@Override
	public boolean isAckAfterHandle() {
		return false;
	}

}
