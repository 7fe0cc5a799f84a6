package io.github.asyncapikafka.internal.settle;

import java.util.HashSet;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;

import org.jspecify.annotations.Nullable;

/**
 * Lets go of the bytes of one {@link Ledger}'s waiting records when memory is short, and
 * asks for them again before they are needed.
 */
final class Reloads {

	/**
	 * The part of the budget that a consumer's records take while they are read ahead.
	 */
	private static final int WINDOW_SHARE = 10;

	private static final long SWEEP_MILLIS = 20;

	/** The records whose bytes are wanted, by their offset. */
	final NavigableMap<Long, Delivery> wanted = new TreeMap<>();

	private final Ledger ledger;

	/** How many of them have waited for a dependency, and run once they are back. */
	int woken;

	/** Whether a record that waits for a dependency may have its bytes. */
	private boolean holdsBytes;

	private long swept;

	/** The offset of the latest probe that had to be read again. */
	private long probe = -1;

	Reloads(Ledger ledger) {
		this.ledger = ledger;
	}

	/**
	 * Return the first offset to read from one on, or {@code null} if there is none or no
	 * room.
	 */
	@Nullable Long next(long from) {
		if (this.wanted.isEmpty() || this.ledger.paused) {
			return null;
		}
		Long givenUp = this.ledger.surrender.nextToRead(from);
		if (givenUp != null || this.ledger.isPaused()) {
			return givenUp;
		}
		// The records that fill the memory may all wait behind this one
		Delivery first = this.ledger.waiting.first();
		return this.ledger.account.hasReserve() ? this.wanted.ceilingKey(from)
				: (first != null && this.wanted.containsKey(first.offset) && first.offset >= from)
						? Long.valueOf(first.offset) : null;
	}

	/** Return whether some records are to be read again now. */
	boolean isNeeded() {
		return (!this.wanted.isEmpty() && !this.ledger.isPaused()) || this.ledger.surrender.needsRereading();
	}

	/**
	 * Return the wanted records of a stretch that was read. Those that can neither run
	 * nor leave, since the ledger is paused or memory is used up, are left for later.
	 */
	NavigableMap<Long, Delivery> within(long from, long to) {
		NavigableMap<Long, Delivery> within = new TreeMap<>(this.wanted.subMap(from, to));
		boolean paused = this.ledger.isPaused();
		if (paused || !this.ledger.account.hasReserve()) {
			within.values().removeIf((each) -> !each.isGivenUp() && (paused || each.state != State.WAITING));
		}
		return within;
	}

	void request(Delivery delivery) {
		if (delivery.wire == null) {
			this.wanted.put(delivery.offset, delivery);
		}
	}

	/**
	 * Ask for a record, and for the untried ones beside it, which will be needed next.
	 */
	void requestAround(@Nullable Delivery delivery) {
		if (delivery != null && delivery.wire == null && this.wanted.get(delivery.offset) != delivery) {
			request(delivery);
			if (delivery.hold == null) {
				window(delivery, (each) -> each.next, this::request);
				window(delivery, (each) -> each.previous, this::request);
			}
		}
	}

	/**
	 * Ask for a record that is to be probed, and keep its bytes wherever it stands.
	 */
	void requestProbe(Delivery delivery) {
		this.probe = delivery.offset;
		requestAround(delivery);
	}

	/**
	 * Visit the neighbours on one side of a record that fit in this partition's window.
	 * @return the first that does not fit
	 */
	private @Nullable Delivery window(@Nullable Delivery from, Function<Delivery, @Nullable Delivery> step,
			java.util.function.Consumer<Delivery> visitor) {
		long bytes = this.ledger.all.budget.limit() / WINDOW_SHARE / Math.max(1, this.ledger.all.all().size());
		Delivery each = from;
		for (; each != null && bytes > 0; each = step.apply(each)) {
			bytes -= each.bytes;
			visitor.accept(each);
		}
		return each;
	}

	/**
	 * Note that a record has begun to wait for a dependency.
	 */
	void held(Delivery delivery) {
		this.ledger.setWire(delivery, delivery.wire);
		if (this.ledger.account.hasRoom(false) || !evict(delivery)) {
			this.holdsBytes = true;
		}
	}

	/**
	 * Let go of the bytes of the records that wait for a dependency. In an outage, those
	 * include the untried ones, but for the oldest and the newest.
	 */
	void makeRoom(long now) {
		if (this.holdsBytes) {
			this.holdsBytes = false;
			this.ledger.entries.stream().filter((entry) -> entry.state == State.HELD).forEach(this::evict);
		}
		if (this.ledger.outage.holds()
				&& now >= this.swept + SWEEP_MILLIS * (1 + this.ledger.waiting.size() / 10_000)) {
			this.swept = now;
			Set<Delivery> kept = new HashSet<>();
			window(this.ledger.waiting.last(), (each) -> each.previous, kept::add);
			for (Delivery each = window(this.ledger.waiting.first(), (one) -> one.next, kept::add); each != null
					&& !kept.contains(each); each = each.next) {
				if (each.offset != this.probe) {
					evict(each);
				}
			}
		}
	}

	/**
	 * Let go of a record's bytes, if they can be had again.
	 */
	boolean evict(Delivery delivery) {
		boolean possible = this.ledger.mayReadAgain() && delivery.offset >= this.ledger.logStart;
		if (possible && delivery.wire != null) {
			// The hash is kept
			delivery.keyHash();
			this.ledger.setWire(delivery, null);
		}
		return possible;
	}

}
