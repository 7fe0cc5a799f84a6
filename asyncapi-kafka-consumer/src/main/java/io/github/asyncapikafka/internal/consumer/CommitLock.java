package io.github.asyncapikafka.internal.consumer;

import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

import io.github.asyncapikafka.internal.inspection.Deadline;
import org.apache.kafka.common.errors.InterruptException;

/**
 * Keeps a consumer's own commits apart from its shared transactions. It is held from when
 * offsets are worked out until their commit's outcome is known.
 * <p>
 * The transactions' thread may need Kafka's consumer to learn that outcome, and then
 * leaves an errand for the consumer's thread. That thread therefore runs errands even
 * while it waits for the lock.
 */
final class CommitLock {

	private static final long ERRAND_MILLIS = 10;

	private final Lock lock = new ReentrantLock(true);

	private final Queue<Runnable> errands = new ConcurrentLinkedQueue<>();

	/**
	 * Do work under the lock, on the transactions' thread.
	 */
	<T> T hold(Supplier<T> work) {
		this.lock.lock();
		return andUnlock(work);
	}

	/**
	 * Do work under the lock if that comes free in time, on the consumer's thread.
	 */
	<T> T tryHold(Duration wait, Supplier<T> work, T otherwise) {
		return (this.lock.tryLock() || (!wait.isZero() && await(Deadline.in(wait)))) ? andUnlock(work) : otherwise;
	}

	private boolean await(Deadline deadline) {
		try {
			do {
				runErrands();
				if (this.lock.tryLock(ERRAND_MILLIS, TimeUnit.MILLISECONDS)) {
					return true;
				}
			}
			while (!deadline.hasPassed());
			return false;
		}
		catch (InterruptedException ex) {
			throw new InterruptException(ex);
		}
	}

	private <T> T andUnlock(Supplier<T> work) {
		try {
			return work.get();
		}
		finally {
			this.lock.unlock();
		}
	}

	void leaveErrand(Runnable errand) {
		this.errands.add(errand);
	}

	void runErrands() {
		for (Runnable errand = this.errands.poll(); errand != null; errand = this.errands.poll()) {
			errand.run();
		}
	}

}
