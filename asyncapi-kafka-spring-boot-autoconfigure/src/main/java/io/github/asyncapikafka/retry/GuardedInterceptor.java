package io.github.asyncapikafka.retry;

import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.listener.RecordInterceptor;
import org.springframework.kafka.support.KafkaUtils;
import org.springframework.kafka.support.serializer.DeserializationException;

/**
 * Runs the application's record interceptor, and counts the records that the container
 * has seen through.
 *
 * @param delegate the application's interceptor
 */
record GuardedInterceptor(RecordInterceptor<Object, Object> delegate) implements RecordInterceptor<Object, Object> {

	private static final Log logger = LogFactory.getLog(GuardedInterceptor.class);

	static GuardedInterceptor around(@Nullable RecordInterceptor<Object, Object> interceptor) {
		return new GuardedInterceptor((interceptor != null) ? interceptor : (record, consumer) -> record);
	}

	@Override
	public @Nullable ConsumerRecord<Object, Object> intercept(ConsumerRecord<Object, Object> record,
			Consumer<Object, Object> consumer) {
		return this.delegate.intercept(record, consumer);
	}

	@Override
	public void success(ConsumerRecord<Object, Object> record, Consumer<Object, Object> consumer) {
		this.delegate.success(record, consumer);
	}

	@Override
	public void failure(ConsumerRecord<Object, Object> record, Exception exception, Consumer<Object, Object> consumer) {
		this.delegate.failure(typed(record), exception, consumer);
	}

	@Override
	public void afterRecord(ConsumerRecord<Object, Object> record, Consumer<Object, Object> consumer) {
		try {
			this.delegate.afterRecord(typed(record), consumer);
		}
		catch (RuntimeException ex) {
			// The container would skip all further records of the poll
			logger.error(this.delegate.getClass().getName() + " failed after " + KafkaUtils.format(record)
					+ "; the container goes on", ex);
		}
		ForwardingConsumer.current().recordFinished();
	}

	@Override
	public void setupThreadState(Consumer<?, ?> consumer) {
		this.delegate.setupThreadState(consumer);
	}

	@Override
	public void clearThreadState(Consumer<?, ?> consumer) {
		this.delegate.clearThreadState(consumer);
	}

	/**
	 * An undecodable record's value is not of the type that the interceptor declares.
	 */
	private static ConsumerRecord<Object, Object> typed(ConsumerRecord<Object, Object> record) {
		return (record.value() instanceof DeserializationException)
				? WireRecords.with(record, null, null, record.headers()) : record;
	}

}
