package io.github.asyncapikafka.internal.container;

import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;

import org.jspecify.annotations.Nullable;

import org.springframework.core.task.SimpleAsyncTaskExecutor;

/**
 * The threads that run one consumer's calls in parallel. Each takes one record after
 * another for as long as there are any, and starts a further thread only when it leaves a
 * record behind. So quick calls cost no hand-over.
 */
final class Workers {

	private final AtomicInteger active = new AtomicInteger();

	/** Whether a thread is on its way to its first record. */
	private final AtomicBoolean starting = new AtomicBoolean();

	private final int limit;

	private final Executor threads;

	private final BooleanSupplier hasWork;

	private final java.util.function.Consumer<Runnable> work;

	private volatile @Nullable Error fatal;

	/**
	 * Create an instance.
	 * @param hasWork says whether a call could begin
	 * @param work runs calls while there are any, and its argument as each begins
	 */
	Workers(String name, Parallelism parallelism, BooleanSupplier hasWork, java.util.function.Consumer<Runnable> work) {
		this.limit = parallelism.limit();
		this.hasWork = hasWork;
		this.work = work;
		SimpleAsyncTaskExecutor threads = new SimpleAsyncTaskExecutor(name + "-P-");
		threads.setVirtualThreads(parallelism.usesVirtualThreads());
		this.threads = parallelism.usesVirtualThreads() ? threads
				: Executors.newCachedThreadPool(threads::createThread);
	}

	/**
	 * Start a thread, if there is a call for it and room.
	 */
	void wake() {
		// A thread that gives up looks again afterwards, so no wake-up is lost
		if (this.active.get() < this.limit && !this.starting.get() && this.hasWork.getAsBoolean()
				&& this.starting.compareAndSet(false, true)) {
			if (this.active.incrementAndGet() <= this.limit) {
				this.threads.execute(new Worker());
			}
			else {
				this.active.decrementAndGet();
				this.starting.set(false);
			}
		}
	}

	/**
	 * Return an error that has to stop the container, which only the consumer's thread
	 * can do.
	 */
	@Nullable Error fatal() {
		return this.fatal;
	}

	void close() {
		if (this.threads instanceof ExecutorService pool) {
			pool.shutdown();
		}
	}

	private final class Worker implements Runnable {

		private boolean started;

		@Override
		public void run() {
			try {
				Workers.this.work.accept(this::callBegins);
			}
			catch (Error ex) {
				Workers.this.fatal = ex;
			}
			finally {
				Workers.this.active.decrementAndGet();
				hasStarted();
			}
			wake();
		}

		private void callBegins() {
			hasStarted();
			wake();
		}

		private void hasStarted() {
			if (!this.started) {
				this.started = true;
				Workers.this.starting.set(false);
			}
		}

	}

}
