package io.github.asyncapikafka.internal.settle;

import java.util.Comparator;

import org.jspecify.annotations.Nullable;

/**
 * Chooses the one record that a consumer tries during an operation's outage. Untried
 * records come first, a partition's next and its newest in turn, since those that have
 * failed may all need the same thing.
 */
final class Prober {

	private static final long LONGEST_LOOK_MILLIS = 20;

	/** Until an outage is this old, the records at hand are enough to choose from. */
	private static final long YOUNG_MILLIS = 50;

	final Waitlist waitlist;

	private final Outage outage;

	private final RunQueue runQueue;

	/** The waiting record that is to be probed beside the breaker's own pace. */
	private @Nullable Delivery inTurn;

	/**
	 * Whether this consumer's last turn has failed, so that another's should come first.
	 */
	private boolean failedLast;

	/** The latest probe that this consumer has offered. */
	private @Nullable Delivery offered;

	Prober(Outage outage, RunQueue runQueue) {
		this.waitlist = new Waitlist(outage, runQueue);
		this.outage = outage;
		this.runQueue = runQueue;
	}

	/**
	 * Count a call that has found something unavailable.
	 * @param first its first record
	 */
	void failed(Delivery first, FailedCall failure, long now) {
		if (this.outage.isProbe(first)) {
			first.ledger.probesNewest ^= first.hold == null;
			this.failedLast = true;
		}
		this.outage.failed(first, failure, first != this.inTurn, now);
		this.inTurn = (first != this.inTurn) ? this.inTurn : null;
		this.waitlist.count(now);
	}

	/**
	 * Offer a probe, if there is an outage and it is time for one.
	 */
	@Nullable Delivery offer(long now) {
		if (!this.outage.holds()) {
			this.inTurn = null;
			return null;
		}
		if (this.offered != null && this.offered.state.isOffered() && this.outage.isProbe(this.offered)) {
			// Another thread is about to call it
			return null;
		}
		for (Ledger ledger : this.waitlist.ledgers) {
			this.runQueue.rewind(ledger);
			ledger.passBlocked(now);
		}
		if (this.inTurn == null || this.inTurn.state != State.HELD) {
			this.inTurn = this.waitlist.isProbeDue(now) ? this.waitlist.nextInTurn(now) : null;
		}
		if (this.inTurn != null && claim(this.inTurn, false, now)) {
			return this.inTurn;
		}
		if (this.outage.nextProbe(true, rank(true), now) > now) {
			return null;
		}
		Delivery probe = this.waitlist.ledgers.stream()
			.filter((ledger) -> !ledger.isPaused() && ledger.waiting.size() > 0 && !ledger.checkpoint.crowded)
			.min(Comparator.comparingInt((ledger) -> ledger.unavailable))
			.map((ledger) -> ledger.probesNewest ? newest(ledger) : ledger.waiting.first())
			.or(() -> this.waitlist.ledgers.stream()
				.filter((ledger) -> !ledger.isPaused() && ledger.woken.size() > 0)
				.findFirst()
				.map((ledger) -> ledger.woken.first()))
			.orElseGet(() -> this.waitlist.firstDue(now));
		return (probe != null && claim(probe, true, now)) ? probe : null;
	}

	private boolean claim(Delivery probe, boolean paced, long now) {
		Ledger ledger = probe.ledger;
		if (probe.wire == null) {
			ledger.reloads.requestProbe(probe);
			return false;
		}
		boolean ahead = probe.hold == null && probe != ledger.waiting.first();
		if (ledger.isPaused() || ledger.rateLimit.available(now) == 0
				|| !this.outage.claimProbe(probe, paced, rank(probe.hold == null), now)) {
			return false;
		}
		probe.ahead |= ahead;
		this.offered = probe;
		this.failedLast = false;
		return true;
	}

	private int rank(boolean untried) {
		return (untried ? 2 : 0) + (this.failedLast ? 0 : 1);
	}

	/**
	 * Return the first untried record of the newest key that is not blocked, since a
	 * probe overtakes none of its own key.
	 */
	private static @Nullable Delivery newest(Ledger ledger) {
		Delivery newest = ledger.waiting.last();
		while (newest != null && newest.previous != null && ledger.order.isBlocked(newest)) {
			newest = newest.previous;
		}
		int key = (newest != null) ? newest.keyHash() : 0;
		Delivery first = (key != 0) ? ledger.waiting.first() : newest;
		while (first != null && first.keyHash() != key) {
			first = first.next;
		}
		return first;
	}

	/**
	 * Return whether the outage may be over in a moment, so that there is no need to
	 * fetch.
	 */
	boolean isBrief(long now) {
		return this.outage.holds() && this.outage.age(now) < YOUNG_MILLIS
				&& this.waitlist.ledgers.stream().anyMatch((ledger) -> ledger.waiting.size() > 0);
	}

	/**
	 * Return when to look again. Another consumer may end the outage at any time.
	 */
	long nextLook(long now) {
		if (!this.outage.holds()) {
			return this.waitlist.nextWake();
		}
		long look = now + Math.max(1, Math.min(this.outage.age(now) / 4, LONGEST_LOOK_MILLIS));
		long probe = this.outage.nextProbe(true, rank(true), now);
		return !this.waitlist.hasWaiting() ? Long.MAX_VALUE : (probe > now + 1) ? Math.min(look, probe) : look;
	}

}
