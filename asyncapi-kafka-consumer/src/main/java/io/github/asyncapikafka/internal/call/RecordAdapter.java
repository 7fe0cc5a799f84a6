package io.github.asyncapikafka.internal.call;

import java.lang.reflect.Method;

import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.KafkaListenerErrorHandler;
import org.springframework.kafka.listener.ListenerExecutionFailedException;
import org.springframework.kafka.listener.adapter.RecordMessagingMessageListenerAdapter;
import org.springframework.kafka.support.Acknowledgment;
import org.springframework.messaging.Message;

/**
 * Spring Kafka's adapter for a record listener, which tells the {@link Call} what becomes
 * of it.
 */
public final class RecordAdapter extends RecordMessagingMessageListenerAdapter<Object, Object> {

	public RecordAdapter(Object bean, @Nullable Method method, @Nullable KafkaListenerErrorHandler errorHandler) {
		super(bean, method, errorHandler);
		setObservationRegistry(new NoObservations());
	}

	@Override
	public void onMessage(ConsumerRecord<Object, Object> record, @Nullable Acknowledgment acknowledgment,
			@Nullable Consumer<?, ?> consumer) {
		if (acknowledgment instanceof Call call) {
			call.reached(call.deliveries);
		}
		super.onMessage(record, acknowledgment, consumer);
	}

	@Override
	public void setReplyTemplate(KafkaTemplate<?, ?> template) {
		super.setReplyTemplate(AsyncReplies.awaiting(template));
	}

	@Override
	protected void handleResult(Object result, Object request, @Nullable Acknowledgment acknowledgment,
			@Nullable Consumer<?, ?> consumer, @Nullable Message<?> source) {
		AsyncReplies.handle(result, acknowledgment,
				(value) -> super.handleResult(value, request, null, consumer, source),
				(failure) -> handleException(request, acknowledgment, consumer, source, failure));
	}

	@Override
	protected void sendResponse(Object result, @Nullable String topic, @Nullable Object source,
			boolean returnTypeMessage) {
		AsyncReplies.send(() -> super.sendResponse(result, topic, source, returnTypeMessage));
	}

	@Override
	protected void handleException(Object records, @Nullable Acknowledgment acknowledgment,
			@Nullable Consumer<?, ?> consumer, @Nullable Message<?> message, ListenerExecutionFailedException failure) {
		super.handleException(records, acknowledgment, consumer, message, failure);
		if (acknowledgment instanceof Call call) {
			call.complete();
		}
	}

}
