package io.github.asyncapikafka.internal.settle;

import java.nio.ByteBuffer;
import java.util.function.Predicate;

import io.github.asyncapikafka.internal.position.Position;
import org.jspecify.annotations.Nullable;

/**
 * The strategy for the order of one partition's records. The default methods are plain
 * offset order, in which no record waits for another and one that fails moves to the next
 * topic.
 *
 * @see KeyQueues
 * @see KeyOrder
 * @see StrictOffsets
 */
interface RecordOrder {

	RecordOrder OFFSETS = new RecordOrder() {
	};

	/** For a topic that was deleted. What is in flight ends, and nothing runs again. */
	RecordOrder NOTHING_WAITS = new RecordOrder() {

		@Override
		public boolean letsRecordsWait() {
			return false;
		}

	};

	/**
	 * Return whether a ready record may run, and otherwise let it wait behind another.
	 */
	default boolean admit(Delivery delivery, long now) {
		return true;
	}

	/**
	 * Return whether another record has to finish before this one.
	 */
	default boolean isBlocked(Delivery delivery) {
		return false;
	}

	/**
	 * Note that a record has a new state.
	 */
	default void moved(Delivery delivery) {
	}

	/**
	 * Return the state in which a record that has spent an attempt waits for its copy.
	 */
	default State afterFailure(Delivery delivery) {
		return State.FORWARDING;
	}

	/**
	 * Send a record that was parked or behind others on its way to the listener.
	 */
	default void resume(Delivery delivery) {
		delivery.become(State.WAITING);
	}

	/**
	 * Return whether a record that has failed keeps its key.
	 */
	default boolean keepsKeyOrder() {
		return false;
	}

	/**
	 * Return whether an earlier call of a record's key is neither committed nor undone.
	 */
	default boolean followsUncommitted(Delivery delivery) {
		return false;
	}

	/**
	 * Give an uncommitted record the first place of its key again, since its call is
	 * undone.
	 */
	default void rejoin(Delivery delivery) {
	}

	default boolean letsRecordsWait() {
		return true;
	}

	/**
	 * Return whether a record waits for a dependency in this partition, or else in its
	 * next topic.
	 */
	default boolean waitsInPlace() {
		return true;
	}

	/**
	 * Return whether a record has used up its wait for a dependency behind others.
	 */
	default boolean hasWaitedOut(Delivery delivery) {
		return false;
	}

	/**
	 * Return the hash that is equal for records which count as one key, or 0 for none.
	 */
	default int keyHash(@Nullable ByteBuffer key) {
		return Delivery.hash(key);
	}

	/**
	 * Return that hash for a record of a stored position, or -1 if it is known only once
	 * the record is read.
	 */
	default int keyHash(Position.Entry entry) {
		return (entry.keyHash() != 0) ? entry.keyHash() : -1;
	}

	/**
	 * Let go of the bytes of the records that will not run soon.
	 */
	default void evict(long now) {
	}

	/**
	 * Forget the records that are about to be released, so that none of them is resumed.
	 * @param kept chooses those that go on
	 */
	default void retain(Predicate<Delivery> kept) {
	}

	/**
	 * Return whether a commit of the application's own must stop at a record.
	 */
	default boolean holdsCommitsBack(Delivery delivery) {
		return delivery.state == State.PENDING
				|| (delivery.hold != null && !delivery.state.isDone() && !delivery.declaredDone)
				|| delivery.state.awaitsItsCopy();
	}

	/**
	 * Return whether a record is of a blocked key, so that the position stores that key
	 * with it.
	 */
	default boolean waitsWithItsKey(Delivery delivery) {
		return false;
	}

	/**
	 * Return the state of an unfinished record of an earlier owner.
	 * @param blocked whether it was of a blocked key
	 */
	default State restore(Delivery delivery, boolean blocked, long now) {
		return State.WAITING;
	}

}
