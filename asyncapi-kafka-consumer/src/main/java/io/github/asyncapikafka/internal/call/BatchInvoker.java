package io.github.asyncapikafka.internal.call;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

import io.github.asyncapikafka.internal.settle.Delivery;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.listener.BatchInterceptor;
import org.springframework.kafka.listener.BatchMessageListener;

/**
 * Invokes a listener that takes a batch.
 *
 * @param context what the consumer's calls share
 * @param boundary surrounds the listener, inside the interceptor
 */
record BatchInvoker(CallContext context, CommitBoundary boundary) implements Invoker {

	@Override
	public Call call(List<Delivery> deliveries) {
		return new BatchCall(deliveries, this.context);
	}

	@Override
	public @Nullable RuntimeException invoke(Call call, Consumer<Object, Object> consumer) {
		List<ConsumerRecord<Object, Object>> records = ((BatchCall) call).decodedRecords();
		@SuppressWarnings("unchecked")
		BatchMessageListener<Object, Object> listener = (BatchMessageListener<Object, Object>) this.context.settings()
			.listener();
		BatchInterceptor<Object, Object> interceptor = this.context.settings().container().getBatchInterceptor();
		if (records.isEmpty()) {
			return null;
		}
		if (interceptor == null && !listener.wantsPollResult()) {
			return listen(call, () -> listener.onMessage(records, call, consumer));
		}
		ConsumerRecords<Object, Object> polled = byPartition(records);
		RuntimeException failure;
		try {
			ConsumerRecords<Object, Object> kept = (interceptor != null) ? interceptor.intercept(polled, consumer)
					: polled;
			if (kept == null && this.boundary == CommitBoundary.AFTER_CALLS) {
				// Spring Kafka calls a skipped batch a success only before a transaction
				return null;
			}
			failure = (kept == null || kept.isEmpty()) ? null
					: listen(call, listener.wantsPollResult() ? () -> listener.onMessage(kept, call, consumer)
							: () -> listener.onMessage(asList(kept), call, consumer));
		}
		catch (Exception | Error ex) {
			failure = Call.wrap(ex, this.context.settings().getGroupId());
		}
		RuntimeException thrown = failure;
		if (interceptor != null) {
			Plugins.notify(interceptor, (thrown != null) ? () -> interceptor.failure(polled, thrown, consumer)
					: () -> interceptor.success(polled, consumer));
		}
		return thrown;
	}

	private @Nullable RuntimeException listen(Call call, Runnable listening) {
		return this.boundary.around(call, () -> call.listen(listening, this.context.settings().getGroupId()));
	}

	private static ConsumerRecords<Object, Object> byPartition(List<ConsumerRecord<Object, Object>> records) {
		return new ConsumerRecords<>(records.stream()
			.collect(Collectors.groupingBy((record) -> new TopicPartition(record.topic(), record.partition()),
					LinkedHashMap::new, Collectors.toList())),
				Map.of());
	}

	static List<ConsumerRecord<Object, Object>> asList(ConsumerRecords<Object, Object> records) {
		List<ConsumerRecord<Object, Object>> list = new ArrayList<>(records.count());
		records.forEach(list::add);
		return list;
	}

}
