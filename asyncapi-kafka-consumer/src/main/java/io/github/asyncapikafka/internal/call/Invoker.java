package io.github.asyncapikafka.internal.call;

import java.util.List;

import io.github.asyncapikafka.internal.settle.Delivery;
import org.apache.kafka.clients.consumer.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Gives a call's records to the application's interceptor and to Spring Kafka's adapter
 * for the listener method.
 */
interface Invoker {

	/**
	 * Make the call of some records that the settlement has started.
	 */
	Call call(List<Delivery> deliveries);

	/**
	 * Return why the call has failed, or {@code null}.
	 */
	@Nullable RuntimeException invoke(Call call, Consumer<Object, Object> consumer);

}
