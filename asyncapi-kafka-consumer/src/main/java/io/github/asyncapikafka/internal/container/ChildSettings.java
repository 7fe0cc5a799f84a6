package io.github.asyncapikafka.internal.container;

import java.util.Map;

import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.listener.BatchInterceptor;
import org.springframework.kafka.listener.CommonErrorHandler;
import org.springframework.kafka.listener.ConsumerSeekAware;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.KafkaMessageListenerContainer;
import org.springframework.kafka.listener.ThreadStateProcessor;

/**
 * What the children of a {@link BoundContainer} are started with.
 *
 * @param properties the application's, without what the {@link Dispatcher} does itself
 * @param errorHandler takes the errors that concern no record
 * @param interceptor lets the application's interceptor keep its state for each poll
 */
record ChildSettings(ContainerProperties properties, CommonErrorHandler errorHandler,
		BatchInterceptor<Object, Object> interceptor) {

	@SuppressWarnings("removal")
	static ChildSettings of(ListenerSettings settings, BoundConsumerFactory consumers, boolean maySeek) {
		// A container copies the properties that it is given
		ContainerProperties properties = new KafkaMessageListenerContainer<>(consumers, settings.properties())
			.getContainerProperties();
		properties.setAdviceChain();
		properties.setMessageListener((maySeek && settings.listener() instanceof ConsumerSeekAware seekAware)
				? new PollListener.Seeking(seekAware) : new PollListener());
		properties.setAckMode(ContainerProperties.AckMode.MANUAL);
		properties.setAsyncAcks(false);
		properties.setFixTxOffsets(false);
		properties.setSubBatchPerPartition(false);
		properties.setObservationEnabled(false);
		properties.setMicrometerEnabled(false);
		properties.setKafkaAwareTransactionManager(null);
		properties.setTransactionManager(null);
		ConsumerSettings.override(properties, Map.of(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, "false"));
		return new ChildSettings(properties, new ConsumerErrors(settings.errorHandler()),
				new ThreadState(settings.threadState()));
	}

	private record ThreadState(@Nullable ThreadStateProcessor delegate) implements BatchInterceptor<Object, Object> {

		@Override
		public ConsumerRecords<Object, Object> intercept(ConsumerRecords<Object, Object> records,
				Consumer<Object, Object> consumer) {
			return records;
		}

		@Override
		public void setupThreadState(Consumer<?, ?> consumer) {
			if (this.delegate != null) {
				this.delegate.setupThreadState(consumer);
			}
		}

		@Override
		public void clearThreadState(Consumer<?, ?> consumer) {
			if (this.delegate != null) {
				this.delegate.clearThreadState(consumer);
			}
		}

	}

}
