package io.github.asyncapikafka.internal.container;

import java.util.List;

import io.github.asyncapikafka.internal.consumer.PollLoop;
import io.github.asyncapikafka.internal.consumer.RepeatingError;
import io.github.asyncapikafka.internal.settle.Delivery;
import io.github.asyncapikafka.internal.settle.Settlement;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.listener.ListenerExecutionFailedException;
import org.springframework.kafka.support.KafkaHeaders;

/**
 * Makes one call of a listener, with its meters, its transaction and its key.
 */
final class Caller {

	private final Settlement settlement;

	private final CallMeters meters;

	private final Invoker invoker;

	private final Boundary boundary;

	private final Parallelism parallelism;

	private final @Nullable Header info;

	private final RepeatingError error;

	Caller(String name, ListenerSettings settings, PollLoop loop, CallMeters meters, Boundary transactions,
			Parallelism parallelism) {
		this.settlement = loop.settlement();
		this.meters = meters;
		boolean interceptsFirst = settings.container().interceptsBeforeTransactions();
		Boundary inner = interceptsFirst ? transactions : Boundary.NONE;
		this.invoker = settings.isBatch() ? new BatchInvoker(settings, loop, inner)
				: new RecordInvoker(settings, loop, inner);
		this.boundary = interceptsFirst ? Boundary.NONE : transactions;
		this.parallelism = parallelism;
		byte[] info = settings.getListenerInfo();
		this.info = (info != null) ? new RecordHeader(KafkaHeaders.LISTENER_INFO, info) : null;
		this.error = new RepeatingError("No call of " + name + " can begin, as when an observation handler throws");
	}

	@Nullable String problem() {
		return this.error.problem();
	}

	/**
	 * Return the time at which the call has ended.
	 */
	long call(List<Delivery> deliveries, Consumer<Object, Object> consumer, long now) {
		if (this.info != null) {
			deliveries.forEach((delivery) -> delivery.decoded().headers().add(this.info));
		}
		CallMeters.Measurement measurement;
		try {
			measurement = this.meters.begin(deliveries, now);
		}
		catch (RuntimeException ex) {
			this.error.failed(ex);
			this.settlement.giveBack(deliveries, this.error.retryAt());
			return System.currentTimeMillis();
		}
		this.error.succeeded();
		Call call = this.invoker.call(deliveries, measurement);
		if (this.parallelism.limit() > 1 && deliveries.get(0).keyHash() != 0) {
			this.parallelism.take(deliveries.get(0).keyHash(), call);
		}
		RuntimeException failure;
		try {
			failure = this.boundary.around(call, () -> this.invoker.invoke(call, consumer));
		}
		catch (Error ex) {
			// The container stops, and the records are left to their next owner
			this.settlement.giveBack(call.deliveries, Long.MAX_VALUE);
			end(call, new ListenerExecutionFailedException("Listener failed", ex));
			throw ex;
		}
		return end(call, failure);
	}

	private static long end(Call call, @Nullable RuntimeException failure) {
		// A listener may restore the flag, and Kafka's clients would throw for ever
		Thread.interrupted();
		call.measurement().returned(failure);
		long now = System.currentTimeMillis();
		call.returned(failure, now);
		return now;
	}

	void close() {
		this.meters.close();
	}

}
