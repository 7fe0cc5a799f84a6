package io.github.asyncapikafka.internal.settle;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

import org.jspecify.annotations.Nullable;

/**
 * Chooses the record that one consumer tries during an outage. It looks as far as it can
 * from those that failed, since they may all be for one unreachable customer.
 */
final class Probes {

	private static final double GOLDEN_RATIO = 0.618_033_988_75;

	private final Map<Outage, Integer> reportedWaiting = new HashMap<>();

	private final Collection<Ledger> ledgers;

	private final RunQueue runQueue;

	private final Suspects suspects;

	private @Nullable Delivery latest;

	private int count;

	Probes(Collection<Ledger> ledgers, RunQueue runQueue, Suspects suspects) {
		this.ledgers = ledgers;
		this.runQueue = runQueue;
		this.suspects = suspects;
	}

	/**
	 * Tell each outage how many records it holds here, and end those that have lasted too
	 * long.
	 */
	void countWaiting(long now) {
		Map<Outage, Integer> waiting = Map.of();
		for (Ledger ledger : this.ledgers) {
			if (ledger.outage.holds()) {
				ledger.outage.expire(now);
				waiting = waiting.isEmpty() ? new HashMap<>() : waiting;
				waiting.merge(ledger.outage, ledger.count(State.WAITING) + ledger.count(State.DECODING)
						+ ledger.count(State.READY) + ledger.count(State.HELD), Integer::sum);
			}
		}
		if (!waiting.equals(this.reportedWaiting)) {
			waiting.forEach(Outage::addWaiting);
			this.reportedWaiting.forEach((outage, count) -> outage.addWaiting(-count));
			this.reportedWaiting.clear();
			this.reportedWaiting.putAll(waiting);
		}
	}

	/**
	 * Return whether any records waited for an outage to end when they were last counted.
	 */
	boolean hasWaiting() {
		return this.reportedWaiting.values().stream().anyMatch((count) -> count > 0);
	}

	/**
	 * Offer a probe, if one is due.
	 */
	@Nullable Delivery offer(long now) {
		for (Outage outage : this.reportedWaiting.keySet()) {
			boolean probedLast = this.latest != null && outage.isProbe(this.latest);
			Delivery probe = (outage.holds() && outage.nextProbe(true, probedLast, now) <= now) ? choose(outage, now)
					: null;
			if (probe != null && outage.nextProbe(probe.failure == null, probedLast, now) <= now
					&& outage.claimProbe(probe, () -> take(probe), now)) {
				this.latest = probe;
				this.count++;
				return probe;
			}
		}
		return null;
	}

	private void take(Delivery probe) {
		this.suspects.remove(probe);
		probe.become(State.DECODING);
	}

	private @Nullable Delivery choose(Outage outage, long now) {
		List<List<Delivery>> fresh = new ArrayList<>();
		Delivery stalest = null;
		for (Ledger ledger : this.ledgers) {
			if (ledger.outage == outage && !ledger.paused) {
				this.runQueue.rewind(ledger);
				List<Delivery> untried = new ArrayList<>();
				for (Delivery candidate : firstOfEachKey(ledger, now)) {
					if (candidate.failure == null || candidate.failure.streak().ended) {
						untried.add(candidate);
					}
					else if (stalest == null || candidate.since < stalest.since) {
						stalest = candidate;
					}
				}
				if (!untried.isEmpty()) {
					fresh.add(untried);
				}
			}
		}
		if (fresh.isEmpty()) {
			return stalest;
		}
		// A partition whose records have not failed comes first, and they take turns
		List<Delivery> candidates = Collections.min(fresh,
				Comparator.comparingInt((untried) -> untried.get(0).ledger.count(State.HELD)));
		double place = (this.count % 2 == 0) ? 1 : (this.count * GOLDEN_RATIO) % 1;
		return candidates.get((int) (place * (candidates.size() - 1)));
	}

	private static List<Delivery> firstOfEachKey(Ledger ledger, long now) {
		Set<Integer> keys = new HashSet<>();
		return ledger.deliveries()
			.filter((each) -> each.state == State.WAITING || each.state == State.HELD || each.state.isInCall())
			.filter((each) -> each.keyHash() == 0 || keys.add(each.keyHash()))
			.filter((each) -> !each.state.isInCall() && each.due <= now && !ledger.order.isBlocked(each))
			.toList();
	}

}
