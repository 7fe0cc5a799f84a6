package io.github.asyncapikafka.deadletter;

/**
 * The offsets of one partition from {@code from} up to, but not including, {@code to}.
 */
record Range(long from, long to) {

	boolean isEmpty() {
		return this.from >= this.to;
	}

	Range startingAt(long offset) {
		return new Range(Math.max(this.from, offset), this.to);
	}

}
