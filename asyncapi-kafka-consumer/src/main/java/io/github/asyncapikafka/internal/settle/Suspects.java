package io.github.asyncapikafka.internal.settle;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.ObjLongConsumer;

import org.jspecify.annotations.Nullable;

/**
 * The records that failed to reach something. Each is held until other calls show whether
 * that was its own fault or an outage.
 */
final class Suspects {

	private final List<Delivery> held = new ArrayList<>();

	private final Collection<Ledger> ledgers;

	private final RunQueue runQueue;

	private final ObjLongConsumer<Delivery> forward;

	private Outage.@Nullable Streak reordered;

	Suspects(Collection<Ledger> ledgers, RunQueue runQueue, ObjLongConsumer<Delivery> forward) {
		this.ledgers = ledgers;
		this.runQueue = runQueue;
		this.forward = forward;
	}

	/**
	 * Hold a record, unless its operation has waited for too long already.
	 */
	boolean hold(Delivery delivery, long now) {
		Outage outage = delivery.ledger.outage;
		Outage.Mark earlier = delivery.failure;
		Outage.Mark start = delivery.start;
		boolean outlived = earlier != null && earlier.isOutlived()
				&& (start == null || start.streak() != earlier.streak());
		boolean again = outlived && earlier != null && earlier.streak().wasOutage;
		// A call that began in an outage fails for that, though it may be over by now
		Outage.Mark failure = (start != null && start.streak().ended && start.streak().wasOutage)
				? new Outage.Mark(start.streak(), Integer.MAX_VALUE)
				: outage.failed(delivery.failedCall().cause(), again, now);
		if (failure == null) {
			return false;
		}
		if (outlived || (earlier == null && delivery.hasSuccessSincePreviousAttempt)) {
			delivery.strikes++;
		}
		delivery.failure = failure;
		Outage.Streak streak = failure.streak();
		delivery.become(State.HELD);
		this.held.add(delivery);
		if (again && this.reordered != streak) {
			// The probe that succeeded was newer, so healthy records wait behind these
			this.reordered = streak;
			this.ledgers.stream()
				.filter((ledger) -> ledger.outage == outage)
				.forEach((ledger) -> this.runQueue.newestFirst(ledger, now));
		}
		return true;
	}

	/**
	 * Decide on those that something has been learned about.
	 * @param idle whether there is no other record to learn from
	 */
	void review(boolean idle, long now) {
		if (this.held.isEmpty()) {
			return;
		}
		List<Delivery> acquitted = new ArrayList<>();
		this.held.removeIf((delivery) -> {
			Ruling ruling = (delivery.state == State.HELD) ? ruling(delivery, idle, now) : Ruling.GONE;
			if (ruling == Ruling.GUILTY) {
				this.forward.accept(delivery, now);
			}
			else if (ruling == Ruling.TRY_AGAIN) {
				acquitted.add(delivery);
			}
			return ruling != Ruling.OPEN;
		});
		acquitted.sort(Comparator.comparingLong((delivery) -> -delivery.offset));
		acquitted.forEach(this.runQueue::putBack);
	}

	private static Ruling ruling(Delivery delivery, boolean idle, long now) {
		Outage.Mark failure = Objects.requireNonNull(delivery.failure);
		Outage.Streak streak = failure.streak();
		boolean last = delivery.attempt().isLastAttempt() || !delivery.failedCall().verdict().retryable();
		if (failure.isOutlived()) {
			// A dead letter takes more evidence than a retry, and so does a long outage
			int needed = ((last || streak.wasOutage) ? 1 : 0) + ((last && !streak.brief) ? 1 : 0);
			return (delivery.strikes >= needed) ? Ruling.GUILTY : Ruling.TRY_AGAIN;
		}
		if (streak.ended || streak.expired) {
			return Ruling.TRY_AGAIN;
		}
		if (streak.holds || !idle || now - delivery.failedAt < Outage.FIRST_BACK_OFF_MILLIS) {
			return Ruling.OPEN;
		}
		return (!last || delivery.strikes > 0) ? Ruling.GUILTY : Ruling.TRY_AGAIN;
	}

	boolean isEmpty() {
		return this.held.isEmpty();
	}

	void remove(Delivery delivery) {
		this.held.remove(delivery);
	}

	private enum Ruling {

		OPEN, GUILTY, TRY_AGAIN, GONE

	}

}
