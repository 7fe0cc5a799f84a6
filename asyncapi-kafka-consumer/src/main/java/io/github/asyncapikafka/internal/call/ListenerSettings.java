package io.github.asyncapikafka.internal.call;

import java.util.Objects;

import io.github.asyncapikafka.internal.settle.CallMode;
import org.apache.kafka.clients.consumer.Consumer;
import org.jspecify.annotations.Nullable;

import org.springframework.context.ApplicationContext;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.AcknowledgingConsumerAwareMessageListener;
import org.springframework.kafka.listener.BatchMessageListener;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.ListenerMetadata;
import org.springframework.kafka.listener.ThreadStateProcessor;
import org.springframework.kafka.support.micrometer.MicrometerHolder;

/**
 * What the application has set on a container, as it is when that starts.
 *
 * @param container the child container in whose name the listener is called
 * @param groupId its group, which is costly to look up for each call
 * @param interceptsBeforeTransactions whether interceptors run outside transactions
 * @param parallelism the listener's parallelism
 * @param deadLetterHandler the bean's {@code @DltHandler}, if it has one
 * @param timers the container's timers, if it has any
 * @param context the application's context
 */
public record ListenerSettings(AbstractMessageListenerContainer<Object, Object> container, String groupId,
		boolean interceptsBeforeTransactions, Parallelism parallelism,
		@Nullable AcknowledgingConsumerAwareMessageListener<Object, Object> deadLetterHandler,
		@Nullable MicrometerHolder timers, ApplicationContext context) implements ListenerMetadata {

	public ContainerProperties properties() {
		return this.container.getContainerProperties();
	}

	/**
	 * Return Spring Kafka's adapter for the listener method, with its filter and advice.
	 * @return the listener
	 */
	public Object listener() {
		return Objects.requireNonNull(properties().getMessageListener());
	}

	boolean isBatch() {
		return listener() instanceof BatchMessageListener;
	}

	public CallMode.Batching batching() {
		return !isBatch() ? CallMode.Batching.NONE : Boolean.TRUE.equals(properties().getSubBatchPerPartition())
				? CallMode.Batching.BY_PARTITION : CallMode.Batching.BY_OPERATION;
	}

	/**
	 * Run work between the interceptor's setting up and clearing of its thread's state.
	 * @param consumer the consumer that it is given
	 * @param work a poll and its calls, or a worker's calls
	 */
	public void withThreadState(Consumer<?, ?> consumer, Runnable work) {
		ThreadStateProcessor state = isBatch() ? this.container.getBatchInterceptor()
				: this.container.getRecordInterceptor();
		try {
			if (state != null) {
				state.setupThreadState(consumer);
			}
			work.run();
		}
		finally {
			if (state != null) {
				Plugins.notify(state, () -> state.clearThreadState(consumer));
			}
		}
	}

	@Override
	public String getListenerId() {
		return this.container.getListenerId();
	}

	@Override
	public String getGroupId() {
		return this.groupId;
	}

	@Override
	public byte @Nullable [] getListenerInfo() {
		return this.container.getListenerInfo();
	}

}
