package io.github.asyncapikafka.internal.consumer;

/**
 * Notices a broker that throttles commits, by holding them back or by refusing them. The
 * consumer would otherwise spend most of its time waiting for it.
 */
final class CommitPace {

	/** Event Hubs takes four commits a second for each partition. */
	static final long THROTTLED_MILLIS = 250;

	private static final long SLOW_MILLIS = 100;

	/** One slow commit alone is more likely a pause or a new coordinator. */
	private static final long REPEAT_MILLIS = 2000;

	private static final long MEMORY_MILLIS = 60_000;

	private long resistedAt;

	private long throttledUntil;

	void answered(long sentAt, long now, boolean accepted) {
		if (!accepted || now - sentAt >= SLOW_MILLIS) {
			if (sentAt - this.resistedAt < REPEAT_MILLIS) {
				this.throttledUntil = now + MEMORY_MILLIS;
			}
			this.resistedAt = now;
		}
	}

	/**
	 * Return the time to leave between two commits.
	 */
	long pause(long now) {
		return (now < this.throttledUntil) ? THROTTLED_MILLIS : 0;
	}

}
