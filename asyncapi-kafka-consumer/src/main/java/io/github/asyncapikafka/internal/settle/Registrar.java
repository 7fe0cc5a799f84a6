package io.github.asyncapikafka.internal.settle;

import java.nio.ByteBuffer;
import java.util.List;

import io.github.asyncapikafka.internal.position.Position;
import io.github.asyncapikafka.internal.position.StoredPosition;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Takes one partition's records into its {@link Ledger} as they are read, and leaves out
 * those that an earlier owner has finished.
 */
final class Registrar {

	private final Ledger ledger;

	/** Whether it is known what the earlier owner has committed. */
	boolean restored;

	/** What reading has yet to pass of the earlier owner's position. */
	@Nullable Inheritance inheritance;

	/**
	 * The earlier owner's commit, until it is known that retention has not passed it, or
	 * -1.
	 */
	long unread = -1;

	int recordBytes;

	long wakeAt;

	/** The first of the offsets that a former group has finished. */
	private long passFrom;

	/** The offset after the last of them. */
	private long passTo;

	Registrar(Ledger ledger) {
		this.ledger = ledger;
	}

	/**
	 * Go on from an earlier owner's commit.
	 */
	void restore(@Nullable OffsetAndMetadata committed, StoredPosition stored, long now) {
		this.restored = true;
		this.ledger.checkpoint.inherit(committed, stored, now);
		Position position = stored.position();
		if (position.isEmpty()) {
			this.unread = (committed != null) ? committed.offset() : -1;
			return;
		}
		if (this.ledger.order == RecordOrder.OFFSETS
				&& (stored.keys() != null || position.entries().stream().anyMatch((entry) -> entry.keyHash() != 0))) {
			// The operation was in key order, and its parked records still hold their
			// keys
			this.ledger.order = new KeyQueues(this.ledger, this.ledger.all, this.ledger.all.mode.isBatch());
		}
		this.ledger.reached = position.end();
		this.ledger.reachedInOrder = position.end();
		this.inheritance = new Inheritance(this.ledger, stored);
		goOnAt(new OffsetAndMetadata(position.offset()), now);
	}

	private void goOnAt(OffsetAndMetadata next, long now) {
		Inheritance inheritance = this.inheritance;
		this.ledger.next = next;
		this.ledger.checkpoint.changed = true;
		if (inheritance != null) {
			inheritance.readTo(next.offset());
			long needed = inheritance.skip(next.offset(), now);
			this.ledger.next = (needed > next.offset()) ? new OffsetAndMetadata(needed) : next;
			this.inheritance = (needed < inheritance.end) ? inheritance : null;
		}
	}

	/**
	 * Count what retention has removed before it was read, and pass it.
	 * @return whether reading has to go on elsewhere
	 */
	boolean skipTo(long start, long now) {
		this.ledger.removals.lost += (this.unread >= 0) ? Math.max(0, start - this.unread) : 0;
		this.unread = -1;
		if (this.ledger.next == null || this.ledger.next.offset() >= start) {
			return false;
		}
		this.ledger.removals.lost += Math.max(0, start - Math.max(this.ledger.next.offset(), this.ledger.reached))
				+ ((this.inheritance != null) ? this.inheritance.passUnread(start, now) : 0);
		goOnAt(new OffsetAndMetadata(start), now);
		return true;
	}

	/**
	 * Register fetched records, as far as there is room for those that are not due soon.
	 * @param end where the fetch ended
	 * @param registered is given each that is to run
	 */
	void register(List<ConsumerRecord<ByteBuffer, ByteBuffer>> records, OffsetAndMetadata end, long now,
			List<Delivery> registered) {

		if (this.ledger.checkpoint.committed == null && !records.isEmpty()) {
			// Where reading starts needs no commit of its own
			this.ledger.checkpoint.committed = new OffsetAndMetadata(records.get(0).offset());
		}
		if (this.ledger.next == null && !records.isEmpty()) {
			// A seek has brought these back, so their earlier deliveries need no answer
			this.ledger.releaseUnacknowledged(records.get(0).offset());
		}
		if (!records.isEmpty()) {
			this.unread = (records.get(0).offset() > this.unread) ? this.unread : -1;
			this.recordBytes = records.get(0).serializedValueSize();
		}
		OffsetAndMetadata next = end;
		long wallOffset = this.ledger.wallOffset();
		Inheritance inheritance = this.inheritance;
		for (ConsumerRecord<ByteBuffer, ByteBuffer> record : records) {
			Position.Entry entry = (inheritance != null) ? inheritance.find(record) : null;
			if (inheritance != null && entry == null) {
				continue;
			}
			long stored = this.ledger.attempt.isTrace(record) ? 0 : this.ledger.attempt.dueTime(record);
			long due = (stored > 0) ? stored - wallOffset : 0;
			if (due > now + Ledger.HORIZON_MILLIS && !this.ledger.account.mayReadAhead()
					&& !this.ledger.interventions.needs(record.offset())) {
				next = new OffsetAndMetadata(record.offset());
				this.wakeAt = due - Ledger.HORIZON_MILLIS / 2;
				break;
			}
			Delivery delivery = new Delivery(this.ledger, record, due);
			if (inheritance != null) {
				inheritance.taken(record.offset());
			}
			add(delivery, entry, now);
			registered.add(delivery);
		}
		goOnAt(next, now);
	}

	/**
	 * Take on the next record.
	 * @param entry what an earlier owner has stored of it, if anything
	 */
	void add(Delivery delivery, Position.@Nullable Entry entry, long now) {
		this.ledger.add(delivery);
		if (entry != null) {
			delivery.restore(entry, now);
		}
		if ((delivery.wire != null && this.ledger.attempt.isTrace(delivery.wire)) || isPassed(delivery)) {
			this.ledger.move(delivery, State.HANDLED);
		}
		else if (entry != null && delivery.hold != null) {
			boolean behind = entry.keyHash() != 0 && this.ledger.order.restore(delivery, true, now) == State.BEHIND;
			this.ledger.move(delivery, behind ? State.BEHIND : State.HELD);
		}
		else if (this.ledger.attempt.number() > 1 && (delivery.due > now || this.ledger.count(State.DELAYED) > 0)) {
			if (delivery.due > now + Ledger.HORIZON_MILLIS) {
				this.ledger.reloads.evict(delivery);
			}
			this.ledger.move(delivery, State.DELAYED);
		}
		else {
			this.ledger.move(delivery, (entry != null && delivery.offset < this.ledger.reached)
					? this.ledger.order.restore(delivery, !entry.isRun(), now) : State.WAITING);
		}
		this.ledger.interventions.registered(delivery, now);
	}

	/**
	 * Pass some offsets, now or when they are read, unless their calls have begun.
	 */
	void pass(long from, long to) {
		this.passFrom = from;
		this.passTo = to;
		List<Delivery> passed = this.ledger.entries.stream()
			.takeWhile((delivery) -> delivery.offset < to)
			.filter((delivery) -> isPassed(delivery) && !delivery.state.isInFlight() && !delivery.state.isDone())
			.toList();
		if (!passed.isEmpty()) {
			this.ledger.all.runQueue.rewind(this.ledger);
		}
		// The last goes first, so that none is resumed on its way out
		for (int index = passed.size() - 1; index >= 0; index--) {
			passed.get(index).become(State.HANDLED);
		}
	}

	private boolean isPassed(Delivery delivery) {
		return delivery.offset < this.passTo && delivery.offset >= this.passFrom;
	}

	/**
	 * Forget the earlier owner, since reading goes on elsewhere.
	 */
	void reset() {
		this.restored = true;
		this.inheritance = null;
		this.unread = -1;
		this.wakeAt = 0;
	}

}
