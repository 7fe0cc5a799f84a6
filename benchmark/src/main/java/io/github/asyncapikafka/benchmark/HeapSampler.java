package io.github.asyncapikafka.benchmark;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Collects this JVM's garbage every second, and notes the most heap that was left in use.
 */
final class HeapSampler implements AutoCloseable {

	private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();

	private final AtomicLong peak = new AtomicLong();

	HeapSampler() {
		this.timer.scheduleWithFixedDelay(this::sample, 1, 1, TimeUnit.SECONDS);
	}

	private void sample() {
		System.gc();
		// As the collector left it, since other threads allocate again at once
		long used = ManagementFactory.getMemoryPoolMXBeans()
			.stream()
			.filter((pool) -> pool.getType() == MemoryType.HEAP)
			.mapToLong((pool) -> pool.getCollectionUsage().getUsed())
			.sum();
		this.peak.accumulateAndGet(used, Math::max);
	}

	Map<String, Double> figures() {
		sample();
		return Map.of("peak MB in use after a collection", this.peak.get() / 1048576.0);
	}

	@Override
	public void close() {
		this.timer.shutdownNow();
	}

}
