package io.github.asyncapikafka.internal.settle;

import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.Optional;
import java.util.zip.CRC32C;

import io.github.asyncapikafka.internal.migration.UncertainRetries;
import io.github.asyncapikafka.internal.wire.RecordPlace;
import io.github.asyncapikafka.internal.wire.WireRecords;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * One polled record, from its registration to its end. Only its {@link Settlement}
 * changes its state.
 */
public final class Delivery {

	final Ledger ledger;

	final long offset;

	final Optional<Integer> epoch;

	/** The size of its wire record. */
	final int bytes;

	Source source;

	long due;

	volatile State state = State.WAITING;

	/** When its call or its forward began. */
	long since;

	long failedAt;

	/** The bytes that it is charged for. */
	int size;

	/**
	 * How often it had failed to reach something before, and another call succeeded next.
	 */
	int strikes;

	/** Its latest such failure. */
	Outage.@Nullable Mark failure;

	/** The operation's latest such failure when its call began. */
	Outage.@Nullable Mark start;

	/** Whether a call had succeeded since its previous attempt when its own began. */
	boolean hasSuccessSincePreviousAttempt;

	@Nullable ConsumerRecord<ByteBuffer, ByteBuffer> wire;

	@Nullable ConsumerRecord<Object, Object> decoded;

	@Nullable Throwable cause;

	Blame blame = Blame.RETRYABLE;

	/** Whether the application has committed past it during its call. */
	boolean declaredDone;

	/**
	 * Whether it counts as done in the checkpoint that is being made for a transaction.
	 */
	boolean finishing;

	/** The queue of its key, once it has a place there. */
	KeyQueues.@Nullable KeyQueue queue;

	/** When it got that place. */
	long joined;

	/** How much of its delays it has served while it waited behind others. */
	long credit;

	/** Whether it is tried again from its own partition, once the broker has its copy. */
	boolean stays;

	private int keyHash = -1;

	Delivery(Ledger ledger, ConsumerRecord<ByteBuffer, ByteBuffer> wire, long due) {
		this.ledger = ledger;
		this.offset = wire.offset();
		this.epoch = wire.leaderEpoch();
		this.bytes = WireRecords.memorySize(wire);
		this.source = ledger.source;
		this.wire = wire;
		this.due = due;
	}

	public TopicPartition partition() {
		return this.ledger.partition;
	}

	public long offset() {
		return this.offset;
	}

	public Source source() {
		return this.source;
	}

	public State state() {
		return this.state;
	}

	/**
	 * Return whether this attempt may have been made before its group's offsets were
	 * lost.
	 * @return whether it is in {@link UncertainRetries}
	 */
	public boolean isInDoubt() {
		return this.ledger.doubt != null && this.ledger.doubt.covers(this.offset, this.due);
	}

	public long due() {
		return this.due;
	}

	/**
	 * Return the record as it was fetched, which is kept for as long as it may fail.
	 * @return the record
	 */
	public ConsumerRecord<ByteBuffer, ByteBuffer> wire() {
		return Objects.requireNonNull(this.wire);
	}

	/**
	 * Return the record as the listener is to see it, from its admission until its call
	 * ends.
	 * @return the record
	 */
	public ConsumerRecord<Object, Object> decoded() {
		return Objects.requireNonNull(this.decoded);
	}

	/**
	 * Return whether it is in a call, in which a record shows it.
	 * @param record a record that the listener was given, or a copy of it
	 * @return whether that has its place
	 */
	public boolean isAt(ConsumerRecord<?, ?> record) {
		ConsumerRecord<Object, Object> decoded = this.decoded;
		return decoded != null && RecordPlace.of(decoded).equals(RecordPlace.of(record));
	}

	public void setDecoded(ConsumerRecord<Object, Object> decoded) {
		this.decoded = decoded;
	}

	public Throwable cause() {
		return Objects.requireNonNull(this.cause);
	}

	public Blame blame() {
		return this.blame;
	}

	public long failedAt() {
		return this.failedAt;
	}

	/**
	 * Return whether a failed record's next attempt runs from its own partition, so that
	 * its copy is only a trace.
	 * @return whether it stays
	 */
	public boolean stays() {
		return this.stays;
	}

	/**
	 * Let go of what a failed record's next copy now has, unless it is needed again.
	 */
	public void copied() {
		this.wire = this.stays ? this.wire : null;
		this.cause = null;
	}

	boolean isDone() {
		return this.finishing || this.state.isDone();
	}

	/**
	 * Return a hash of the key, or 0 if there is none. Keys that share a hash are taken
	 * for one, which can only make them wait for each other. It is part of a stored
	 * format.
	 * @return the low 31 bits of the key's CRC-32C, or 1 if they are 0
	 */
	public int keyHash() {
		if (this.keyHash < 0) {
			ByteBuffer key = wire().key();
			this.keyHash = (key != null) ? hash(key) : 0;
		}
		return this.keyHash;
	}

	private static int hash(ByteBuffer key) {
		CRC32C checksum = new CRC32C();
		checksum.update(key.duplicate());
		return Math.max(1, (int) checksum.getValue() & Integer.MAX_VALUE);
	}

	@Override
	public String toString() {
		return partition() + "@" + this.offset;
	}

	/**
	 * Where a record is on its way. The last three are its ends.
	 */
	public enum State {

		/** It waits for its turn or its due time. */
		WAITING,

		/** It is being decoded, or is ready for its call. */
		OFFERED,

		/** It waits behind an earlier record of its key. */
		BEHIND,

		/**
		 * It has failed and waits for its next attempt, ahead of its key's later records.
		 */
		PARKED,

		/** Its bytes were let go of while it waited, and are being read again. */
		FETCHING,

		/** The listener has it. */
		RUNNING,

		/** The listener has returned, and its result or reply is outstanding. */
		PENDING,

		/** The listener has returned, and has yet to acknowledge it. */
		UNACKNOWLEDGED,

		/** It has failed, and it is not known yet whether an outage is to blame. */
		HELD,

		/** It has failed, and the broker has yet to acknowledge its next copy. */
		FORWARDING,

		/** The listener is done with it, or a filter has dropped it. */
		HANDLED,

		/** The broker has acknowledged its next copy. */
		FORWARDED,

		/** It was given up without an outcome, and whoever reads it next runs it. */
		RELEASED;

		boolean isDone() {
			return this == HANDLED || this == FORWARDED;
		}

		boolean isInCall() {
			return this == RUNNING || this == PENDING;
		}

		/** Whether something is under way that would be repeated if it were released. */
		boolean isInFlight() {
			return isInCall() || this == UNACKNOWLEDGED || this == FORWARDING;
		}

	}

}
