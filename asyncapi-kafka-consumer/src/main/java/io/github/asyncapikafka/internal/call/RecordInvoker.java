package io.github.asyncapikafka.internal.call;

import java.util.List;

import io.github.asyncapikafka.internal.settle.Delivery;
import io.github.asyncapikafka.internal.wire.WireRecords;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.listener.AcknowledgingConsumerAwareMessageListener;
import org.springframework.kafka.listener.RecordInterceptor;
import org.springframework.kafka.support.serializer.DeserializationException;

/**
 * Invokes a listener that takes one record.
 */
final class RecordInvoker implements Invoker {

	private final AcknowledgingConsumerAwareMessageListener<Object, Object> listener;

	private final @Nullable RecordInterceptor<Object, Object> interceptor;

	private final @Nullable String groupId;

	private final CallContext context;

	private final Acknowledging acknowledging;

	private final CommitBoundary boundary;

	@SuppressWarnings("unchecked")
	RecordInvoker(CallContext context, CommitBoundary boundary) {
		ListenerSettings settings = context.settings();
		this.listener = (AcknowledgingConsumerAwareMessageListener<Object, Object>) settings.listener();
		this.interceptor = settings.container().getRecordInterceptor();
		this.groupId = settings.getGroupId();
		this.context = context;
		this.acknowledging = Acknowledging.of(settings.properties());
		this.boundary = boundary;
	}

	@Override
	public Call call(List<Delivery> deliveries) {
		return new Call(deliveries, this.context, this.acknowledging);
	}

	@Override
	public @Nullable RuntimeException invoke(Call call, Consumer<Object, Object> consumer) {
		ConsumerRecord<Object, Object> record = call.deliveries.get(0).decoded();
		if (record.value() instanceof DeserializationException failure) {
			// Its value is not of the type that an interceptor declares
			return finish(WireRecords.with(record, null, null, record.headers()), failure, consumer);
		}
		RuntimeException failure;
		try {
			ConsumerRecord<Object, Object> intercepted = (this.interceptor != null)
					? this.interceptor.intercept(record, consumer) : record;
			failure = (intercepted != null) ? this.boundary.around(call, () -> listen(intercepted, call, consumer))
					: null;
		}
		catch (Exception | Error ex) {
			failure = Call.wrap(ex, this.groupId);
		}
		return finish(record, failure, consumer);
	}

	private @Nullable RuntimeException listen(ConsumerRecord<Object, Object> record, Call call,
			Consumer<Object, Object> consumer) {
		return call.listen(() -> this.listener.onMessage(record, call, consumer), this.groupId);
	}

	private @Nullable RuntimeException finish(ConsumerRecord<Object, Object> record, @Nullable RuntimeException failure,
			Consumer<Object, Object> consumer) {
		RecordInterceptor<Object, Object> interceptor = this.interceptor;
		if (interceptor != null) {
			Plugins.notify(interceptor, (failure != null) ? () -> interceptor.failure(record, failure, consumer)
					: () -> interceptor.success(record, consumer));
			Plugins.notify(interceptor, () -> interceptor.afterRecord(record, consumer));
		}
		return failure;
	}

}
