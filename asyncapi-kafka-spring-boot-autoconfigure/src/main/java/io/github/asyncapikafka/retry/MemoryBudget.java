package io.github.asyncapikafka.retry;

import java.util.concurrent.atomic.AtomicLong;

/**
 * Counts the bytes of records that all consumers together keep in memory for one purpose.
 */
final class MemoryBudget {

	private static final long LIMIT_BYTES = 24 * 1024 * 1024;

	private final AtomicLong used = new AtomicLong();

	void add(long bytes) {
		this.used.addAndGet(bytes);
	}

	boolean isExceeded() {
		return this.used.get() > LIMIT_BYTES;
	}

}
