package io.github.asyncapikafka.internal.container;

import java.util.Objects;

import io.github.asyncapikafka.internal.settle.Mode;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.listener.BatchInterceptor;
import org.springframework.kafka.listener.BatchMessageListener;
import org.springframework.kafka.listener.CommonErrorHandler;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.ListenerMetadata;
import org.springframework.kafka.listener.RecordInterceptor;
import org.springframework.kafka.listener.ThreadStateProcessor;

/**
 * What the application has set on a container, as it is when that starts.
 *
 * @param container the container
 * @param properties its properties
 * @param listener Spring Kafka's adapter for the listener method, with its filter and
 * advice
 * @param recordInterceptor its record interceptor
 * @param batchInterceptor its batch interceptor
 * @param errorHandler its error handler, which keeps the errors that concern no record
 */
record ListenerSettings(BoundContainer container, ContainerProperties properties, Object listener,
		@Nullable RecordInterceptor<Object, Object> recordInterceptor,
		@Nullable BatchInterceptor<Object, Object> batchInterceptor,
		@Nullable CommonErrorHandler errorHandler) implements ListenerMetadata {

	static ListenerSettings of(BoundContainer container) {
		ContainerProperties properties = container.getContainerProperties();
		Object listener = Objects.requireNonNull(properties.getMessageListener());
		CallMeters.keepFromAdapters(listener);
		return new ListenerSettings(container, properties, listener, container.getRecordInterceptor(),
				container.getBatchInterceptor(), container.getCommonErrorHandler());
	}

	boolean isBatch() {
		return this.listener instanceof BatchMessageListener;
	}

	Mode.Batching batching() {
		return !isBatch() ? Mode.Batching.NONE : Boolean.TRUE.equals(this.properties.getSubBatchPerPartition())
				? Mode.Batching.BY_PARTITION : Mode.Batching.BY_OPERATION;
	}

	@Nullable ThreadStateProcessor threadState() {
		return isBatch() ? this.batchInterceptor : this.recordInterceptor;
	}

	/**
	 * Return whether no further call is to begin.
	 */
	boolean isHalted() {
		return this.container.isPauseRequested() || !this.container.isRunning();
	}

	@Override
	public String getListenerId() {
		return this.container.getListenerId();
	}

	@Override
	public @Nullable String getGroupId() {
		return this.container.getGroupId();
	}

	@Override
	public byte @Nullable [] getListenerInfo() {
		return this.container.getListenerInfo();
	}

}
