package io.github.asyncapikafka.internal.settle;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

import io.github.asyncapikafka.internal.settle.Delivery.State;
import org.jspecify.annotations.Nullable;

/**
 * The order in which one consumer's records run. Partitions take turns. A record is first
 * offered, which is when it is decoded, and then admitted to wait for its call.
 */
final class Agenda {

	private final Set<Ledger> turns = new LinkedHashSet<>();

	private final Deque<Delivery> ready = new ArrayDeque<>();

	private final Queue<Delivery> parked = new PriorityQueue<>(Comparator.comparingLong((delivery) -> delivery.due));

	/** Those that are being decoded. */
	private List<Delivery> offered = List.of();

	void add(Ledger ledger) {
		if (!ledger.waiting.isEmpty()) {
			this.turns.add(ledger);
		}
	}

	/**
	 * Return when a record can next be offered, or {@link Long#MAX_VALUE}.
	 */
	long nextDue() {
		long next = Long.MAX_VALUE;
		for (Ledger ledger : this.turns) {
			Delivery first = ledger.waiting.peekFirst();
			if (first != null && isOpen(ledger)) {
				next = Math.min(next, first.due);
			}
		}
		return next;
	}

	List<Delivery> offer(int most, long now) {
		List<Delivery> offered = new ArrayList<>();
		List<Ledger> served = new ArrayList<>();
		for (Iterator<Ledger> turns = this.turns.iterator(); turns.hasNext() && offered.size() < most;) {
			Ledger ledger = turns.next();
			int before = offered.size();
			boolean open = isOpen(ledger);
			while (open && offered.size() < most && !ledger.waiting.isEmpty() && ledger.waiting.getFirst().due <= now) {
				Delivery delivery = ledger.waiting.removeFirst();
				ledger.move(delivery, State.OFFERED);
				offered.add(delivery);
			}
			if (offered.size() > before || ledger.waiting.isEmpty()) {
				turns.remove();
				served.add(ledger);
			}
		}
		served.forEach(this::add);
		this.offered = offered;
		return offered;
	}

	/**
	 * Offer waiting records out of turn.
	 */
	List<Delivery> offer(List<Delivery> chosen) {
		for (Delivery delivery : chosen) {
			delivery.ledger.waiting.remove(delivery);
			delivery.ledger.move(delivery, State.OFFERED);
		}
		this.offered = List.copyOf(chosen);
		return this.offered;
	}

	static boolean isOpen(Ledger ledger) {
		return !ledger.paused && !ledger.outage.holds();
	}

	/**
	 * Let the offered records that were decoded run, and the others wait again.
	 */
	void admit() {
		for (Delivery delivery : this.offered) {
			if (delivery.state == State.OFFERED && delivery.decoded != null) {
				this.ready.add(delivery);
			}
		}
		putBackOffered((delivery) -> delivery.decoded == null);
		this.offered = List.of();
	}

	private void putBackOffered(Predicate<Delivery> which) {
		for (int i = this.offered.size() - 1; i >= 0; i--) {
			Delivery delivery = this.offered.get(i);
			if (delivery.state == State.OFFERED && which.test(delivery)) {
				prepend(delivery);
			}
		}
	}

	/**
	 * Let a decoded record run next, now that its key is free.
	 */
	void readmit(Delivery delivery) {
		delivery.ledger.move(delivery, State.OFFERED);
		this.ready.addFirst(delivery);
	}

	int ready() {
		return this.ready.size();
	}

	boolean hasReady() {
		return !this.ready.isEmpty();
	}

	/**
	 * Take the next admitted record that may still run.
	 * @param first the first record of its call, or {@code null} if it is to be that
	 */
	@Nullable Delivery take(@Nullable Delivery first, Mode mode, long now) {
		for (Delivery next = this.ready.peekFirst(); next != null; next = this.ready.peekFirst()) {
			Ledger ledger = next.ledger;
			if (first != null && !shareCall(first, next, mode)) {
				break;
			}
			if (!isOpen(ledger) && (ledger.paused || !ledger.outage.isProbe(next))) {
				rewind(ledger);
			}
			else if (this.ready.remove(next)
					&& (ledger.keys == null || ledger.keys.enter(next, mode.isParallel() || mode.isBatch(), now))) {
				return next;
			}
		}
		return null;
	}

	private static boolean shareCall(Delivery first, Delivery next, Mode mode) {
		if (mode.batching() != Mode.Batching.BY_PARTITION) {
			return first.ledger.outage == next.ledger.outage;
		}
		// One partition of an error topic has records of several main ones
		return first.ledger == next.ledger && first.decoded().partition() == next.decoded().partition();
	}

	/**
	 * Let a record wait for its next attempt, ahead of the others of its key.
	 */
	void park(Delivery delivery, long now) {
		if (delivery.ledger.orphaned) {
			delivery.ledger.dropStraggler(delivery);
			return;
		}
		delivery.ledger.move(delivery, State.PARKED);
		KeyQueues.KeyQueue queue = Objects.requireNonNull(delivery.queue);
		queue.blockedSince = (queue.blockedSince > 0) ? queue.blockedSince : now;
		this.parked.add(delivery);
	}

	/**
	 * Resume the parked records that are due.
	 * @return when the next is due, or {@link Long#MAX_VALUE}
	 */
	long unpark(long now) {
		Deque<Delivery> due = new ArrayDeque<>(0);
		while (!this.parked.isEmpty() && this.parked.element().due <= now) {
			due.push(this.parked.remove());
		}
		due.forEach((delivery) -> Objects.requireNonNull(delivery.ledger.keys).resume(delivery));
		return this.parked.isEmpty() ? Long.MAX_VALUE : this.parked.element().due;
	}

	/**
	 * Let a record wait again, ahead of all others of its partition.
	 */
	void putBack(Delivery delivery) {
		Ledger ledger = delivery.ledger;
		if (ledger.orphaned) {
			ledger.dropStraggler(delivery);
			return;
		}
		rewind(ledger);
		prepend(delivery);
	}

	/**
	 * Let the records of a call wait again, as far as they are still in it.
	 */
	void putBack(List<Delivery> call) {
		for (int i = call.size() - 1; i >= 0; i--) {
			if (call.get(i).state.isInCall()) {
				putBack(call.get(i));
			}
		}
	}

	/**
	 * Let a partition's admitted records wait again.
	 */
	void rewind(Ledger ledger) {
		if (ledger.count(State.OFFERED) > 0) {
			putBackOffered((delivery) -> delivery.ledger == ledger);
			this.ready.descendingIterator().forEachRemaining((delivery) -> {
				if (delivery.ledger == ledger) {
					prepend(delivery);
				}
			});
			this.ready.removeIf((delivery) -> delivery.ledger == ledger);
		}
	}

	void prepend(Delivery delivery) {
		delivery.ledger.move(delivery, State.WAITING);
		delivery.ledger.waiting.addFirst(delivery);
		this.turns.add(delivery.ledger);
	}

	/**
	 * Let a partition's newest records run first, but those of each key in their order.
	 */
	void newestFirst(Ledger ledger, long now) {
		rewind(ledger);
		List<Delivery> due = ledger.waiting.stream()
			.filter((delivery) -> delivery.due <= now)
			.sorted(Comparator.comparingLong((delivery) -> delivery.offset))
			.toList();
		ledger.waiting.removeIf((delivery) -> delivery.due <= now);
		Map<Integer, Deque<Delivery>> byKey = due.stream()
			.collect(Collectors.groupingBy(Delivery::keyHash, Collectors.toCollection(ArrayDeque::new)));
		for (Delivery place : due) {
			ledger.waiting.addFirst(
					(place.keyHash() != 0) ? Objects.requireNonNull(byKey.get(place.keyHash())).removeLast() : place);
		}
	}

	void oldestFirst(Ledger ledger) {
		rewind(ledger);
		List<Delivery> sorted = ledger.waiting.stream()
			.sorted(Comparator.comparingLong((delivery) -> delivery.offset))
			.toList();
		ledger.waiting.clear();
		ledger.waiting.addAll(sorted);
	}

	void remove(Ledger ledger) {
		this.turns.remove(ledger);
		if (ledger.count(State.PARKED) > 0) {
			this.parked.removeIf((delivery) -> delivery.ledger == ledger);
		}
		this.ready.removeIf((delivery) -> delivery.ledger == ledger);
	}

}
