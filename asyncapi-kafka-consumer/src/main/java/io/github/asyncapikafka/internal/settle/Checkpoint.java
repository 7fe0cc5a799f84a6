package io.github.asyncapikafka.internal.settle;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

import io.github.asyncapikafka.internal.migration.UncertainRetries;
import io.github.asyncapikafka.internal.position.Position;
import io.github.asyncapikafka.internal.position.PositionCodec;
import io.github.asyncapikafka.internal.position.PositionJournal;
import io.github.asyncapikafka.internal.position.PositionWriter;
import io.github.asyncapikafka.internal.position.StoredPosition;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Takes the position of one {@link Ledger}, and keeps it within what can be stored: while
 * the journal is not known to work, no record begins whose outcome a commit has no room
 * for.
 */
final class Checkpoint {

	/** Differs from every commit, so that the next is sent. */
	static final OffsetAndMetadata UNKNOWN = new OffsetAndMetadata(Long.MAX_VALUE);

	/** The most that one further record adds to an encoded position. */
	private static final int ENTRY_BYTES = 36;

	/** What a failed record gains once its copy is stored, and it is parked. */
	private static final int PARKED_BYTES = 16;

	private static final int LEAST_ALLOWANCE = 8;

	final PositionWriter writer;

	private final Ledger ledger;

	/** The last commit that was sent. */
	@Nullable OffsetAndMetadata committed;

	/** Whether the position may differ from the one that was last taken. */
	boolean changed;

	/** Whether the position has outgrown a commit, and the journal has yet to take it. */
	volatile boolean crowded;

	/** How many further records may begin before the position is measured again. */
	private int allowance;

	private boolean unbounded;

	private @Nullable UncertainRetries uncertain;

	Checkpoint(Ledger ledger, PositionJournal journal) {
		this.ledger = ledger;
		this.writer = new PositionWriter(journal);
	}

	void inherit(@Nullable OffsetAndMetadata committed, StoredPosition stored, long now) {
		this.uncertain = UncertainRetries.read(committed);
		this.committed = stored.position().isEmpty() ? this.committed : committed;
		if (stored.pointer() != null) {
			this.writer.inherit(stored.pointer(), now);
			this.unbounded = true;
		}
	}

	/**
	 * Have the position committed again, though it may not have changed.
	 */
	void invalidate() {
		this.committed = UNKNOWN;
		this.changed = true;
	}

	OffsetAndMetadata withUncertainty(OffsetAndMetadata commit) {
		return (this.uncertain != null) ? this.uncertain.addTo(commit) : commit;
	}

	boolean isUncertain(Delivery delivery) {
		return this.uncertain != null
				&& this.uncertain.covers(delivery.offset, delivery.due + this.ledger.wallOffset());
	}

	/**
	 * Count a record that is about to begin, unless the position could not store its
	 * outcome.
	 */
	boolean makeRoomFor(Delivery delivery) {
		if (this.unbounded || delivery == this.ledger.entries.peekFirst() || isNamed(delivery)) {
			return true;
		}
		delivery.tookRoom = --this.allowance >= 0;
		if (delivery.tookRoom) {
			return true;
		}
		measure();
		return !this.crowded;
	}

	/**
	 * Return whether the position has room for a record already, so that its call can
	 * only make it smaller.
	 */
	boolean isNamed(Delivery delivery) {
		return delivery.offset < this.ledger.reachedInOrder || delivery.hold != null || delivery.hasTrace()
				|| this.ledger.order.waitsWithItsKey(delivery);
	}

	/**
	 * Take back the room of a record that a transaction is going to finish.
	 */
	void returnRoom(Delivery delivery) {
		this.allowance += (delivery.tookRoom && !this.crowded) ? 1 : 0;
		delivery.tookRoom = false;
	}

	private void measure() {
		// It is the transaction's position that must fit, since nothing goes on without
		// it
		Position position = position((this.ledger.count(State.UNCOMMITTED) == 0) ? List.of()
				: this.ledger.deliveries().filter((each) -> each.state == State.UNCOMMITTED).toList());
		long free = (long) this.ledger.all.positionRoom - (long) this.ledger.count(State.PARKING) * PARKED_BYTES
				- ((position != null) ? PositionCodec.changes(Position.NONE, position).length : 0);
		this.crowded = free < 0;
		this.allowance = this.crowded ? 0 : (int) Math.max(LEAST_ALLOWANCE, free / ENTRY_BYTES);
	}

	/**
	 * Note whether the journal takes the position.
	 * @param shrunk whether the position may have shrunk
	 */
	void reviewRoom(long now, boolean shrunk) {
		boolean unbounded = this.writer.isUnbounded(now);
		this.allowance = (unbounded == this.unbounded) ? this.allowance : 0;
		this.unbounded = unbounded;
		this.crowded &= !unbounded;
		if (this.crowded && shrunk) {
			measure();
		}
	}

	/**
	 * Return the position, or {@code null} if there is none to store.
	 * @param finishing the ledger's records that count as done, since a transaction is
	 * about to finish them
	 */
	@Nullable Position position(List<Delivery> finishing) {
		long reached = this.ledger.reached;
		// A mark is far cheaper than a set of thousands of records
		for (Delivery delivery : finishing) {
			delivery.finishing = true;
			reached = Math.max(reached, delivery.offset + 1);
		}
		try {
			return positionUpTo(reached);
		}
		finally {
			finishing.forEach((delivery) -> delivery.finishing = false);
		}
	}

	private @Nullable Position positionUpTo(long reached) {
		Ledger ledger = this.ledger;
		Inheritance inheritance = ledger.registrar.inheritance;
		Predicate<Delivery> done = (delivery) -> delivery.state.isDone() || delivery.finishing;
		long offset = ledger.firstUnfinished(done);
		if (offset < 0 || (inheritance != null && !inheritance.isExpressible())) {
			return null;
		}
		if (ledger.hasStragglers() || ledger.next == null) {
			return Position.at(offset);
		}
		long end = Math.max(offset, reached);
		Optional<Integer> epoch = ledger.next.leaderEpoch();
		long wallOffset = ledger.wallOffset();
		List<Position.Entry> unfinished = new ArrayList<>();
		for (Delivery entry : ledger.entries) {
			epoch = (entry.offset == offset) ? entry.epoch : epoch;
			if (entry.offset >= end) {
				break;
			}
			if (!done.test(entry)) {
				addTo(unfinished, entry, wallOffset);
			}
		}
		unfinished.addAll((inheritance != null) ? inheritance.entries : List.of());
		return new Position(offset, epoch, end, unfinished);
	}

	private void addTo(List<Position.Entry> unfinished, Delivery delivery, long wallOffset) {
		Position.Entry last = unfinished.isEmpty() ? null : unfinished.get(unfinished.size() - 1);
		boolean withKey = this.ledger.order.waitsWithItsKey(delivery);
		if (withKey || delivery.hold != null) {
			unfinished.add(delivery.toEntry(withKey, wallOffset));
		}
		else if (last != null && last.isRun() && last.end() == delivery.offset) {
			unfinished.set(unfinished.size() - 1, Position.Entry.run(last.offset(), last.count() + 1));
		}
		else {
			unfinished.add(Position.Entry.run(delivery.offset, 1));
		}
	}

}
