package io.github.asyncapikafka.internal.settle;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;

import io.github.asyncapikafka.internal.position.Format2;
import io.github.asyncapikafka.internal.position.Position;
import io.github.asyncapikafka.internal.position.StoredPosition;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * The part of an earlier owner's position that reading has yet to pass. Records of
 * blocked keys are taken from it without being read, where that spares a long stretch.
 */
final class Inheritance {

	/** Reading through this many offsets that are not needed is quicker than a seek. */
	private static final long NEAR = 2000;

	final Deque<Position.Entry> entries;

	final long end;

	private final Ledger ledger;

	private final StoredPosition stored;

	Inheritance(Ledger ledger, StoredPosition stored) {
		this.ledger = ledger;
		this.stored = stored;
		this.entries = new ArrayDeque<>(stored.position().entries());
		this.end = stored.position().end();
	}

	/**
	 * Return whether what is left can be stored again as it is.
	 */
	boolean isExpressible() {
		return this.stored.keys() == null;
	}

	/**
	 * Look up the next record that was read.
	 * @return its entry, or {@code null} if it is finished
	 */
	Position.@Nullable Entry find(ConsumerRecord<ByteBuffer, ByteBuffer> record) {
		readTo(record.offset());
		Format2.Keys keys = this.stored.keys();
		Position.Entry first = this.entries.peekFirst();
		if (record.offset() >= this.end) {
			return Position.Entry.run(record.offset(), 1);
		}
		return (keys != null) ? keys.find(record.offset(), Delivery.hash(record.key()))
				: (first != null && first.offset() == record.offset()) ? first : null;
	}

	/**
	 * Forget a record that its ledger now has.
	 */
	void taken(long offset) {
		drop(offset + 1);
	}

	/**
	 * Note that reading has come to an offset. What it has not met before that was
	 * compacted away.
	 */
	void readTo(long offset) {
		this.ledger.removals.superseded += drop(offset);
	}

	private long drop(long before) {
		long dropped = 0;
		while (!this.entries.isEmpty() && this.entries.getFirst().offset() < before) {
			Position.Entry first = this.entries.removeFirst();
			dropped += Math.min(before, first.end()) - first.offset();
			if (first.end() > before) {
				this.entries.addFirst(Position.Entry.run(before, first.end() - before));
			}
		}
		return this.stored.exact() ? dropped : 0;
	}

	/**
	 * Return where reading should go on, and pass all before that.
	 */
	long skip(long next, long now) {
		long needed = this.entries.stream()
			.filter(Position.Entry::isRun)
			.mapToLong(Position.Entry::offset)
			.findFirst()
			.orElse(this.end);
		if (needed - next <= NEAR) {
			return next;
		}
		passUnread(needed, now);
		return needed;
	}

	/**
	 * Pass the offsets before one without reading them.
	 * @return how many unfinished records are lost by that
	 */
	long passUnread(long before, long now) {
		long lost = 0;
		for (Position.Entry first = this.entries.peekFirst(); first != null
				&& first.offset() < before; first = this.entries.peekFirst()) {
			if (first.isRun()) {
				lost += drop(Math.min(before, first.end()));
			}
			else {
				this.ledger.registrar.add(new Delivery(this.ledger, this.entries.removeFirst()), first, now);
			}
		}
		return lost;
	}

}
