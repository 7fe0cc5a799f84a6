package io.github.asyncapikafka.container;

import io.github.asyncapikafka.forward.Failure;
import io.github.asyncapikafka.wire.WireRecords;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.listener.AcknowledgingConsumerAwareMessageListener;
import org.springframework.kafka.listener.RecordInterceptor;
import org.springframework.kafka.support.serializer.DeserializationException;

/**
 * Gives one record to the application's interceptor and to Spring Kafka's adapter for the
 * listener method.
 */
final class RecordInvoker {

	private static final Log logger = LogFactory.getLog(RecordInvoker.class);

	private final AcknowledgingConsumerAwareMessageListener<Object, Object> listener;

	private final @Nullable RecordInterceptor<Object, Object> interceptor;

	private final @Nullable String groupId;

	@SuppressWarnings("unchecked")
	RecordInvoker(ListenerSettings settings) {
		this.listener = (AcknowledgingConsumerAwareMessageListener<Object, Object>) settings.listener();
		this.interceptor = settings.recordInterceptor();
		this.groupId = settings.getGroupId();
	}

	/**
	 * Return why the record has failed, or {@code null}.
	 */
	@Nullable RuntimeException invoke(ConsumerRecord<Object, Object> record, Call call, Consumer<Object, Object> consumer) {
		if (record.value() instanceof DeserializationException failure) {
			// Its value is not of the type that an interceptor declares
			return finish(WireRecords.with(record, null, null, record.headers()), failure, consumer);
		}
		RuntimeException failure;
		try {
			ConsumerRecord<Object, Object> intercepted = (this.interceptor != null)
					? this.interceptor.intercept(record, consumer) : record;
			if (intercepted != null) {
				this.listener.onMessage(intercepted, call, consumer);
			}
			failure = call.failure();
		}
		catch (Exception | Error ex) {
			failure = Call.wrap(ex, this.groupId);
		}
		return finish(record, failure, consumer);
	}

	private @Nullable RuntimeException finish(ConsumerRecord<Object, Object> record, @Nullable RuntimeException failure,
			Consumer<Object, Object> consumer) {
		RecordInterceptor<Object, Object> interceptor = this.interceptor;
		if (interceptor != null) {
			notify(interceptor, (failure != null) ? () -> interceptor.failure(record, failure, consumer)
					: () -> interceptor.success(record, consumer));
			notify(interceptor, () -> interceptor.afterRecord(record, consumer));
		}
		return failure;
	}

	/**
	 * Tell a plugin of an outcome, which it cannot change.
	 */
	static void notify(Object plugin, Runnable notification) {
		try {
			notification.run();
		}
		catch (Exception | Error ex) {
			Failure.rethrowIfFatal(ex);
			logger.error(plugin.getClass().getName() + " failed after a call, whose outcome stands: "
					+ Failure.of(ex).summary());
		}
	}

}
