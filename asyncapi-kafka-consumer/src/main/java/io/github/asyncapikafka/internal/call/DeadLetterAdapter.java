package io.github.asyncapikafka.internal.call;

import java.lang.reflect.Method;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;

import org.apache.kafka.clients.consumer.Consumer;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.listener.ListenerExecutionFailedException;
import org.springframework.kafka.listener.adapter.RecordMessagingMessageListenerAdapter;
import org.springframework.kafka.support.Acknowledgment;
import org.springframework.messaging.Message;

/**
 * Spring Kafka's adapter for a {@code @DltHandler}, which waits for an asynchronous
 * result and throws its failure. Spring Kafka's own would not wait, and would log the
 * payload with the failure.
 */
public final class DeadLetterAdapter extends RecordMessagingMessageListenerAdapter<Object, Object> {

	public DeadLetterAdapter(Object bean, Method method) {
		super(bean, method);
	}

	@Override
	protected void handleResult(Object result, Object request, @Nullable Acknowledgment acknowledgment,
			@Nullable Consumer<?, ?> consumer, @Nullable Message<?> source) {
		CompletableFuture<?> future = AsyncReplies.futureOf(result);
		try {
			if (future != null) {
				future.get();
			}
		}
		catch (ExecutionException ex) {
			throw new ListenerExecutionFailedException("The handler's result failed", ex.getCause());
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
			throw new ListenerExecutionFailedException("The wait for the handler's result was interrupted", ex);
		}
	}

}
