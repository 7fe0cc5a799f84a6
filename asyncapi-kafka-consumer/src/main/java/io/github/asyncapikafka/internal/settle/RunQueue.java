package io.github.asyncapikafka.internal.settle;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import org.jspecify.annotations.Nullable;

/**
 * The order in which one consumer's records run. Partitions are served in rotation. A
 * record is offered to be decoded, and is then ready for its call.
 */
final class RunQueue {

	/** The partitions that may have waiting records, the next to be served first. */
	private final Set<Ledger> rotation = new LinkedHashSet<>();

	private final DeliveryList decoding = new DeliveryList();

	private final DeliveryList ready = new DeliveryList();

	private final NavigableSet<Delivery> parked = new TreeSet<>(
			Comparator.<Delivery>comparingLong((delivery) -> delivery.due).thenComparingLong((each) -> each.serial));

	/** The failed records whose copy has yet to be sent. Any thread takes from it. */
	private final Queue<Delivery> unsent = new ConcurrentLinkedQueue<>();

	/**
	 * Move a record from the queue of its former state to that of its new one. No other
	 * method changes which queue a record is in. One that comes back goes to the front.
	 */
	void requeue(Delivery delivery, State former) {
		Ledger ledger = delivery.ledger;
		switch (former) {
			case WAITING -> ledger.waiting.remove(delivery);
			case DECODING -> this.decoding.remove(delivery);
			case READY -> this.ready.remove(delivery);
			case PARKING, FORWARDING -> ledger.copies.remove(delivery);
			case PARKED -> this.parked.remove(delivery);
			case REFETCHING -> ledger.refetching.remove(delivery.offset);
			default -> {
			}
		}
		switch (delivery.state) {
			case WAITING -> {
				if (ledger.waiting.size() == 0) {
					this.rotation.add(ledger);
				}
				ledger.waiting.add(delivery, former != State.FETCHED);
			}
			case DECODING -> this.decoding.add(delivery, false);
			case READY -> this.ready.add(delivery, former != State.DECODING);
			case PARKED -> this.parked.add(delivery);
			case REFETCHING -> ledger.refetching.put(delivery.offset, delivery);
			case PARKING, FORWARDING -> {
				ledger.copies.add(delivery, false);
				this.unsent.add(delivery);
			}
			default -> {
			}
		}
	}

	/**
	 * Return when a record can next be offered, or {@link Long#MAX_VALUE}.
	 */
	long nextDue() {
		long next = Long.MAX_VALUE;
		for (Ledger ledger : this.rotation) {
			Delivery first = ledger.waiting.first();
			if (first != null && ledger.offers(first)) {
				next = Math.min(next, first.due);
			}
		}
		return next;
	}

	List<Delivery> offer(int most, long now) {
		List<Delivery> offered = new ArrayList<>();
		List<Ledger> served = new ArrayList<>();
		for (Iterator<Ledger> ledgers = this.rotation.iterator(); ledgers.hasNext() && offered.size() < most;) {
			Ledger ledger = ledgers.next();
			int before = offered.size();
			Delivery next = ledger.waiting.first();
			for (; next != null && next.due <= now && ledger.offers(next)
					&& offered.size() < most; next = ledger.waiting.first()) {
				next.become(State.DECODING);
				offered.add(next);
			}
			if (offered.size() > before || ledger.waiting.size() == 0) {
				ledgers.remove();
				served.add(ledger);
			}
		}
		served.stream().filter((ledger) -> ledger.waiting.size() > 0).forEach(this.rotation::add);
		return offered;
	}

	/**
	 * Let the offered records wait again that there was no time to decode.
	 */
	void putBackUndecoded() {
		this.decoding.reversed().forEach((delivery) -> delivery.become(State.WAITING));
	}

	int ready() {
		return this.ready.size();
	}

	/**
	 * Begin the call of the next ready record that may still run.
	 * @param fits says whether a record may be part of the call
	 */
	@Nullable Delivery take(Predicate<Delivery> fits, long now) {
		for (Delivery next = this.ready.first(); next != null && fits.test(next); next = this.ready.first()) {
			Ledger ledger = next.ledger;
			if (!ledger.isOpen() && (ledger.paused || !ledger.outage.isProbe(next))) {
				rewind(ledger);
			}
			else if (ledger.isOpen() && !ledger.checkpoint.makeRoomFor(next)) {
				// The records that make the position smaller may still run
				oldestFirst(ledger);
			}
			else if (ledger.order.admit(next, now)) {
				next.become(State.RUNNING);
				ledger.outage.started(next, now);
				return next;
			}
		}
		return null;
	}

	/**
	 * Send the parked records that are due on their way to the listener.
	 */
	void unpark(long now) {
		if (nextUnparking() <= now) {
			Deque<Delivery> due = new ArrayDeque<>();
			this.parked.stream().takeWhile((delivery) -> delivery.due <= now).forEach(due::push);
			due.forEach((delivery) -> delivery.ledger.order.resume(delivery));
		}
	}

	long nextUnparking() {
		return this.parked.isEmpty() ? Long.MAX_VALUE : this.parked.first().due;
	}

	@Nullable Delivery takeUnsent() {
		Delivery delivery = this.unsent.poll();
		while (delivery != null && !delivery.state.awaitsItsCopy()) {
			delivery = this.unsent.poll();
		}
		return delivery;
	}

	/**
	 * Let a record wait again, ahead of all others of its partition.
	 */
	void putBack(Delivery delivery) {
		rewind(delivery.ledger);
		delivery.become(State.WAITING);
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
	 * Let a partition's offered records wait again.
	 */
	void rewind(Ledger ledger) {
		if (ledger.count(State.DECODING) + ledger.count(State.READY) > 0) {
			Stream.concat(this.decoding.reversed().stream(), this.ready.reversed().stream())
				.filter((delivery) -> delivery.ledger == ledger)
				.forEach((delivery) -> delivery.become(State.WAITING));
		}
	}

	/**
	 * Let a partition's newest records run first, but those of each key in their order.
	 */
	void newestFirst(Ledger ledger, long now) {
		List<Delivery> due = rewound(ledger).filter((delivery) -> delivery.due <= now)
			.sorted(Delivery.BY_OFFSET)
			.toList();
		Map<Integer, Deque<Delivery>> byKey = due.stream()
			.collect(Collectors.groupingBy(Delivery::keyHash, Collectors.toCollection(ArrayDeque::new)));
		for (Delivery place : due) {
			ledger.waiting.moveToFront(
					(place.keyHash() != 0) ? Objects.requireNonNull(byKey.get(place.keyHash())).removeLast() : place);
		}
	}

	private void oldestFirst(Ledger ledger) {
		rewound(ledger).sorted(Delivery.BY_OFFSET.reversed()).forEach(ledger.waiting::moveToFront);
	}

	private Stream<Delivery> rewound(Ledger ledger) {
		rewind(ledger);
		return ledger.waiting.reversed().stream();
	}

}
