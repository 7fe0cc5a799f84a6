package io.github.asyncapikafka.internal.timing;

import java.time.Instant;
import java.time.temporal.ChronoUnit;

/**
 * The JVM's monotonic clock, which starts at the wall clock's time.
 */
final class SystemTicker implements Ticker {

	private final long origin = ChronoUnit.NANOS.between(Instant.EPOCH, Instant.now()) - System.nanoTime();

	private volatile long wallOffset;

	@Override
	public long now() {
		return (this.origin + System.nanoTime()) / 1_000_000;
	}

	@Override
	public long wallOffset() {
		// The offset changes only when the wall clock has stepped, and not with rounding
		long before = now();
		long wall = System.currentTimeMillis();
		long after = now();
		if (wall < before + this.wallOffset - 1 || wall > after + this.wallOffset + 1) {
			this.wallOffset = wall - after;
		}
		return this.wallOffset;
	}

}
