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
 */
final class BatchInvoker implements Invoker {

	private final BatchMessageListener<Object, Object> listener;

	private final @Nullable BatchInterceptor<Object, Object> interceptor;

	private final CallContext context;

	private final CommitBoundary boundary;

	@SuppressWarnings("unchecked")
	BatchInvoker(CallContext context, CommitBoundary boundary) {
		this.listener = (BatchMessageListener<Object, Object>) context.settings().listener();
		this.interceptor = context.settings().container().getBatchInterceptor();
		this.context = context;
		this.boundary = boundary;
	}

	@Override
	public Call call(List<Delivery> deliveries) {
		return new BatchCall(deliveries, this.context);
	}

	@Override
	public @Nullable RuntimeException invoke(Call call, Consumer<Object, Object> consumer) {
		List<ConsumerRecord<Object, Object>> records = ((BatchCall) call).decodedRecords();
		BatchInterceptor<Object, Object> interceptor = this.interceptor;
		if (records.isEmpty()) {
			return null;
		}
		if (interceptor == null && !this.listener.wantsPollResult()) {
			return listen(call, () -> this.listener.onMessage(records, call, consumer));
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
					: listen(call, this.listener.wantsPollResult() ? () -> this.listener.onMessage(kept, call, consumer)
							: () -> this.listener.onMessage(asList(kept), call, consumer));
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
