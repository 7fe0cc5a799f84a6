package io.github.asyncapikafka.internal.call;

import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

import io.github.asyncapikafka.internal.forward.Failure;
import io.github.asyncapikafka.retry.CallTimeoutException;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.listener.ListenerExecutionFailedException;

/**
 * Ends one call at its time-out: its thread is interrupted, or its result cancelled.
 */
final class CallTimer {

	/** How long a thread has to answer its interrupt, before others go on without it. */
	private static final long GRACE_MILLIS = 100;

	final Shift shift;

	private final Call call;

	private final Duration timeout;

	private final Set<CallTimer> running;

	private long deadline;

	/** The thread that is in the listener, guarded by the shift. */
	private @Nullable Thread thread;

	private volatile boolean expired;

	/**
	 * Start a timer.
	 * @param running those of its consumer, which has to {@link #check} them
	 */
	CallTimer(Call call, Duration timeout, Shift shift, Set<CallTimer> running, long now) {
		this.call = call;
		this.timeout = timeout;
		this.shift = shift;
		this.running = running;
		this.deadline = now + timeout.toMillis();
		running.add(this);
	}

	/**
	 * Run the listener, which alone may be interrupted.
	 */
	void around(Runnable listening) {
		synchronized (this.shift) {
			this.thread = Thread.currentThread();
		}
		try {
			listening.run();
		}
		finally {
			synchronized (this.shift) {
				this.thread = null;
				Thread.interrupted();
			}
		}
	}

	boolean isExpired() {
		return this.expired;
	}

	RuntimeException failure(@Nullable Throwable thrown) {
		return new ListenerExecutionFailedException("Listener failed",
				new CallTimeoutException(this.timeout, (thrown != null) ? Failure.of(thrown).own() : null));
	}

	void stop() {
		this.running.remove(this);
	}

	/**
	 * Do what is due, on the consumer's thread.
	 * @return when to check again
	 */
	long check(long now) {
		if (now < this.deadline) {
			return this.deadline;
		}
		this.deadline = now + GRACE_MILLIS;
		synchronized (this.shift) {
			if (this.thread != null && !this.expired) {
				this.expired = true;
				this.thread.interrupt();
			}
			else if (this.thread != null && !this.shift.isAbandoned()) {
				this.call.overdue(failure(null), now);
				this.shift.abandon();
			}
		}
		CompletableFuture<?> result = this.call.result;
		if (result != null && !result.isDone()) {
			this.expired = true;
			result.cancel(true);
		}
		if (!this.call.isOpen()) {
			stop();
		}
		return this.deadline;
	}

}
