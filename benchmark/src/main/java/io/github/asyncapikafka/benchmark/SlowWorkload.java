package io.github.asyncapikafka.benchmark;

import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.locks.LockSupport;

import static org.awaitility.Awaitility.await;

/**
 * Calls that wait, as for I/O. The run fails if a record comes out of its key's order.
 */
final class SlowWorkload extends Workload {

	private static final double SECONDS = 3;

	private final Set<Integer> failed = ConcurrentHashMap.newKeySet();

	private final AtomicIntegerArray next;

	private final AtomicInteger overtakes = new AtomicInteger();

	private final int millis;

	private final int failOnceEvery;

	SlowWorkload(Keys backlog, int millis, int failOnceEvery) {
		super(backlog.records(), 0);
		this.next = new AtomicIntegerArray(backlog.keys());
		this.millis = millis;
		this.failOnceEvery = failOnceEvery;
	}

	@Override
	void handle(int id) {
		started();
		if (this.millis > 0) {
			LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(this.millis));
		}
		if (this.failOnceEvery > 0 && id % this.failOnceEvery == 1 && this.failed.add(id)) {
			throw new IllegalStateException("Not this time");
		}
		int keys = this.next.length();
		if (keys > 0 && this.next.getAndIncrement(id % keys) != id / keys) {
			this.overtakes.incrementAndGet();
		}
		done(id);
	}

	/**
	 * Wait until the backlog is drained or the time is up, and return the records a
	 * second.
	 */
	double awaitRate() {
		return awaitRate(((this.failOnceEvery > 0) ? 2 : 1) * SECONDS);
	}

	double awaitRate(double seconds) {
		await().atMost(Duration.ofMinutes(1))
			.pollInterval(Duration.ofMillis(50))
			.until(() -> healthyDone() || seconds() > seconds);
		checkOrder();
		return rate(0);
	}

	@Override
	void checkOrder() {
		if (this.overtakes.get() > 0) {
			throw new IllegalStateException(this.overtakes + " records ran out of order");
		}
	}

}
