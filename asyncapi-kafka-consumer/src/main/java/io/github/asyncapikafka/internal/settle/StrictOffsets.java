package io.github.asyncapikafka.internal.settle;

import java.nio.ByteBuffer;

import io.github.asyncapikafka.internal.position.Position;
import org.jspecify.annotations.Nullable;

/**
 * The order of a partition whose next owner may be {@code @RetryableTopic}. That knows
 * only the committed offset, so no record may finish ahead of one that waits. The whole
 * partition therefore counts as one key, and a record that fails moves to the next topic.
 */
final class StrictOffsets extends KeyOrder {

	private final boolean main;

	/**
	 * Whether a call may begin while earlier results are outstanding, as in Spring Kafka.
	 * Each of those ends with a success or a copy, which a handover waits for.
	 */
	private final boolean resultsOverlap;

	/** The latest record that has waited for a dependency. */
	private @Nullable Delivery held;

	/** When the latest wait began that has lasted for all of {@code outage.max-hold}. */
	private long expiredWait = Long.MIN_VALUE;

	StrictOffsets(Ledger ledger, Ledgers all) {
		super(ledger, all);
		this.main = ledger.attempt.isMain(ledger.partition.topic());
		this.resultsOverlap = this.main && !this.claimsKeys;
	}

	@Override
	public int keyHash(@Nullable ByteBuffer key) {
		return 1;
	}

	@Override
	public int keyHash(Position.Entry entry) {
		return 1;
	}

	@Override
	public void moved(Delivery delivery) {
		if (delivery.state == State.PENDING && this.resultsOverlap) {
			leave(delivery);
			return;
		}
		if (!this.main && (delivery.state == State.DELAYED || delivery.state == State.WAITING)) {
			// Retries fall due in any order, so each takes its place as it is read
			join(delivery);
		}
		if (delivery.state == State.HELD) {
			this.held = delivery;
		}
		else if (delivery == this.held && delivery.state == State.FORWARDING && delivery.hold != null) {
			this.expiredWait = delivery.hold.since();
		}
		super.moved(delivery);
	}

	@Override
	public boolean isBlocked(Delivery delivery) {
		joinBatch();
		return (delivery.queue != null || !delivery.state.isInCall()) && super.isBlocked(delivery);
	}

	@Override
	public State afterFailure(Delivery delivery) {
		return State.FORWARDING;
	}

	/**
	 * A record that waited in the main topic would hold up all that follow it.
	 */
	@Override
	public boolean waitsInPlace() {
		return !this.main;
	}

	/**
	 * A retry that was due throughout another's wait has waited as long. Otherwise each
	 * would hold the partition up for all of {@code outage.max-hold} in its turn.
	 */
	@Override
	public boolean hasWaitedOut(Delivery delivery) {
		return !this.main && delivery.due <= this.expiredWait;
	}

	/**
	 * Only a record that key order has left parked has a key to store.
	 */
	@Override
	public boolean waitsWithItsKey(Delivery delivery) {
		return delivery.hasTrace();
	}

}
