package io.github.asyncapikafka.internal.settle;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Carries out the verdicts on one consumer's failed calls. A record waits if something is
 * unavailable, and otherwise spends an attempt.
 */
final class Failures {

	private final CallShape shape;

	/** The last record of each call that has outlasted its time-out. */
	private final List<Delivery> overdue = new ArrayList<>();

	/** The verdicts that wait for other calls of their record's key. */
	private final Map<Delivery, Runnable> postponed = new LinkedHashMap<>();

	/** How often a record was parked or held. */
	int setAside;

	Failures(CallShape shape) {
		this.shape = shape;
	}

	/**
	 * Deal with a call of any number of records.
	 * @param index the place of the one that has failed, or -1 if it is not known
	 */
	void failed(List<Delivery> call, int index, FailedCall failure, long now) {
		List<Delivery> open = call.stream().filter((delivery) -> delivery.state.isInCall()).toList();
		if (index >= 0 && call.get(index).state.isInCall()) {
			failed(call.get(index), failure, now);
			this.shape.failed(call, index);
		}
		else if (!open.isEmpty()) {
			boolean waits = waits(open.get(0), failure, now);
			if (waits) {
				open.get(0).ledger.prober.failed(open.get(0), failure, now);
			}
			if (waits && (failure.timedOut() || failure.namedDelay() > 0)) {
				// Its halves must not run at once either
				open.forEach((delivery) -> inTurn(delivery, () -> hold(delivery, failure, open.size(), now)));
			}
			else {
				this.shape.failed(call, -1);
			}
		}
	}

	void failed(Delivery delivery, FailedCall failure, long now) {
		inTurn(delivery, () -> carryOut(delivery, failure, now));
	}

	/**
	 * In key order, a failure counts only once the earlier records of its key are
	 * finished. Behind one that has to run again, the record does so too.
	 */
	private void inTurn(Delivery delivery, Runnable verdict) {
		RecordOrder order = delivery.ledger.order;
		if (!delivery.state.isInCall()) {
			return;
		}
		if (delivery.outOfTurn || (order.keepsKeyOrder() && order.isBlocked(delivery))) {
			this.shape.runQueue.putBack(delivery);
		}
		else if (order.followsUncommitted(delivery)) {
			if (delivery.state != State.PENDING) {
				delivery.become(State.PENDING);
			}
			this.postponed.put(delivery, verdict);
		}
		else {
			verdict.run();
		}
	}

	/**
	 * Carry out the postponed verdicts whose turn has come.
	 * @return whether some still wait
	 */
	boolean reviewPostponed() {
		if (!this.postponed.isEmpty()) {
			Map<Delivery, Runnable> verdicts = new LinkedHashMap<>(this.postponed);
			this.postponed.clear();
			verdicts.forEach(this::inTurn);
		}
		return !this.postponed.isEmpty();
	}

	private void carryOut(Delivery delivery, FailedCall failure, long now) {
		Ledger ledger = delivery.ledger;
		if (waits(delivery, failure, now)) {
			ledger.prober.failed(delivery, failure, now);
			hold(delivery, failure, 1, now);
			return;
		}
		noteTrouble(delivery, now);
		if (failure.isUnavailable() && ledger.order.letsRecordsWait()) {
			delivery.hold = (delivery.hold != null) ? delivery.hold
					: Hold.after(delivery, failure, 1, now).without(-ledger.outage.maxHoldMillis);
			ledger.prober.waitlist.releaseMore();
		}
		else {
			delivery.hold = null;
		}
		spendAttempt(delivery, failure, now);
	}

	private static void noteTrouble(Delivery delivery, long now) {
		if (delivery.troubledSince == 0) {
			delivery.troubledSince = (delivery.firstFailure > 0) ? delivery.firstFailure
					: ((delivery.hold != null) ? delivery.hold.since() : now) + delivery.ledger.wallOffset();
		}
	}

	private static void spendAttempt(Delivery delivery, FailedCall failure, long now) {
		Ledger ledger = delivery.ledger;
		long failedAt = now + ledger.wallOffset();
		delivery.firstFailure = (delivery.firstFailure > 0) ? delivery.firstFailure
				: delivery.attempt.firstFailure(delivery.wire(), failedAt);
		delivery.delay = delivery.attempt.nextDelay(failure.verdict(), failedAt - delivery.firstFailure);
		leave(delivery, failure, now);
	}

	private static void leave(Delivery delivery, FailedCall failure, long now) {
		delivery.failedCall = failure;
		delivery.failedAt = now;
		State next = delivery.ledger.order.afterFailure(delivery);
		delivery.credit = (failure.namedDelay() > 0) ? 0 : delivery.credit;
		delivery.since = now;
		delivery.become(next);
	}

	private static boolean waits(Delivery delivery, FailedCall failure, long now) {
		return failure.isUnavailable() && delivery.ledger.order.letsRecordsWait()
				&& !delivery.ledger.attempt.hasWaitedOut(delivery.wire())
				&& !delivery.ledger.order.hasWaitedOut(delivery)
				&& now < delivery.ledger.outage.endOfHold((delivery.hold != null) ? delivery.hold.since() : now, now);
	}

	private void hold(Delivery delivery, FailedCall failure, int records, long now) {
		if (delivery.ledger.order.waitsInPlace()) {
			this.setAside++;
			delivery.ledger.prober.waitlist.hold(delivery, failure, records, now);
		}
		else {
			// It waits in the next topic, as the same attempt
			noteTrouble(delivery, now);
			delivery.delay = Hold.after(delivery, failure, 1, now).due() - now;
			delivery.hold = null;
			leave(delivery, failure, now);
		}
	}

	void overdue(List<Delivery> call, FailedCall failure, long now) {
		List<Delivery> running = call.stream().filter((delivery) -> delivery.state == State.RUNNING).toList();
		this.overdue.removeIf((delivery) -> delivery.state != State.OVERDUE);
		if (!running.isEmpty()) {
			this.overdue.add(running.get(running.size() - 1));
		}
		for (Delivery delivery : running) {
			Ledger ledger = delivery.ledger;
			if (ledger.order == RecordOrder.OFFSETS) {
				// From now on, two calls of a key could overlap
				ledger.order = new KeyQueues(ledger, ledger.all, false);
			}
			delivery.become(State.OVERDUE);
		}
		if (!running.isEmpty() && failure.isUnavailable()) {
			running.get(0).ledger.prober.failed(running.get(0), failure, now);
		}
	}

	long overdueCalls() {
		return this.overdue.stream().filter((delivery) -> delivery.state == State.OVERDUE).count();
	}

	/**
	 * Note that the broker has a record's next copy.
	 */
	void forwarded(Delivery delivery) {
		if (delivery.state == State.PARKING) {
			delivery.attempt = delivery.attempt.forAttempt(delivery.attempt.number() + 1);
			long served = Math.min(delivery.credit, delivery.delay);
			delivery.credit -= served;
			delivery.due = delivery.failedAt + 1 + delivery.delay - served;
			delivery.hold = (delivery.hold != null) ? delivery.hold.until(delivery.due) : null;
			this.setAside++;
			delivery.become(State.PARKED);
		}
		else if (delivery.state == State.FORWARDING) {
			delivery.become(State.FORWARDED);
		}
	}

}
