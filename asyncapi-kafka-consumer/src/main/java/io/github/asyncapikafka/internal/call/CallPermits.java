package io.github.asyncapikafka.internal.call;

import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.errors.InterruptException;

/**
 * Limits how many calls of one listener run at once, across all of its consumers. Those
 * who wait are served in order.
 */
public final class CallPermits extends Semaphore {

	private int limit;

	public CallPermits() {
		super(0, true);
	}

	public synchronized void setLimit(int limit) {
		release(Math.max(0, limit - this.limit));
		reducePermits(Math.max(0, this.limit - limit));
		this.limit = limit;
	}

	/**
	 * Take a permit. An interrupt is thrown as Kafka's clients throw it.
	 * @param millis the longest wait
	 * @return whether one was taken
	 */
	public boolean take(long millis) {
		try {
			return tryAcquire(millis, TimeUnit.MILLISECONDS);
		}
		catch (InterruptedException ex) {
			throw new InterruptException(ex);
		}
	}

}
