package io.github.asyncapikafka.internal.settle;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Queue;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

import org.jspecify.annotations.Nullable;

/**
 * The order in which one consumer's records run. Partitions are served in rotation. A
 * record is offered to be decoded, and is then ready for its call.
 */
final class RunQueue {

	/** How long before its time a record that has let go of its bytes is read again. */
	private static final long RELOAD_MILLIS = 2000;

	/** A woken record does not wait for ready ones that were offered this long ago. */
	private static final long STALE_MILLIS = 1000;

	/**
	 * How many are offered first after an outage, since the next may undo their decoding.
	 */
	private static final int FIRST_OFFER = 8;

	private static final Comparator<Delivery> BY_DUE = Comparator.<Delivery>comparingLong((delivery) -> delivery.due)
		.thenComparingLong((each) -> each.serial);

	/** The partitions that may have woken records. */
	private final Set<Ledger> urgent = new LinkedHashSet<>();

	/** The partitions that may have waiting records, the next to be served first. */
	private final Set<Ledger> rotation = new LinkedHashSet<>();

	private final DeliveryList decoding = new DeliveryList();

	private final DeliveryList ready = new DeliveryList();

	/** The records that are parked or delayed. */
	private final NavigableSet<Delivery> timed = new TreeSet<>(BY_DUE);

	/** The failed records whose copy has yet to be sent. Any thread takes from it. */
	private final Queue<Delivery> unsent = new ConcurrentLinkedQueue<>();

	private final Map<RateLimit, Promised> promised = new HashMap<>();

	/** The latest due time for which timed records have been asked for again. */
	private long reloadedTo;

	private int mostOffered = Integer.MAX_VALUE;

	private long offeredAt;

	/**
	 * Move a record from the queue of its former state to that of its new one. No other
	 * method changes which queue a record is in. One that comes back goes to the front.
	 */
	void requeue(Delivery delivery, State former) {
		Ledger ledger = delivery.ledger;
		DeliveryList waiting = (delivery.hold != null) ? ledger.woken : ledger.waiting;
		if (former.isOffered() != delivery.state.isOffered()) {
			ledger.promised.records += former.isOffered() ? -1 : 1;
		}
		switch (former) {
			case WAITING -> waiting.remove(delivery);
			case DECODING -> this.decoding.remove(delivery);
			case READY -> this.ready.remove(delivery);
			case PARKING, FORWARDING -> ledger.copies.remove(delivery);
			case PARKED, DELAYED -> this.timed.remove(delivery);
			case HELD -> ledger.prober.waitlist.remove(delivery);
			case REFETCHING -> ledger.reloads.woken -= (delivery.hold != null) ? 1 : 0;
			default -> {
			}
		}
		switch (delivery.state) {
			case WAITING -> {
				if (waiting.size() == 0) {
					((delivery.hold != null) ? this.urgent : this.rotation).add(ledger);
				}
				waiting.add(delivery, former != State.FETCHED && former != State.DELAYED && former != State.REFETCHING
						&& former != State.HELD);
			}
			case DECODING -> this.decoding.add(delivery, false);
			case READY -> this.ready.add(delivery, former != State.DECODING);
			case PARKED, DELAYED -> this.timed.add(delivery);
			case HELD -> ledger.prober.waitlist.add(delivery);
			case REFETCHING -> {
				ledger.reloads.request(delivery);
				ledger.reloads.woken += (delivery.hold != null) ? 1 : 0;
			}
			case PARKING, FORWARDING -> {
				ledger.copies.add(delivery, false);
				this.unsent.add(delivery);
			}
			case HANDLED, REMOVED, GIVEN_UP, RELEASED -> {
				if (!ledger.reloads.wanted.isEmpty()) {
					ledger.reloads.wanted.remove(delivery.offset, delivery);
				}
			}
			default -> {
			}
		}
	}

	/**
	 * Return when a record can next be offered, or {@link Long#MAX_VALUE}.
	 */
	long nextDue(long now) {
		return Math.min(nextDue(this.urgent, (ledger) -> ledger.woken, now),
				nextDue(this.rotation, (ledger) -> ledger.waiting, now));
	}

	private long nextDue(Set<Ledger> ledgers, Function<Ledger, DeliveryList> queue, long now) {
		long next = Long.MAX_VALUE;
		for (Ledger ledger : ledgers) {
			Delivery first = queue.apply(ledger).first();
			if (first != null && ledger.offers(first)) {
				next = Math.min(next, ledger.rateLimit.dueAt(ledger.promised.records, now));
			}
		}
		return next;
	}

	Promised promised(RateLimit rateLimit) {
		return this.promised.computeIfAbsent(rateLimit, (same) -> new Promised());
	}

	List<Delivery> offer(int most, long now) {
		List<Delivery> offered = new ArrayList<>();
		offer(this.urgent, (ledger) -> ledger.woken, most, offered, now);
		offer(this.rotation, (ledger) -> ledger.waiting, (int) Math.min(most, (long) offered.size() + this.mostOffered),
				offered, now);
		if (!offered.isEmpty()) {
			this.offeredAt = now;
			this.mostOffered = (int) Math.min(Integer.MAX_VALUE, 2L * this.mostOffered);
		}
		return offered;
	}

	private void offer(Set<Ledger> rotation, Function<Ledger, DeliveryList> queue, int most, List<Delivery> offered,
			long now) {
		List<Ledger> served = new ArrayList<>();
		for (Iterator<Ledger> ledgers = rotation.iterator(); ledgers.hasNext() && offered.size() < most;) {
			Ledger ledger = ledgers.next();
			DeliveryList waiting = queue.apply(ledger);
			int before = offered.size();
			int room = Math.min(most - before, ledger.rateLimit.available(now) - ledger.promised.records);
			Delivery next = waiting.first();
			for (; next != null && ledger.offers(next) && offered.size() - before < room; next = waiting.first()) {
				next.become(State.DECODING);
				offered.add(next);
			}
			if (offered.size() > before || waiting.size() == 0) {
				ledgers.remove();
				served.add(ledger);
			}
		}
		served.stream().filter((ledger) -> queue.apply(ledger).size() > 0).forEach(rotation::add);
	}

	/**
	 * Let the ready records wait again if they are slow to run, so that a woken one is
	 * offered soon.
	 */
	void makeWay(long now) {
		if (now - this.offeredAt > STALE_MILLIS) {
			this.ready.reversed().forEach((delivery) -> delivery.become(State.WAITING));
		}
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
			if (!ledger.isOpen() && (ledger.isPaused() || !ledger.outage.isProbe(next))) {
				rewind(ledger);
			}
			else if (!ledger.checkpoint.makeRoomFor(next)) {
				// The records that make the position smaller may still run
				oldestFirst(ledger);
			}
			else if (ledger.order.admit(next, now)) {
				if (ledger.rateLimit.take(now)) {
					next.since = now;
					next.become(State.RUNNING);
					return next;
				}
				rewind(ledger);
			}
		}
		return null;
	}

	/**
	 * Send the timed records that are due on their way to the listener, and ask for the
	 * bytes of those that soon will be.
	 */
	void unpark(long now) {
		if (this.timed.isEmpty()) {
			return;
		}
		if (now + RELOAD_MILLIS / 2 > this.reloadedTo) {
			this.reloadedTo = now + RELOAD_MILLIS;
			this.timed.stream()
				.takeWhile((delivery) -> delivery.due <= this.reloadedTo)
				.forEach((delivery) -> delivery.ledger.reloads.request(delivery));
		}
		Deque<Delivery> parked = new ArrayDeque<>();
		for (Delivery due : this.timed.stream().takeWhile((delivery) -> delivery.due <= now).toList()) {
			if (due.state == State.PARKED) {
				parked.push(due);
			}
			else {
				due.become((due.wire != null) ? State.WAITING : State.REFETCHING);
			}
		}
		parked.forEach((delivery) -> delivery.ledger.order.resume(delivery));
	}

	long nextUnparking() {
		return this.timed.isEmpty() ? Long.MAX_VALUE : Math.min(this.timed.first().due,
				Math.max(this.reloadedTo - RELOAD_MILLIS / 2 + 1, this.timed.first().due - RELOAD_MILLIS));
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
		this.mostOffered = ledger.outage.holds() ? FIRST_OFFER : this.mostOffered;
		if (ledger.count(State.DECODING) + ledger.count(State.READY) > 0) {
			Stream.concat(this.decoding.reversed().stream(), this.ready.reversed().stream())
				.filter((delivery) -> delivery.ledger == ledger)
				.forEach((delivery) -> delivery.become(State.WAITING));
		}
	}

	private void oldestFirst(Ledger ledger) {
		rewind(ledger);
		ledger.waiting.reversed().stream().sorted(Delivery.BY_OFFSET.reversed()).forEach(ledger.waiting::moveToFront);
	}

	/**
	 * How many offered records one rate limit has yet to let begin. They are counted
	 * while no limit is set too, since a throttle may set one at any time.
	 */
	static final class Promised {

		private int records;

	}

}
