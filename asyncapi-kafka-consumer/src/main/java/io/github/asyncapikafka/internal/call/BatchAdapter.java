package io.github.asyncapikafka.internal.call;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.KafkaListenerErrorHandler;
import org.springframework.kafka.listener.ListenerExecutionFailedException;
import org.springframework.kafka.listener.adapter.BatchMessagingMessageListenerAdapter;
import org.springframework.kafka.support.Acknowledgment;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.kafka.support.converter.ConversionException;
import org.springframework.messaging.Message;
import org.springframework.messaging.converter.MessageConversionException;
import org.springframework.messaging.support.MessageBuilder;
import org.springframework.util.Assert;

/**
 * Spring Kafka's adapter for a batch listener, which tells the {@link BatchCall} what
 * becomes of it, and keeps records that cannot be converted from the listener.
 */
public final class BatchAdapter extends BatchMessagingMessageListenerAdapter<Object, Object> {

	public BatchAdapter(Object bean, @Nullable Method method, @Nullable KafkaListenerErrorHandler errorHandler) {
		super(bean, method, errorHandler);
		setObservationRegistry(new NoObservations());
	}

	@Override
	public void onMessage(ConsumerRecords<Object, Object> records, @Nullable Acknowledgment acknowledgment,
			Consumer<Object, Object> consumer) {
		call(acknowledgment).reachedWith(BatchInvoker.asList(records));
		super.onMessage(records, acknowledgment, consumer);
	}

	@Override
	public void onMessage(List<ConsumerRecord<Object, Object>> records, @Nullable Acknowledgment acknowledgment,
			@Nullable Consumer<?, ?> consumer) {
		BatchCall call = call(acknowledgment);
		call.reachedWith(records);
		if (isConsumerRecordList()) {
			super.onMessage(records, call, consumer);
			return;
		}
		Map<Integer, RuntimeException> failures = new LinkedHashMap<>();
		Message<?> message = convert(records, call, consumer, failures);
		if (failures.isEmpty()) {
			invoke(records, call, consumer, message);
			return;
		}
		List<ConsumerRecord<Object, Object>> others = call.rejectByIndex(failures)
			.mapToObj(records::get)
			.collect(Collectors.toCollection(ArrayList::new));
		if (!others.isEmpty()) {
			onMessage(others, call, consumer);
		}
	}

	private Message<?> convert(List<ConsumerRecord<Object, Object>> records, BatchCall call,
			@Nullable Consumer<?, ?> consumer, Map<Integer, RuntimeException> failures) {
		if (isMessageList()) {
			List<Message<?>> messages = new ArrayList<>(records.size());
			for (int i = 0; i < records.size(); i++) {
				try {
					messages.add(toMessagingMessage(records.get(i), call, consumer));
				}
				catch (ConversionException | MessageConversionException ex) {
					failures.put(i, ex);
				}
			}
			return MessageBuilder.withPayload(messages).build();
		}
		// The converter puts null in the place of such a record
		Message<?> message = toMessagingMessage(records, call, consumer);
		if (message.getHeaders().get(KafkaHeaders.CONVERSION_FAILURES) instanceof List<?> listed) {
			for (int i = 0; i < listed.size(); i++) {
				if (listed.get(i) instanceof RuntimeException failure) {
					failures.put(i, failure);
				}
			}
		}
		return message;
	}

	private static BatchCall call(@Nullable Acknowledgment acknowledgment) {
		Assert.state(acknowledgment instanceof BatchCall,
				"Advice around a batch listener must pass its Acknowledgment on");
		return (BatchCall) Objects.requireNonNull(acknowledgment);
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
		call(acknowledgment).complete();
	}

}
