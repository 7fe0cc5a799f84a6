package io.github.asyncapikafka.internal.call;

import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.ListenerExecutionFailedException;
import org.springframework.kafka.listener.adapter.InvocationResult;
import org.springframework.kafka.support.Acknowledgment;
import org.springframework.kafka.support.SendResult;
import org.springframework.messaging.Message;
import org.springframework.util.ClassUtils;

/**
 * Holds a call open until its asynchronous result has completed and the broker has its
 * replies. Spring Kafka's adapter would not look at a reply's outcome, and would swallow
 * an exception in sending it.
 */
final class AsyncReplies {

	private static final boolean REACTOR_PRESENT = ClassUtils.isPresent("reactor.core.publisher.Mono",
			AsyncReplies.class.getClassLoader());

	/** The adapter passes nothing of the call to its template, but calls it directly. */
	private static final ThreadLocal<@Nullable Call> replying = new ThreadLocal<>();

	private AsyncReplies() {
	}

	/**
	 * Deal with what a listener or its error handler has returned.
	 * @param reply has the adapter send the reply for a plain value
	 * @param recover has the adapter call the listener's error handler, or throw
	 */
	static void handle(Object returned, @Nullable Acknowledgment acknowledgment,
			java.util.function.Consumer<Object> reply,
			java.util.function.Consumer<ListenerExecutionFailedException> recover) {
		if (!(acknowledgment instanceof Call call)) {
			throw new IllegalStateException(
					"Advice around a listener that returns a result must pass its Acknowledgment on");
		}
		CompletableFuture<?> future = futureOf(returned);
		if (future == null) {
			reply(call, returned, reply);
			return;
		}
		call.expect();
		call.result = future;
		future.whenComplete((value, thrown) -> {
			if (call.isCancelled() || (thrown != null && call.hasTimedOut())) {
				call.arrived(new ListenerExecutionFailedException("The result was cancelled", thrown));
				return;
			}
			RuntimeException failure = null;
			try {
				call.measurement().inScope(() -> {
					if (thrown != null) {
						recover.accept(new ListenerExecutionFailedException("The listener's result failed",
								(thrown instanceof CompletionException && thrown.getCause() != null) ? thrown.getCause()
										: thrown));
					}
					else if (value != null) {
						reply(call, (returned instanceof InvocationResult invocation)
								? new InvocationResult(value, invocation.sendTo(), invocation.messageReturnType())
								: value, reply);
					}
				});
				call.complete();
			}
			catch (Exception | Error ex) {
				// No container would see an error that is thrown on this thread
				failure = (ex instanceof ListenerExecutionFailedException own) ? own
						: new ListenerExecutionFailedException("Listener failed", ex);
			}
			call.arrived(failure);
		});
	}

	/**
	 * Return what a method has returned as a future, or {@code null} for a plain value.
	 */
	static @Nullable CompletableFuture<?> futureOf(Object returned) {
		Object result = (returned instanceof InvocationResult invocation) ? invocation.result() : returned;
		return (REACTOR_PRESENT && result instanceof Mono<?> mono) ? mono.toFuture()
				: (result instanceof CompletableFuture<?> given) ? given : null;
	}

	private static void reply(Call call, Object value, java.util.function.Consumer<Object> reply) {
		Call outer = replying.get();
		replying.set(call);
		try {
			reply.accept(value);
		}
		finally {
			replying.set(outer);
		}
	}

	/**
	 * Send replies, and fail the call if that throws.
	 */
	static void send(Runnable sending) {
		try {
			sending.run();
		}
		catch (Exception | Error ex) {
			await(CompletableFuture.failedFuture(ex));
		}
	}

	private static <T> CompletableFuture<T> await(CompletableFuture<T> sent) {
		Call call = Objects.requireNonNull(replying.get());
		call.expect();
		sent.whenComplete((result, thrown) -> call.arrived(
				(thrown != null) ? new ListenerExecutionFailedException("The reply could not be sent", thrown) : null));
		return sent;
	}

	/**
	 * Return a template that sends with another, and holds the call open for each send.
	 */
	static <K, V> KafkaTemplate<K, V> awaiting(KafkaTemplate<K, V> template) {
		return new KafkaTemplate<>(template.getProducerFactory()) {

			@Override
			public CompletableFuture<SendResult<K, V>> send(Message<?> message) {
				return await(template.send(message));
			}

			@Override
			public CompletableFuture<SendResult<K, V>> send(String topic, @Nullable V data) {
				return await(template.send(topic, data));
			}

		};
	}

}
