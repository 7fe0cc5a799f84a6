package io.github.asyncapikafka.internal.call;

import java.util.List;

import io.github.asyncapikafka.internal.settle.Delivery;
import io.github.asyncapikafka.internal.wire.WireRecords;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.listener.MessageListener;
import org.springframework.kafka.listener.RecordInterceptor;
import org.springframework.kafka.support.serializer.DeserializationException;

/**
 * Invokes a listener that takes one record.
 *
 * @param context what the consumer's calls share
 * @param acknowledging how the listener says that it is done
 * @param boundary surrounds the listener, inside the interceptor
 */
record RecordInvoker(CallContext context, Acknowledging acknowledging, CommitBoundary boundary) implements Invoker {

	RecordInvoker(CallContext context, CommitBoundary boundary) {
		this(context, Acknowledging.of(context.settings().properties()), boundary);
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
		RecordInterceptor<Object, Object> interceptor = this.context.settings().container().getRecordInterceptor();
		RuntimeException failure;
		try {
			ConsumerRecord<Object, Object> intercepted = (interceptor != null) ? interceptor.intercept(record, consumer)
					: record;
			failure = (intercepted != null) ? this.boundary.around(call, () -> listen(intercepted, call, consumer))
					: null;
		}
		catch (Exception | Error ex) {
			failure = Call.wrap(ex, this.context.settings().groupId());
		}
		return finish(record, failure, consumer);
	}

	@SuppressWarnings("unchecked")
	private @Nullable RuntimeException listen(ConsumerRecord<Object, Object> record, Call call,
			Consumer<Object, Object> consumer) {
		MessageListener<Object, Object> listener = (MessageListener<Object, Object>) this.context.settings().listener();
		return call.listen(() -> listener.onMessage(record, call, consumer), this.context.settings().groupId());
	}

	private @Nullable RuntimeException finish(ConsumerRecord<Object, Object> record, @Nullable RuntimeException failure,
			Consumer<Object, Object> consumer) {
		RecordInterceptor<Object, Object> interceptor = this.context.settings().container().getRecordInterceptor();
		if (interceptor != null) {
			Plugins.notify(interceptor, (failure != null) ? () -> interceptor.failure(record, failure, consumer)
					: () -> interceptor.success(record, consumer));
			Plugins.notify(interceptor, () -> interceptor.afterRecord(record, consumer));
		}
		return failure;
	}

}
