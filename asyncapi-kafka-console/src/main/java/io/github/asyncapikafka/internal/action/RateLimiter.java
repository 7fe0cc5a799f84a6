package io.github.asyncapikafka.internal.action;

import org.jspecify.annotations.Nullable;

/**
 * Spreads calls evenly over time. Time without calls does not allow a burst afterwards.
 */
final class RateLimiter {

	private static final double BURST_SECONDS = 0.02;

	private final @Nullable Double rate;

	private double allowance = 1;

	private long time = System.nanoTime();

	RateLimiter(@Nullable Double rate) {
		this.rate = rate;
	}

	synchronized int take(int wanted) {
		if (this.rate == null) {
			return wanted;
		}
		long now = System.nanoTime();
		this.allowance = Math.min(1 + this.rate * BURST_SECONDS, this.allowance + this.rate * (now - this.time) / 1e9);
		this.time = now;
		int taken = (int) Math.min(wanted, this.allowance);
		this.allowance -= taken;
		return taken;
	}

}
