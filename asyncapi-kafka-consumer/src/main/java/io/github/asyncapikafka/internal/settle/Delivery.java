package io.github.asyncapikafka.internal.settle;

import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.Objects;
import java.util.Optional;
import java.util.zip.CRC32C;

import io.github.asyncapikafka.internal.position.Position;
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

	static final Comparator<Delivery> BY_OFFSET = Comparator.comparingLong((delivery) -> delivery.offset);

	final Ledger ledger;

	/** Tells it from all other records of its consumer. */
	final long serial;

	final long offset;

	final Optional<Integer> epoch;

	/** The size of its wire record. */
	final int bytes;

	Attempt attempt;

	long due;

	volatile State state = State.FETCHED;

	/** Its neighbours in its {@link DeliveryList}. */
	@Nullable Delivery previous;

	@Nullable Delivery next;

	/** When its call or its forward began. */
	long since;

	long failedAt;

	/** The bytes that it is charged for. */
	int size;

	/**
	 * Its wait for something unavailable, from the first such failure until another
	 * outcome.
	 */
	@Nullable Hold hold;

	/** How long after its last failure its next attempt is due, or -1 for the DLQ. */
	long delay;

	/**
	 * When it spent its first attempt by the wall clock, if its operation has a use for
	 * that.
	 */
	long firstFailure;

	/**
	 * When it first failed in any way, by the wall clock, as far as this consumer knows.
	 */
	long troubledSince;

	/** Whether it has overtaken untried records, as a probe. */
	boolean ahead;

	@Nullable ConsumerRecord<ByteBuffer, ByteBuffer> wire;

	@Nullable ConsumerRecord<Object, Object> decoded;

	/** Why it has failed, until its copy is made. */
	@Nullable FailedCall failedCall;

	/** Whether the application has committed past it during its call. */
	boolean declaredDone;

	/**
	 * Whether it is pending for the listener's result, and not only for an
	 * acknowledgment.
	 */
	boolean awaitsResult;

	/**
	 * Whether its call began after that of an earlier record of its key which has since
	 * been undone.
	 */
	boolean outOfTurn;

	/** Whether its {@link Checkpoint} has counted it against the position's room. */
	boolean tookRoom;

	/** Whether it counts as done in the position that is being taken. */
	boolean finishing;

	/**
	 * The most records that its batch may have, since the broker has refused the outputs
	 * of a larger one.
	 */
	int company = Integer.MAX_VALUE;

	/** Whether its copy's topic refuses that copy and takes others. */
	volatile boolean refused;

	/** The directive that has given it up, if one has. */
	@Nullable Directive givenUp;

	/** The queue of its key, once it has a place there. */
	KeyQueues.@Nullable KeyQueue queue;

	/** When it got that place. */
	long joined;

	/** How much of its delays it has served while it waited behind others. */
	long credit;

	private boolean counted;

	private int keyHash = -1;

	Delivery(Ledger ledger, ConsumerRecord<ByteBuffer, ByteBuffer> wire, long due) {
		this(ledger, wire.offset(), wire.leaderEpoch(), WireRecords.memorySize(wire));
		this.wire = wire;
		this.due = due;
		this.attempt = ledger.attempt.of(wire);
	}

	/**
	 * Create one without its bytes, from a stored position.
	 */
	Delivery(Ledger ledger, Position.Entry entry) {
		this(ledger, entry.offset(), Optional.empty(), entry.bytes());
		this.keyHash = ledger.order.keyHash(entry);
	}

	private Delivery(Ledger ledger, long offset, Optional<Integer> epoch, int bytes) {
		this.ledger = ledger;
		this.serial = ledger.all.nextSerial();
		this.offset = offset;
		this.epoch = epoch;
		this.bytes = bytes;
		this.attempt = ledger.attempt;
	}

	public TopicPartition partition() {
		return this.ledger.partition;
	}

	public long offset() {
		return this.offset;
	}

	public Attempt attempt() {
		return this.attempt;
	}

	public State state() {
		return this.state;
	}

	/**
	 * Return whether this attempt may have been made before its group's offsets were
	 * lost.
	 * @return whether its outcome is unknown
	 */
	public boolean mayHaveRun() {
		return this.ledger.checkpoint.isUncertain(this);
	}

	/**
	 * Return whether a call that was given this record may still begin.
	 * @return {@code false} if its partition has since been paused or taken away
	 */
	public boolean mayBegin() {
		return this.state == State.RUNNING && !this.ledger.isPaused();
	}

	/**
	 * Return whether it must not be given to the listener unless another record of its
	 * call is.
	 * @param other that record
	 * @return whether it comes after that one in key order
	 */
	public boolean follows(Delivery other) {
		return this.ledger == other.ledger && this.offset > other.offset && this.ledger.order.keepsKeyOrder()
				&& keyHash() != 0 && keyHash() == other.keyHash();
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

	/**
	 * Return the record as the listener has it, or nothing but its place if it was given
	 * back during its call.
	 * @return the record
	 */
	public ConsumerRecord<Object, Object> shown() {
		ConsumerRecord<Object, Object> decoded = this.decoded;
		return (decoded != null) ? decoded
				: new ConsumerRecord<>(partition().topic(), partition().partition(), this.offset, null, null);
	}

	public FailedCall failedCall() {
		return Objects.requireNonNull(this.failedCall);
	}

	public long since() {
		return this.since;
	}

	public boolean awaitsResult() {
		return this.awaitsResult;
	}

	public boolean isGivenUp() {
		return this.givenUp != null;
	}

	/**
	 * Return the attempt that a failed record's copy stands for. It is the same one if
	 * the record was given up, or moves only to wait for a dependency.
	 * @return the attempt's number
	 */
	public int nextAttempt() {
		boolean movesToWait = !this.ledger.order.waitsInPlace() && failedCall().isUnavailable() && !hasWaitedOut();
		return this.attempt.number() + ((isGivenUp() || movesToWait) ? 0 : 1);
	}

	/**
	 * Return the id of its topic.
	 * @return the id, or nothing if there is none
	 */
	public String topicId() {
		return this.ledger.all.topicIds.apply(partition().topic());
	}

	public long failedAt() {
		return this.failedAt;
	}

	/**
	 * Let go of what a failed record's next copy now has, unless it is needed again.
	 */
	public void copied() {
		this.wire = (this.state == State.PARKING) ? this.wire : null;
		this.failedCall = null;
	}

	/**
	 * Note that its copy alone is refused, so that its partition need not wait for it.
	 */
	public void refused() {
		this.refused = true;
	}

	/**
	 * Return whether it is on its way to the DLQ as the copy that showed its failure,
	 * since its own topic no longer has it.
	 * @return whether its bytes are that copy's
	 */
	public boolean isSalvaged() {
		return !wire().topic().equals(partition().topic());
	}

	/**
	 * Return how long after its failure the next attempt is due.
	 * @return the milliseconds, or -1 if it goes to the DLQ
	 */
	public long delay() {
		return this.delay;
	}

	public long firstFailure() {
		return this.firstFailure;
	}

	public long troubledSince() {
		return this.troubledSince;
	}

	/**
	 * Return whether it has spent an attempt only because it has waited for a dependency
	 * for too long.
	 * @return whether its next attempt is not to wait again
	 */
	public boolean hasWaitedOut() {
		return this.hold != null;
	}

	/**
	 * Return by how much its new state changes the number of records that wait for a
	 * dependency.
	 */
	int countAsUnavailable() {
		boolean counted = this.counted;
		this.counted = this.hold != null && (this.state == State.HELD
				|| (counted && !this.state.isDone() && !this.state.awaitsItsCopy() && this.state != State.RELEASED));
		return Boolean.compare(this.counted, counted);
	}

	Hold hold() {
		return Objects.requireNonNull(this.hold);
	}

	/**
	 * Return whether it is retried from its main topic, while a copy shows its last
	 * failure.
	 */
	boolean hasTrace() {
		return this.attempt.number() > 1 && this.ledger.attempt.number() == 1;
	}

	/**
	 * Take on what an earlier owner has stored of it.
	 */
	void restore(Position.Entry entry, long now) {
		long wallOffset = this.ledger.wallOffset();
		this.attempt = entry.isRun() ? this.attempt : this.attempt.forAttempt(entry.attempt());
		if (hasTrace()) {
			// The document's delay may have been shortened since
			this.delay = entry.ownDelay() ? Long.MAX_VALUE : this.attempt.delay();
			this.due = now + Math.min(entry.due() - wallOffset - now, this.delay);
			this.failedAt = now;
			this.firstFailure = entry.firstFailure();
		}
		this.hold = (entry.waiting() != null) ? Hold.of(entry.waiting(), wallOffset) : null;
	}

	/**
	 * Return what its next owner needs to let it go on waiting.
	 * @param withKey whether its key waits for it
	 */
	Position.Entry toEntry(boolean withKey, long wallOffset) {
		return Position.Entry
			.blocked(this.offset, this.attempt.number(), withKey ? keyHash() : 0, this.bytes, this.due + wallOffset)
			.with(hasTrace() && this.delay > this.attempt.delay(), hasTrace() ? this.firstFailure : 0,
					(this.hold != null) ? this.hold.toStored(wallOffset) : null);
	}

	/**
	 * Note that its call has succeeded, which shows that what it needs is available.
	 */
	void succeeded(long now) {
		this.ledger.outage.succeeded(now);
		if (this.hold != null) {
			this.hold = null;
			this.ledger.prober.waitlist.releaseMore();
		}
	}

	void become(State state) {
		this.ledger.move(this, state);
	}

	/**
	 * Return a hash of the key, or 0 if there is none. Keys that share a hash are taken
	 * for one, which can only make them wait for each other. It is part of a stored
	 * format.
	 * @return the low 31 bits of the key's CRC-32C, or 1 if they are 0
	 */
	public int keyHash() {
		if (this.keyHash < 0 && this.wire != null) {
			this.keyHash = this.ledger.order.keyHash(this.wire.key());
		}
		return Math.max(0, this.keyHash);
	}

	static int hash(@Nullable ByteBuffer key) {
		if (key == null) {
			return 0;
		}
		CRC32C checksum = new CRC32C();
		checksum.update(key.duplicate());
		return Math.max(1, (int) checksum.getValue() & Integer.MAX_VALUE);
	}

	@Override
	public String toString() {
		return partition() + "@" + this.offset;
	}

}
