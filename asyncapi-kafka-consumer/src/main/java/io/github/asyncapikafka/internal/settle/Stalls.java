package io.github.asyncapikafka.internal.settle;

import java.util.Collection;
import java.util.List;
import java.util.Objects;

import org.jspecify.annotations.Nullable;

/**
 * Finds a record that should have been settled by now. A pause, a retry's delay and an
 * outage are no stalls, and a copy that cannot be written is reported by its sender.
 */
final class Stalls {

	private static final List<State> WATCHED = List.of(State.UNCOMMITTED, State.RUNNING, State.OVERDUE, State.PENDING,
			State.UNACKNOWLEDGED, State.READY, State.WAITING, State.REFETCHING, State.PARKED);

	private Stalls() {
	}

	static @Nullable Delivery find(Collection<Ledger> ledgers, long lastProgress, long before) {
		for (Ledger ledger : ledgers) {
			for (State state : WATCHED) {
				Delivery oldest = ledger.oldest(state);
				boolean excused = !state.isInCall() && state != State.UNCOMMITTED
						&& (ledger.isPaused() || ledger.outage.holds());
				if (oldest != null && !excused && waitsSince(oldest, lastProgress) < before) {
					return oldest;
				}
			}
		}
		return null;
	}

	private static long waitsSince(Delivery delivery, long lastProgress) {
		return switch (delivery.state) {
			case RUNNING, OVERDUE, PENDING, UNACKNOWLEDGED -> delivery.since;
			case UNCOMMITTED ->
				delivery.since + Objects.requireNonNull(delivery.ledger.all.mode.sharing()).intervalMillis();
			case PARKED -> (delivery.ledger.fullSince > 0) ? delivery.ledger.fullSince : Long.MAX_VALUE;
			default -> Math.max(delivery.due, lastProgress);
		};
	}

}
