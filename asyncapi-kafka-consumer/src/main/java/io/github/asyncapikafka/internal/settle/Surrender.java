package io.github.asyncapikafka.internal.settle;

import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.wire.WireRecords;
import io.github.asyncapikafka.retry.GivenUpException;
import io.github.asyncapikafka.retry.Verdict;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Sends the records of one {@link Ledger} that an operator has given up to the DLQ, in
 * the order of their offsets and a few at a time. Each keeps its key until it is there.
 */
final class Surrender {

	/**
	 * The part of the budget that the records take which are read or sent at one time.
	 */
	private static final int WINDOW_SHARE = 12;

	/** The records that are given up and have yet to be sent, by their offset. */
	private final NavigableMap<Long, Delivery> records = new TreeMap<>();

	/**
	 * Those that waited in the main topic, and whose last failure is in a copy that has
	 * yet to be looked for.
	 */
	private final Set<Delivery> withoutCopy = new HashSet<>();

	private final Ledger ledger;

	/** The offset up to which their bytes are wanted, or -1. */
	private long windowEnd = -1;

	Surrender(Ledger ledger) {
		this.ledger = ledger;
	}

	/** Note that a record that was given up has a new state. */
	void moved(Delivery delivery, Directive directive) {
		if (delivery.state == State.GIVEN_UP) {
			this.records.put(delivery.offset, delivery);
			this.ledger.setWire(delivery, delivery.wire);
			if (delivery.hasTrace()) {
				this.withoutCopy.add(delivery);
			}
		}
		else {
			this.records.remove(delivery.offset, delivery);
			this.withoutCopy.remove(delivery);
			directive.taken.addAndGet((delivery.state == State.FORWARDED) ? 1 : 0);
		}
	}

	/** Send the first records, and ask for what the next ones lack. */
	void advance(long now) {
		this.windowEnd = -1;
		long room = this.ledger.all.budget.limit() / WINDOW_SHARE - this.ledger.forwardingBytes;
		boolean inTurn = true;
		Map.Entry<Long, Delivery> next = this.ledger.paused ? null : this.records.firstEntry();
		for (; next != null && room > 0; next = this.records.higherEntry(next.getKey())) {
			Delivery delivery = next.getValue();
			room -= delivery.bytes + Ledger.FAILURE_BYTES;
			this.windowEnd = delivery.offset;
			if (!this.withoutCopy.contains(delivery)) {
				this.ledger.reloads.request(delivery);
			}
			inTurn = inTurn && delivery.wire != null && !this.withoutCopy.contains(delivery)
					&& !this.ledger.interventions.awaitsEarlier(delivery)
					&& this.ledger.checkpoint.makeRoomFor(delivery);
			if (inTurn) {
				send(delivery, now);
			}
		}
	}

	private static void send(Delivery delivery, long now) {
		String waitedFor = (delivery.hold != null) ? "for a dependency (" + delivery.hold.cause() + ")"
				: (delivery.attempt.number() > 1) ? "for a retry" : "behind its key";
		delivery.failedCall = new FailedCall(
				new GivenUpException("%s has given this record up while it waited %s"
					.formatted(Objects.requireNonNull(delivery.givenUp).givenUpBy, waitedFor)),
				Verdict.deadLetter(), false, Runnable::run);
		delivery.hold = null;
		delivery.delay = -1;
		delivery.failedAt = now;
		delivery.since = now;
		delivery.become(State.FORWARDING);
	}

	private Stream<Delivery> window(long from) {
		return (from <= this.windowEnd) ? this.records.subMap(from, true, this.windowEnd, true).values().stream()
				: Stream.empty();
	}

	/** Return the first offset from one on that has to be read again, if there is one. */
	@Nullable Long nextToRead(long from) {
		return window(from).map((delivery) -> delivery.offset)
			.filter(this.ledger.reloads.wanted::containsKey)
			.findFirst()
			.orElse(null);
	}

	Stream<Delivery> withoutCopy() {
		return window(0).filter(this.withoutCopy::contains);
	}

	/** Return whether another thread has something to read or to look for. */
	boolean needsRereading() {
		return this.windowEnd >= 0 && (nextToRead(0) != null || withoutCopy().findAny().isPresent());
	}

	/** Note that a record's copy was looked for. Without one, it goes as it was read. */
	void found(Delivery delivery, @Nullable ConsumerRecord<ByteBuffer, ByteBuffer> copy) {
		if (this.withoutCopy.remove(delivery) && copy != null) {
			this.ledger.setWire(delivery, WireRecords.detach(copy));
		}
	}

}
