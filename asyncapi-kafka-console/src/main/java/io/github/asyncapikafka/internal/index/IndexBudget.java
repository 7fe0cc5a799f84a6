package io.github.asyncapikafka.internal.index;

import java.util.concurrent.atomic.AtomicLong;

/**
 * The room for letters that the indexes of all DLQs share. A tenth of it is set aside in
 * equal parts, so that one flooded DLQ cannot hide the few letters of another.
 */
final class IndexBudget {

	private final AtomicLong used = new AtomicLong();

	private final long capacity;

	private final int dlqs;

	IndexBudget(long capacity, int dlqs) {
		this.capacity = capacity;
		this.dlqs = Math.max(1, dlqs);
	}

	/** Return a budget of a quarter of the heap. */
	static IndexBudget ofTheHeap(int dlqs) {
		return new IndexBudget(Math.min(Integer.MAX_VALUE / 2, Runtime.getRuntime().maxMemory() / 4 / Rows.BYTES_EACH),
				dlqs);
	}

	long capacity() {
		return this.capacity;
	}

	void change(long letters) {
		this.used.addAndGet(letters);
	}

	/** Return whether an index of some size may not grow. */
	boolean isSpent(long size) {
		long setAside = this.capacity / 10;
		return size >= setAside / this.dlqs && this.used.get() >= this.capacity - setAside;
	}

}
