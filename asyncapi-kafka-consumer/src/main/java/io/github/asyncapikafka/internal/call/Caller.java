package io.github.asyncapikafka.internal.call;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

import io.github.asyncapikafka.internal.consumer.PollLoop;
import io.github.asyncapikafka.internal.consumer.RepeatingError;
import io.github.asyncapikafka.internal.forward.OperationAttempt;
import io.github.asyncapikafka.internal.settle.Delivery;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.ListenerExecutionFailedException;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.util.ClassUtils;

/**
 * Makes one call of a listener, with its meters, its transaction and its key.
 */
final class Caller {

	/** The calls whose results a stop has to cancel. */
	private final Set<Call> cancellable = ConcurrentHashMap.newKeySet();

	private final Set<CallTimer> timers = ConcurrentHashMap.newKeySet();

	private final PollLoop loop;

	private final CallHost host;

	private final CallMeters meters;

	private final Invoker invoker;

	private final CommitBoundary boundary;

	private final Parallelism parallelism;

	private final @Nullable Header info;

	private final RepeatingError error;

	private final boolean cancelsResults;

	Caller(CallContext context, CallMeters meters, CommitBoundary boundary) {
		ListenerSettings settings = context.settings();
		this.loop = context.loop();
		this.host = context.host();
		this.meters = meters;
		boolean interceptsFirst = settings.interceptsBeforeTransactions();
		CommitBoundary inner = interceptsFirst ? boundary : CommitBoundary.AFTER_CALLS;
		this.invoker = settings.isBatch() ? new BatchInvoker(context, inner) : new RecordInvoker(context, inner);
		this.boundary = interceptsFirst ? CommitBoundary.AFTER_CALLS : boundary;
		this.parallelism = settings.parallelism();
		byte[] info = settings.getListenerInfo();
		this.info = (info != null) ? new RecordHeader(KafkaHeaders.LISTENER_INFO, info) : null;
		this.error = context.error("No call of %s can begin, as when an observation handler throws");
		// The property exists from Spring Kafka 4.2 on
		this.cancelsResults = ClassUtils.hasMethod(ContainerProperties.class, "isAwaitAsyncResultsOnStop")
				&& settings.properties().isAwaitAsyncResultsOnStop();
	}

	@Nullable String problem() {
		return this.error.problem();
	}

	/**
	 * Return the time at which the call has ended.
	 */
	long call(List<Delivery> deliveries, Consumer<Object, Object> consumer, Shift shift, long now) {
		if (this.info != null) {
			deliveries.forEach((delivery) -> delivery.decoded().headers().add(this.info));
		}
		Call call = this.invoker.call(deliveries);
		Delivery first = deliveries.get(0);
		// Its partition may go, or its container pause, while another consumer's call has
		// its key
		if (this.parallelism.limit() > 1 && first.keyHash() != 0
				&& !this.parallelism.take(first.keyHash(), call, () -> !first.mayBegin() || this.host.isHalted())) {
			call.withdraw(0);
			return this.loop.now();
		}
		try {
			call.begin(this.meters.begin(deliveries, now));
		}
		catch (RuntimeException ex) {
			this.error.failed(ex);
			call.withdraw(this.error.retryAt());
			return this.loop.now();
		}
		this.error.succeeded();
		Duration timeout = OperationAttempt.of(first).policy().settings().callTimeout();
		if (timeout != null) {
			call.timer = new CallTimer(call, timeout, shift, this.timers, this.loop.now());
		}
		RuntimeException failure;
		try {
			failure = this.boundary.around(call, () -> this.invoker.invoke(call, consumer));
		}
		catch (Error ex) {
			// The container stops, and the records are left to their next owner
			this.loop.settlement().giveBack(call.deliveries, Long.MAX_VALUE);
			end(call, new ListenerExecutionFailedException("Listener failed", ex));
			throw ex;
		}
		return end(call, failure);
	}

	private long end(Call call, @Nullable RuntimeException failure) {
		// A listener may restore the flag, and Kafka's clients would throw for ever
		Thread.interrupted();
		call.measurement().returned(failure);
		long now = this.loop.now();
		call.returned(failure, now);
		if (this.cancelsResults && call.result != null) {
			this.cancellable.add(call);
			call.result.whenComplete((value, thrown) -> this.cancellable.remove(call));
		}
		return now;
	}

	/**
	 * If the application has asked for that, wait for the outstanding results until a
	 * deadline, and cancel the rest.
	 */
	void cancelResults(long deadline) {
		try {
			this.loop.rest(deadline, this.cancellable::isEmpty);
		}
		finally {
			this.cancellable.forEach(Call::cancel);
		}
	}

	/**
	 * End the calls whose time is up.
	 * @return when to do so again
	 */
	long checkTimers() {
		long next = Long.MAX_VALUE;
		for (CallTimer timer : this.timers) {
			next = Math.min(next, timer.check(this.loop.now()));
		}
		return next;
	}

}
