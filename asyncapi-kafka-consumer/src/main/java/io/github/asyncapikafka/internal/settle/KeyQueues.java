package io.github.asyncapikafka.internal.settle;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;

/**
 * The order in which records that share a key wait for each other: only the first of a
 * key's queue may run. When memory is short, those that will wait for long keep only
 * their offset, and are read again.
 */
class KeyQueues implements RecordOrder {

	/** How many of one key's records are decoded before they are first in its queue. */
	private static final int DECODED_AHEAD = 256;

	/** The part of the budget that one key's records take while they are read again. */
	private static final int WINDOW_SHARE = 8;

	private static final long SWEEP_MILLIS = 200;

	/** A queue that would be empty in this time is waited for. */
	private static final long DRAIN_MILLIS = 5000;

	final Map<Integer, KeyQueue> queues = new HashMap<>();

	/**
	 * The records of a batch that began while no key was taken. They join their queues
	 * only if something else happens than that they succeed in their order.
	 */
	private final Deque<Delivery> unjoined = new ArrayDeque<>();

	private final Ledger ledger;

	/** Whether a record holds its key from its call's start, since calls overlap. */
	final boolean claimsKeys;

	private final long window;

	/** Whether one call may have several records of a key. */
	private final boolean batches;

	/** How many of one key's records are sent on their way together. */
	private final int recalled;

	private long swept;

	KeyQueues(Ledger ledger, Ledgers all, boolean claimsKeys) {
		this.ledger = ledger;
		this.claimsKeys = claimsKeys;
		this.batches = all.mode.isBatch();
		this.recalled = Math.max(DECODED_AHEAD, this.batches ? all.mode.records() : 0);
		this.window = all.budget.limit() / WINDOW_SHARE;
	}

	@Override
	public boolean admit(Delivery delivery, long now) {
		if (this.batches && this.claimsKeys && this.queues.isEmpty()) {
			this.unjoined.add(delivery);
			delivery.joined = now;
			return true;
		}
		boolean joins = delivery.queue == null && (this.claimsKeys || isBlocked(delivery));
		if (joins) {
			join(delivery);
			delivery.joined = now;
		}
		KeyQueue queue = delivery.queue;
		if (queue == null || (queue.outOfTurn == 0
				&& (queue.first() == delivery || (this.batches && queue.sharesBatch(delivery))))) {
			return true;
		}
		delivery.become(State.BEHIND);
		// A decoded record would be resumed alone, and not in a batch with those behind
		// it
		if (this.batches || (joins && (queue.members.size() > DECODED_AHEAD || queue.first().state.isSetAside()))) {
			delivery.decoded = null;
		}
		if (joins && queue.first().state.isSetAside() && this.ledger.account.held() > 2 * this.window
				&& this.ledger.mayReadAgain() && delivery.offset >= this.ledger.logStart) {
			this.ledger.setWire(delivery, null);
		}
		return false;
	}

	@Override
	public boolean isBlocked(Delivery delivery) {
		joinBatch();
		KeyQueue queue = this.queues.isEmpty() ? null : this.queues.get(delivery.keyHash());
		return queue != null && queue.first() != delivery;
	}

	@Override
	public void moved(Delivery delivery) {
		if (delivery == this.unjoined.peekFirst()
				&& (delivery.state == State.HANDLED || delivery.state == State.UNCOMMITTED)) {
			this.unjoined.removeFirst();
		}
		else if (delivery.state != State.RUNNING) {
			joinBatch();
		}
		switch (delivery.state) {
			case PENDING, OVERDUE, PARKING, GIVEN_UP -> join(delivery);
			case PARKED -> block(delivery);
			case HELD -> {
				if (keepsKeyOrder()) {
					block(delivery);
				}
				else {
					leave(delivery);
				}
			}
			case FORWARDING, UNACKNOWLEDGED -> {
				// Joining takes the key's hash, which a checkpoint needs after the bytes
				// are gone
				join(delivery);
				if (delivery.state == State.UNACKNOWLEDGED || !keepsKeyOrder()) {
					leave(delivery);
				}
			}
			case UNCOMMITTED, HANDLED, FORWARDED, RELEASED -> leave(delivery);
			default -> {
			}
		}
	}

	private void block(Delivery delivery) {
		join(delivery);
		if (delivery.queue != null && !delivery.queue.blocked) {
			delivery.queue.blocked = true;
			// Those that came while it was in its call now wait in the stored position
			// too
			delivery.queue.members.stream().filter((each) -> each.state == State.BEHIND).forEach(this.ledger::reach);
		}
	}

	@Override
	public boolean holdsCommitsBack(Delivery delivery) {
		return !delivery.state.isDone() && !delivery.declaredDone;
	}

	@Override
	public boolean waitsWithItsKey(Delivery delivery) {
		return (delivery.queue != null) ? delivery.queue.blocked
				: delivery.state == State.UNCOMMITTED && delivery.hasTrace();
	}

	@Override
	public State restore(Delivery delivery, boolean blocked, long now) {
		join(delivery);
		delivery.joined = now;
		KeyQueue queue = delivery.queue;
		if (queue == null) {
			return State.WAITING;
		}
		queue.blocked |= blocked;
		return (queue.first() != delivery) ? State.BEHIND : blocked ? State.PARKED : State.WAITING;
	}

	/**
	 * Give the records of the running batch their places, before any other takes one.
	 */
	final void joinBatch() {
		while (!this.unjoined.isEmpty()) {
			append(this.unjoined.removeFirst());
		}
	}

	/**
	 * Give a record the last place of its key, unless it has a place or no key.
	 */
	final void join(Delivery delivery) {
		joinBatch();
		append(delivery);
	}

	private void append(Delivery delivery) {
		if (delivery.queue == null && delivery.keyHash() != 0) {
			KeyQueue queue = this.queues.computeIfAbsent(delivery.keyHash(), (hash) -> new KeyQueue());
			queue.members.add(delivery);
			delivery.queue = queue;
		}
	}

	/**
	 * Take a record out of its queue, and let the next one run.
	 */
	final void leave(Delivery delivery) {
		KeyQueue queue = delivery.queue;
		if (queue == null) {
			return;
		}
		boolean wasFirst = queue.first() == delivery;
		if (wasFirst || delivery.isGivenUp()) {
			queue.members.removeFirstOccurrence(delivery);
		}
		else {
			// Records that retention has removed leave from the last to the first
			queue.members.removeLastOccurrence(delivery);
		}
		queue.left++;
		queue.deadLetters = (delivery.state == State.FORWARDED) ? queue.deadLetters + 1 : 0;
		delivery.queue = null;
		if (queue.members.isEmpty()) {
			this.queues.remove(delivery.keyHash());
		}
		else if (wasFirst) {
			resumeFirst(queue);
		}
	}

	/**
	 * Let the first record of a queue go on, if it has waited for another.
	 */
	final void resumeFirst(KeyQueue queue) {
		Delivery first = queue.first();
		if (first.state == State.BEHIND && first.hasTrace()) {
			first.become(State.PARKED);
		}
		else if (first.state == State.BEHIND) {
			resume(first);
		}
	}

	/**
	 * Send the first record of a queue on its way to the listener, with as many of the
	 * others as need the same steps.
	 */
	@Override
	public void resume(Delivery first) {
		Deque<Delivery> members = Objects.requireNonNull(first.queue).members;
		if (first.decoded != null) {
			first.become(State.READY);
		}
		else if (first.wire == null) {
			long bytes = 0;
			for (Iterator<Delivery> each = members.iterator(); each.hasNext() && bytes < this.window;) {
				Delivery member = each.next();
				bytes += member.bytes;
				if (member.wire == null && member.state.mayBecome(State.REFETCHING) && member.state != State.DELAYED
						&& (member == first || !member.hasTrace())) {
					member.become(State.REFETCHING);
				}
			}
		}
		else {
			Deque<Delivery> recalled = new ArrayDeque<>();
			members.stream()
				.limit((first.state == State.PARKED) ? 1 : this.recalled)
				.filter((member) -> member == first || (member.state == State.BEHIND && member.wire != null
						&& member.decoded == null && !member.hasTrace()))
				.forEach(recalled::push);
			recalled.forEach((member) -> member.become(State.WAITING));
		}
	}

	@Override
	public void evict(long now) {
		long elapsed = now - this.swept;
		if (elapsed < SWEEP_MILLIS) {
			return;
		}
		this.swept = now;
		for (KeyQueue queue : this.queues.values()) {
			Delivery first = queue.first();
			boolean stuck = first.state.isSetAside() || (first.state.isInFlight() && now - first.since > DRAIN_MILLIS);
			// The rate is known only if the sweep before was recent
			if (stuck || (elapsed < DRAIN_MILLIS && queue.members.size() * elapsed > queue.left * DRAIN_MILLIS)) {
				evict(queue, stuck ? 0 : this.window, now);
			}
			queue.left = 0;
		}
	}

	private void evict(KeyQueue queue, long kept, long now) {
		long bytes = 0;
		for (Delivery member : queue.members) {
			boolean waitsLong = (member.state == State.PARKED) ? member.due > now + Ledger.HORIZON_MILLIS
					: member.state == State.BEHIND && bytes >= kept;
			bytes += member.bytes;
			if (waitsLong && member.wire != null && member.offset >= this.ledger.logStart) {
				this.ledger.setWire(member, null);
			}
		}
	}

	@Override
	public void retain(Predicate<Delivery> kept) {
		joinBatch();
		this.queues.values().removeIf((queue) -> {
			queue.members.stream().filter(kept.negate()).forEach((member) -> member.queue = null);
			queue.members.removeIf(kept.negate());
			return queue.members.isEmpty();
		});
	}

	/**
	 * The unfinished records of one key, in the order of their offsets. One keeps its
	 * place while it is being decoded or read again.
	 */
	static final class KeyQueue {

		final Deque<Delivery> members = new ArrayDeque<>(1);

		/** Whether one of them has had to wait for a retry. */
		boolean blocked;

		/** How many in a row have left for the DLQ. */
		int deadLetters;

		/**
		 * How many of them are in a call out of turn, until the end of which none runs.
		 */
		int outOfTurn;

		/** How many have left since the last sweep. */
		private long left;

		private Delivery first() {
			return this.members.getFirst();
		}

		/**
		 * Return whether all records before one are in the batch that is being formed,
		 * and none of them has failed before.
		 */
		private boolean sharesBatch(Delivery delivery) {
			if (!isUntried(first()) || !isUntried(delivery)) {
				return false;
			}
			// Records begin in their order, so the one before the last speaks for all
			Iterator<Delivery> members = this.members.descendingIterator();
			if (members.next() == delivery) {
				return members.next().state == State.RUNNING;
			}
			for (Delivery member : this.members) {
				if (member.state != State.RUNNING) {
					return member == delivery;
				}
			}
			return false;
		}

		private static boolean isUntried(Delivery delivery) {
			return delivery.hold == null && !delivery.hasTrace();
		}

	}

}
