package io.github.asyncapikafka.internal.settle;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Predicate;

import io.github.asyncapikafka.internal.settle.Delivery.State;
import io.github.asyncapikafka.internal.wire.WireRecords;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * The records of one partition that wait for each other because they share a key. Only
 * the first of a queue may run. When memory is short, those that will wait for long keep
 * only their offset, and are read again.
 */
final class KeyQueues {

	/** How many of one key's records are decoded ahead of their turn. */
	private static final int DECODED_AHEAD = 256;

	/** The part of the budget that one key's records take while they are read again. */
	private static final int WINDOW_SHARE = 8;

	private static final long SWEEP_MILLIS = 200;

	/** A queue that would be empty in this time is waited for. */
	private static final long DRAIN_MILLIS = 5000;

	/** The records whose bytes are being read again, by their offset. */
	final NavigableMap<Long, Delivery> wanted = new TreeMap<>();

	private final Map<Integer, KeyQueue> queues = new HashMap<>();

	private final Ledger ledger;

	private final Agenda agenda;

	private final long window;

	private long swept;

	KeyQueues(Ledger ledger, Agenda agenda, long budget) {
		this.ledger = ledger;
		this.agenda = agenda;
		this.window = budget / WINDOW_SHARE;
	}

	/**
	 * Return whether a record may run, and otherwise let it wait behind the others of its
	 * key.
	 * @param claim whether it holds its key from now on, rather than only if it outlives
	 * its call
	 */
	boolean enter(Delivery delivery, boolean claim, long now) {
		boolean joins = delivery.queue == null && (claim || isBlocked(delivery));
		if (joins) {
			join(delivery);
			delivery.joined = now;
		}
		KeyQueue queue = delivery.queue;
		if (queue == null || queue.first() == delivery) {
			return true;
		}
		this.ledger.move(delivery, State.BEHIND);
		if (joins && (queue.members.size() > DECODED_AHEAD || queue.first().state == State.PARKED)) {
			delivery.decoded = null;
		}
		if (joins && queue.first().state == State.PARKED && this.ledger.account.held() > 2 * this.window
				&& this.ledger.mayReadAgain()) {
			this.ledger.setWire(delivery, null);
		}
		return false;
	}

	/**
	 * Return whether another record of its key has to finish first.
	 */
	boolean isBlocked(Delivery delivery) {
		KeyQueue queue = this.queues.isEmpty() ? null : this.queues.get(delivery.keyHash());
		return queue != null && queue.first() != delivery;
	}

	/**
	 * Give a record the last place of its key, unless it has a place or no key.
	 */
	void join(Delivery delivery) {
		if (delivery.queue == null && delivery.keyHash() != 0) {
			KeyQueue queue = this.queues.computeIfAbsent(delivery.keyHash(), (hash) -> new KeyQueue());
			queue.members.add(delivery);
			delivery.queue = queue;
		}
	}

	/**
	 * Take a record out of its queue, and let the next one run.
	 */
	void leave(Delivery delivery) {
		KeyQueue queue = delivery.queue;
		if (queue == null) {
			return;
		}
		boolean wasFirst = queue.first() == delivery;
		queue.members.remove(delivery);
		queue.left++;
		delivery.queue = null;
		if (queue.members.isEmpty()) {
			this.queues.remove(delivery.keyHash());
		}
		else if (wasFirst && queue.first().state == State.BEHIND) {
			resume(queue.first());
		}
	}

	/**
	 * Send the first record of a queue on its way to the listener, with as many of the
	 * others as need the same steps.
	 */
	void resume(Delivery first) {
		Deque<Delivery> members = Objects.requireNonNull(first.queue).members;
		if (first.decoded != null) {
			this.agenda.readmit(first);
		}
		else if (first.wire == null) {
			long bytes = 0;
			for (Iterator<Delivery> each = members.iterator(); each.hasNext() && bytes < this.window;) {
				Delivery member = each.next();
				bytes += member.bytes;
				if (member.wire == null) {
					this.ledger.move(member, State.FETCHING);
					this.wanted.put(member.offset, member);
				}
			}
		}
		else {
			Deque<Delivery> recalled = new ArrayDeque<>();
			members.stream()
				.limit((first.state == State.PARKED) ? 1 : DECODED_AHEAD)
				.filter((member) -> member == first
						|| (member.state == State.BEHIND && member.wire != null && member.decoded == null))
				.forEach(recalled::push);
			recalled.forEach(this.agenda::prepend);
		}
	}

	/**
	 * Give records their bytes back.
	 */
	void refill(List<ConsumerRecord<ByteBuffer, ByteBuffer>> records) {
		List<Delivery> refilled = new ArrayList<>();
		for (ConsumerRecord<ByteBuffer, ByteBuffer> record : records) {
			Delivery delivery = this.wanted.remove(record.offset());
			if (delivery != null) {
				this.ledger.setWire(delivery, WireRecords.detach(record));
				this.ledger.move(delivery, State.BEHIND);
				refilled.add(delivery);
			}
		}
		refilled.stream().filter((delivery) -> !isBlocked(delivery)).forEach(this::resume);
	}

	/**
	 * Give up on records that the topic no longer has.
	 * @return how many there were
	 */
	int lose(long from, long to) {
		Map<Long, Delivery> range = this.wanted.subMap(from, to);
		List<Delivery> lost = List.copyOf(range.values());
		range.clear();
		lost.forEach((delivery) -> this.ledger.move(delivery, State.HANDLED));
		return lost.size();
	}

	/**
	 * Let go of the bytes of the records that will not run soon.
	 */
	void evict(long now) {
		long elapsed = now - this.swept;
		if (elapsed < SWEEP_MILLIS) {
			return;
		}
		this.swept = now;
		for (KeyQueue queue : this.queues.values()) {
			Delivery first = queue.first();
			boolean stuck = first.state == State.PARKED || first.state == State.FETCHING
					|| (first.state.isInFlight() && now - first.since > DRAIN_MILLIS);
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
			if (waitsLong && member.wire != null) {
				this.ledger.setWire(member, null);
			}
		}
	}

	/**
	 * Forget the records that are about to be released, so that none of them is resumed.
	 * @param kept chooses those that go on
	 */
	void retain(Predicate<Delivery> kept) {
		this.wanted.clear();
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

		private final Deque<Delivery> members = new ArrayDeque<>(1);

		/** When one of them first had to wait for a retry, or 0. */
		long blockedSince;

		/** How many have left since the last sweep. */
		private long left;

		private Delivery first() {
			return this.members.getFirst();
		}

	}

}
