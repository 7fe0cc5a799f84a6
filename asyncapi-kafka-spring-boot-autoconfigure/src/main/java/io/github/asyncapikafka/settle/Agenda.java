package io.github.asyncapikafka.settle;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

import io.github.asyncapikafka.settle.Delivery.State;
import org.jspecify.annotations.Nullable;

/**
 * The order in which one consumer's records run. Partitions take turns. A record is first
 * offered, which is when it is decoded, and then admitted to wait for its call.
 */
final class Agenda {

	private final Set<Ledger> turns = new LinkedHashSet<>();

	private final Deque<Delivery> ready = new ArrayDeque<>();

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
		return offered;
	}

	private static boolean isOpen(Ledger ledger) {
		return !ledger.paused && !ledger.outage.holds();
	}

	void admit(Delivery delivery) {
		this.ready.add(delivery);
	}

	boolean hasReady() {
		return !this.ready.isEmpty();
	}

	/**
	 * Take the next admitted record that may still run.
	 */
	@Nullable Delivery take() {
		for (Delivery first = this.ready.peekFirst(); first != null; first = this.ready.peekFirst()) {
			Ledger ledger = first.ledger;
			if (isOpen(ledger) || (!ledger.paused && ledger.outage.isProbe(first))) {
				return this.ready.removeFirst();
			}
			rewind(ledger);
		}
		return null;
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
	 * Let a partition's admitted records wait again.
	 */
	void rewind(Ledger ledger) {
		if (ledger.count(State.OFFERED) > 0 && !this.ready.isEmpty()) {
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

	void remove(Ledger ledger) {
		this.turns.remove(ledger);
		this.ready.removeIf((delivery) -> delivery.ledger == ledger);
	}

}
