package io.github.asyncapikafka.internal.call;

import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;

/**
 * The threads that run one consumer's calls in parallel. Each takes one record after
 * another for as long as there are any, and wakes a further thread only when it leaves a
 * record behind. So quick calls cost no hand-over.
 */
final class Workers {

	private final AtomicInteger active = new AtomicInteger();

	/** The threads that have run out of records. They live as long as the consumer. */
	private final AtomicInteger idle = new AtomicInteger();

	private final Semaphore wakeUps = new Semaphore(0);

	/** Whether a thread is on its way to its first record. */
	private final AtomicBoolean starting = new AtomicBoolean();

	private final int limit;

	private final CallHost host;

	private final BooleanSupplier hasWork;

	private final BiConsumer<Runnable, Shift> work;

	private final Runnable onAbandoned;

	private volatile boolean closed;

	/**
	 * Create an instance.
	 * @param hasWork says whether a call could begin
	 * @param work runs calls while there are any, and its first argument as each begins
	 * @param onAbandoned gives back what a thread holds that is stuck in a call
	 */
	Workers(CallContext context, BooleanSupplier hasWork, BiConsumer<Runnable, Shift> work, Runnable onAbandoned) {
		this.onAbandoned = onAbandoned;
		this.limit = context.settings().parallelism().limit();
		this.host = context.host();
		this.hasWork = hasWork;
		this.work = work;
	}

	/**
	 * Set a thread to work, if there is a call for it and room.
	 */
	void wake() {
		// A thread that gives up looks again afterwards, so no wake-up is lost
		if (this.active.get() < this.limit && !this.starting.get() && this.hasWork.getAsBoolean()
				&& this.starting.compareAndSet(false, true)) {
			if (this.active.incrementAndGet() > this.limit) {
				this.active.decrementAndGet();
				this.starting.set(false);
			}
			else if (this.idle.getAndUpdate((count) -> Math.max(0, count - 1)) > 0) {
				this.wakeUps.release();
			}
			else {
				this.host.startThread(new Worker());
			}
		}
	}

	void close() {
		this.closed = true;
		this.wakeUps.release(this.limit);
	}

	private final class Worker implements Runnable {

		private final Shift shift = new Shift(() -> {
			Workers.this.onAbandoned.run();
			Workers.this.active.decrementAndGet();
		});

		private boolean started;

		@Override
		public void run() {
			while (!Workers.this.closed) {
				this.started = false;
				try {
					Workers.this.work.accept(this::callBegins, this.shift);
				}
				catch (RuntimeException | Error ex) {
					Workers.this.host.fail(ex);
				}
				if (this.shift.isAbandoned()) {
					return;
				}
				Workers.this.idle.incrementAndGet();
				Workers.this.active.decrementAndGet();
				callBegins();
				Workers.this.wakeUps.acquireUninterruptibly();
			}
		}

		private void callBegins() {
			if (!this.started) {
				this.started = true;
				Workers.this.starting.set(false);
			}
			wake();
		}

	}

}
