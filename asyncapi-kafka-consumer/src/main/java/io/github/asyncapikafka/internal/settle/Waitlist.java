package io.github.asyncapikafka.internal.settle;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeSet;

import org.jspecify.annotations.Nullable;

/**
 * The records of one operation that wait at one consumer for something unavailable. Each
 * is woken when its own back-off ends, or sooner as a probe, and each that recovers
 * releases two more.
 */
final class Waitlist {

	private static final long PROBE_MILLIS = 5000;

	/** Few are woken at once, so that they take little time from the untried records. */
	private static final int WOKEN_AT_ONCE = 2;

	/**
	 * After a record has failed again, untried ones have this many times its call's time
	 * to themselves.
	 */
	private static final int REST_FACTOR = 6;

	final List<Ledger> ledgers = new ArrayList<>();

	final Outage outage;

	private final NavigableSet<Delivery> byDue = new TreeSet<>(
			Comparator.<Delivery>comparingLong((delivery) -> delivery.hold().due())
				.thenComparingLong((each) -> each.serial));

	/** The same records, the one that was tried longest ago first. */
	private final DeliveryList byTurn = new DeliveryList();

	private final RunQueue runQueue;

	private long nextProbe;

	private long restUntil;

	private int released;

	private int recoveries;

	private int countedWaiting;

	private int countedUnavailable;

	Waitlist(Outage outage, RunQueue runQueue) {
		this.outage = outage;
		this.runQueue = runQueue;
	}

	void add(Delivery delivery) {
		this.byDue.add(delivery);
		this.byTurn.add(delivery, false);
	}

	void remove(Delivery delivery) {
		this.byDue.remove(delivery);
		this.byTurn.remove(delivery);
	}

	/**
	 * Let a failed record wait.
	 * @param records how many its call had
	 */
	void hold(Delivery delivery, FailedCall failure, int records, long now) {
		if (delivery.hold != null || this.countedUnavailable + this.byDue.size() == 0) {
			this.nextProbe = now + PROBE_MILLIS;
		}
		if (delivery.hold != null) {
			this.restUntil = now + REST_FACTOR * Math.max(1, now - delivery.since);
		}
		delivery.hold = Hold.after(delivery, failure, records, now);
		delivery.become(State.HELD);
	}

	/**
	 * Note that a record which has waited has now succeeded or waited out, as others may.
	 */
	void releaseMore() {
		this.released += 2;
	}

	/**
	 * Wake the records whose turn has come. In an outage, {@link Prober} does that.
	 */
	void advance(long now) {
		count(now);
		for (Ledger ledger : this.ledgers) {
			ledger.reloads.requestAround(ledger.waiting.first());
			ledger.reloads.requestAround(ledger.woken.first());
		}
		if (this.recoveries != this.outage.recoveries()) {
			this.recoveries = this.outage.recoveries();
			this.nextProbe = now;
		}
		if (this.outage.holds() || this.byDue.isEmpty()) {
			this.released = 0;
			return;
		}
		int wanted = this.released + ((now >= this.nextProbe) ? 1 : 0);
		this.released = 0;
		for (Delivery next = (wanted > 0) ? nextInTurn(now) : null; next != null; next = (--wanted > 0)
				? nextInTurn(now) : null) {
			this.runQueue.makeWay(now);
			wake(next);
		}
		Delivery first = (now >= endOfRest()) ? firstDue(now) : null;
		for (int count = (first != null && !hasWoken()) ? Math.max(WOKEN_AT_ONCE, first.hold().company())
				: 0; first != null && count > 0; count--, first = firstDue(now)) {
			wake(first);
		}
	}

	private static void wake(Delivery delivery) {
		delivery.become((delivery.wire != null) ? State.WAITING : State.REFETCHING);
	}

	private long endOfRest() {
		for (Ledger ledger : this.ledgers) {
			if (!ledger.isPaused() && ledger.waiting.size() + ledger.count(State.READY) > 0) {
				return this.restUntil;
			}
		}
		return 0;
	}

	private boolean hasWoken() {
		return this.ledgers.stream()
			.anyMatch((ledger) -> !ledger.isPaused() && ledger.woken.size() + ledger.reloads.woken > 0);
	}

	@Nullable Delivery firstDue(long now) {
		return (!this.byDue.isEmpty() && this.byDue.first().hold().due() <= now) ? this.byDue.first() : null;
	}

	boolean isProbeDue(long now) {
		return now >= this.nextProbe && !this.byDue.isEmpty();
	}

	/**
	 * Return the record that has gone longest without a call and may have one, and put
	 * the next probe off.
	 */
	@Nullable Delivery nextInTurn(long now) {
		for (int left = this.byTurn.size(); left > 0; left--) {
			Delivery first = Objects.requireNonNull(this.byTurn.first());
			if (first.hold().notBefore() <= now && !first.ledger.isPaused()) {
				this.nextProbe = now + PROBE_MILLIS;
				return first;
			}
			this.byTurn.remove(first);
			this.byTurn.add(first, false);
		}
		this.nextProbe = now + PROBE_MILLIS / 5;
		return null;
	}

	/**
	 * Return when {@link #advance} will have something to do, outside an outage.
	 */
	long nextWake() {
		return (this.byDue.isEmpty() || this.outage.holds()) ? Long.MAX_VALUE : (this.released > 0) ? 0 : Math
			.min(this.nextProbe, hasWoken() ? Long.MAX_VALUE : Math.max(endOfRest(), this.byDue.first().hold().due()));
	}

	/**
	 * Tell the outage how many records wait here.
	 */
	void count(long now) {
		if (this.outage.holds() || this.countedWaiting > 0 || !this.byDue.isEmpty()) {
			int unavailable = this.ledgers.stream().mapToInt((ledger) -> ledger.unavailable).sum();
			int waiting = (unavailable == 0 && !this.outage.holds()) ? 0
					: this.ledgers.stream().mapToInt(Ledger::countToRun).sum();
			this.outage.review(waiting - this.countedWaiting, unavailable - this.countedUnavailable, now);
			this.countedWaiting = waiting;
			this.countedUnavailable = unavailable;
		}
	}

	boolean hasWaiting() {
		return this.countedWaiting > 0;
	}

}
