package io.github.asyncapikafka.internal.settle;

import java.util.Collection;
import java.util.function.Predicate;

/**
 * What one consumer has of the records that wait for one attempt.
 *
 * @param parked how many wait in the main topic, in key order
 * @param earliestDue when the first of all that are unfinished is due by the wall clock,
 * or {@link Long#MAX_VALUE}
 */
public record Retries(int parked, long earliestDue) {

	public static final Retries NONE = new Retries(0, Long.MAX_VALUE);

	static Retries of(Collection<Ledger> ledgers, Predicate<Attempt> attempt) {
		int parked = 0;
		long earliest = Long.MAX_VALUE;
		for (Ledger ledger : ledgers) {
			for (Delivery entry : ledger.entries) {
				if (!entry.state.isDone() && entry.attempt.number() > 1 && attempt.test(entry.attempt)) {
					parked += entry.hasTrace() ? 1 : 0;
					earliest = Math.min(earliest, entry.due + ledger.wallOffset());
				}
			}
		}
		return new Retries(parked, earliest);
	}

	public Retries and(Retries other) {
		return new Retries(this.parked + other.parked, Math.min(this.earliestDue, other.earliestDue));
	}

}
