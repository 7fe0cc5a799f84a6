package io.github.asyncapikafka.internal.settle;

import org.jspecify.annotations.Nullable;

/**
 * How many records are in each state; for the three ends, how many have reached it.
 */
final class StateCounts {

	private final int[] counts = new int[State.values().length];

	private final @Nullable StateCounts total;

	StateCounts(@Nullable StateCounts total) {
		this.total = total;
	}

	void add(State state, int change) {
		this.counts[state.ordinal()] += change;
		if (this.total != null) {
			this.total.counts[state.ordinal()] += change;
		}
	}

	int of(State state) {
		return this.counts[state.ordinal()];
	}

}
