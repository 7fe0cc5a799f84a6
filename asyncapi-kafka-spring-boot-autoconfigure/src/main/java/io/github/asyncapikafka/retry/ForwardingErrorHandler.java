package io.github.asyncapikafka.retry;

import java.util.List;

import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.listener.CommonErrorHandler;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.listener.SeekUtils;
import org.springframework.kafka.support.TopicPartitionOffset;

/**
 * Forwards the record that a listener threw on, and lets the container go on with the
 * next one.
 */
final class ForwardingErrorHandler implements CommonErrorHandler {

	private static final Log logger = LogFactory.getLog(ForwardingErrorHandler.class);

	private final @Nullable CommonErrorHandler replaced;

	private final boolean ackAfterHandle;

	/**
	 * Create an error handler.
	 * @param replaced the application's handler, which keeps the errors that concern no
	 * record
	 * @param ackAfterHandle whether the container acknowledges a failed record. With
	 * manual acks that would also commit earlier records that the listener is still
	 * working on.
	 */
	ForwardingErrorHandler(@Nullable CommonErrorHandler replaced, boolean ackAfterHandle) {
		this.replaced = replaced;
		this.ackAfterHandle = ackAfterHandle;
	}

	@Override
	public boolean handleOne(Exception exception, ConsumerRecord<?, ?> record, Consumer<?, ?> consumer,
			MessageListenerContainer container) {
		ForwardingConsumer forwarding = ForwardingConsumer.current();
		if (!forwarding.isCommitFailure(exception)) {
			forwarding.delivery(record).forward(exception);
		}
		return true;
	}

	@Override
	public void handleRemaining(Exception exception, List<ConsumerRecord<?, ?>> records, Consumer<?, ?> consumer,
			MessageListenerContainer container) {
		// Called only for a CommitFailedException; without the seeks these would be
		// skipped
		SeekUtils.doSeeks(records, consumer, exception, false, (record, ex) -> false, logger());
	}

	@Override
	public void handleOtherException(Exception exception, Consumer<?, ?> consumer, MessageListenerContainer container,
			boolean batchListener) {
		if (ForwardingConsumer.hasAbandonedRecords(exception)) {
			logger.error("The container of " + container.getListenerId() + " failed outside its listener, as in an "
					+ "observation handler or event listener. It stops, since it would skip the rest of its poll. Mend the cause, and restart the application.",
					exception);
			container.stopAbnormally(() -> {
			});
		}
		else if (this.replaced != null) {
			this.replaced.handleOtherException(exception, consumer, container, batchListener);
		}
		else {
			logger.error("The consumer of " + container.getListenerId() + " failed and will poll again", exception);
		}
	}

	@Override
	public boolean isAckAfterHandle() {
		return this.ackAfterHandle;
	}

	@Override
	public boolean deliveryAttemptHeader() {
		return true;
	}

	@Override
	public int deliveryAttempt(TopicPartitionOffset offset) {
		return ForwardingConsumer.current().attempt(offset.getTopic());
	}

}
