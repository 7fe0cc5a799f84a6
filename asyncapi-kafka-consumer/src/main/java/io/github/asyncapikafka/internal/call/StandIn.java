package io.github.asyncapikafka.internal.call;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

import org.apache.kafka.clients.consumer.Consumer;
import org.jspecify.annotations.Nullable;

import org.springframework.util.Assert;
import org.springframework.util.ReflectionUtils;

/**
 * Makes calls in place of a consumer's thread, which waits meanwhile and watches their
 * time. So a call that never returns costs a thread, and not the consumer.
 */
final class StandIn implements InvocationHandler {

	private static final long LOOK_MILLIS = 20;

	private final BlockingQueue<Runnable> tasks = new LinkedBlockingQueue<>();

	private final CallHost host;

	private final Consumer<Object, Object> consumer;

	private final Consumer<Object, Object> lent;

	final Shift shift;

	private volatile boolean closed;

	@SuppressWarnings("unchecked")
	StandIn(CallHost host, Runnable onAbandoned) {
		this.host = host;
		this.lent = (Consumer<Object, Object>) Proxy.newProxyInstance(Consumer.class.getClassLoader(),
				new Class<?>[] { Consumer.class }, this);
		this.consumer = host.consumer();
		this.shift = new Shift(() -> {
			onAbandoned.run();
			close();
		});
		host.startThread(() -> {
			while (!this.closed) {
				try {
					this.tasks.take().run();
				}
				catch (InterruptedException ex) {
					// A listener has restored the flag
				}
			}
		});
	}

	/**
	 * Have work done, and wait until it is, or until the shift is abandoned.
	 * @param work is given the consumer
	 * @param watch checks the timers, and returns the milliseconds until it has to again
	 */
	void run(java.util.function.Consumer<Consumer<Object, Object>> work, LongSupplier watch) {
		FutureTask<Boolean> task = new FutureTask<>(() -> work.accept(this.lent), true);
		this.tasks.add(task);
		boolean interrupted = false;
		for (long millis = watch.getAsLong(); !this.shift.isAbandoned(); millis = watch.getAsLong()) {
			try {
				task.get(Math.min(millis, LOOK_MILLIS), TimeUnit.MILLISECONDS);
				break;
			}
			catch (ExecutionException ex) {
				ReflectionUtils.rethrowRuntimeException(Objects.requireNonNull(ex.getCause()));
			}
			catch (java.util.concurrent.TimeoutException ex) {
				// A thread that could not be set up stops the container, and takes no
				// task
				if (this.host.isHalted() && this.tasks.remove(task)) {
					break;
				}
			}
			catch (InterruptedException ex) {
				// The consumer is lent out, so this thread cannot go on yet
				interrupted = true;
			}
		}
		if (interrupted) {
			Thread.currentThread().interrupt();
		}
	}

	@Override
	public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) {
		synchronized (this.shift) {
			Assert.state(!this.shift.isAbandoned(),
					"The consumer cannot be used by a call that has outlasted its call-timeout");
			return ReflectionUtils.invokeMethod(method, this.consumer, arguments);
		}
	}

	void close() {
		this.closed = true;
		this.tasks.add(() -> {
		});
	}

}
