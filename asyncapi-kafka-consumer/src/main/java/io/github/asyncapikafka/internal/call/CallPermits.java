package io.github.asyncapikafka.internal.call;

import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.errors.InterruptException;

/**
 * Limits how many calls of one listener run at once, across all of its consumers. Those
 * who wait are served in order.
 */
public final class CallPermits {

	private final Permits permits = new Permits();

	private int limit;

	public synchronized void setLimit(int limit) {
		this.permits.change(limit - this.limit);
		this.limit = limit;
	}

	public boolean acquire(long millis) {
		try {
			return this.permits.tryAcquire(millis, TimeUnit.MILLISECONDS);
		}
		catch (InterruptedException ex) {
			throw new InterruptException(ex);
		}
	}

	public void release() {
		this.permits.release();
	}

	boolean areAwaited() {
		return this.permits.hasQueuedThreads();
	}

	private static final class Permits extends Semaphore {

		Permits() {
			super(0, true);
		}

		void change(int difference) {
			release(Math.max(0, difference));
			reducePermits(Math.max(0, -difference));
		}

	}

}
