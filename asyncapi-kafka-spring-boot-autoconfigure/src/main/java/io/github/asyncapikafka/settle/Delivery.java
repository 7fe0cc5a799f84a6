package io.github.asyncapikafka.settle;

import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.Optional;
import java.util.zip.CRC32C;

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

	final long due;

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

	private int keyHash;

	Delivery(Ledger ledger, ConsumerRecord<ByteBuffer, ByteBuffer> wire, long due) {
		this.ledger = ledger;
		this.offset = wire.offset();
		this.epoch = wire.leaderEpoch();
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
		return this.ledger.source;
	}

	public State state() {
		return this.state;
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
	 * Let go of a failed record's bytes and exception, which its next copy now has.
	 */
	public void copied() {
		this.wire = null;
		this.cause = null;
	}

	/**
	 * Return a hash of the key, or 0 if there is none. Keys that share a hash are taken
	 * for one, which can only make them wait for each other.
	 */
	int keyHash() {
		ByteBuffer key = (this.keyHash == 0) ? wire().key() : null;
		if (key != null) {
			CRC32C checksum = new CRC32C();
			checksum.update(key.duplicate());
			this.keyHash = (checksum.getValue() != 0) ? (int) checksum.getValue() : 1;
		}
		return this.keyHash;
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
