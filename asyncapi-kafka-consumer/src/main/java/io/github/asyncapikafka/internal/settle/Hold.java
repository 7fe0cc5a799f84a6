package io.github.asyncapikafka.internal.settle;

import io.github.asyncapikafka.internal.position.Position;

/**
 * The wait of one record for something that is unavailable.
 *
 * @param since when it first failed so
 * @param failures how often it has failed so in a call of its own
 * @param notBefore the time before which not even a probe takes it
 * @param due when its own back-off ends
 * @param company the most records that its next call may have
 * @param cause the class of the latest exception's root cause
 */
record Hold(long since, int failures, long notBefore, long due, int company, String cause) {

	private static final long FIRST_BACK_OFF_MILLIS = 1000;

	private static final long LONGEST_BACK_OFF_MILLIS = 300_000;

	/** A record that has timed out waits this many times as long as its call took. */
	private static final int TIME_OUT_FACTOR = 10;

	/**
	 * Return a record's wait after a failure.
	 * @param records how many the call had
	 */
	static Hold after(Delivery delivery, FailedCall failure, int records, long now) {
		Hold earlier = delivery.hold;
		long maxHold = delivery.ledger.outage.maxHoldMillis;
		long since = (earlier != null) ? earlier.since : now;
		int failures = ((earlier != null) ? earlier.failures : 0) + ((records == 1) ? 1 : 0);
		long notBefore = now + Math.max(Math.min(failure.namedDelay(), maxHold) + 1,
				failure.timedOut() ? TIME_OUT_FACTOR * (now - delivery.since) : 0);
		long backOff = (records == 1)
				? Math.min(FIRST_BACK_OFF_MILLIS << Math.min(failures - 1, 9), LONGEST_BACK_OFF_MILLIS) : 0;
		return new Hold(since, failures, notBefore,
				Math.max(notBefore, Math.min(now + backOff, delivery.ledger.outage.endOfHold(since, now))),
				Math.max(1, records / 2), failure.causeName());
	}

	static Hold of(Position.Wait stored, long wallOffset) {
		return new Hold(stored.since() - wallOffset, stored.failures(), stored.notBefore() - wallOffset,
				stored.due() - wallOffset, 1, stored.cause());
	}

	Position.Wait toStored(long wallOffset) {
		return new Position.Wait(this.since + wallOffset, this.failures, this.notBefore + wallOffset,
				this.due + wallOffset, this.cause);
	}

	/**
	 * Return this wait without some time that does not count towards its limit.
	 */
	Hold without(long millis) {
		return new Hold(this.since + millis, this.failures, this.notBefore, this.due, this.company, this.cause);
	}

	/**
	 * Return the wait of a record that has waited out, and is parked until a time.
	 */
	Hold until(long due) {
		return new Hold(this.since, this.failures, due, due, 1, this.cause);
	}

}
