package io.github.asyncapikafka.internal.settle;

import io.github.asyncapikafka.internal.timing.Ticker;

/**
 * A clock that the test sets.
 */
public final class SimulatedTicker implements Ticker {

	public long now = 1_000_000;

	public long wallOffset;

	@Override
	public long now() {
		return this.now;
	}

	@Override
	public long wallOffset() {
		return this.wallOffset;
	}

}
