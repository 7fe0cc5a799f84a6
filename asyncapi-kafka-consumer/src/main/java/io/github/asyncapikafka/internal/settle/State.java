package io.github.asyncapikafka.internal.settle;

import java.util.EnumSet;
import java.util.Set;

/**
 * Where a record is on its way, and which state may follow which. The last three are its
 * ends.
 */
public enum State {

	/** It has just been read from its partition, or from a stored position. */
	FETCHED,

	/** It is a retry that is not due yet. */
	DELAYED,

	/** It waits for its turn. */
	WAITING,

	/** The application's deserializers and consumer interceptors have it. */
	DECODING,

	/** It is decoded, and waits for its call. */
	READY,

	/** It waits behind an earlier record of its key. */
	BEHIND,

	/** It has failed and waits for its next attempt, ahead of its key's later records. */
	PARKED,

	/** Its bytes were let go of while it waited, and are being read again. */
	REFETCHING,

	/** It has failed, retention has then removed it, and its copy is being looked for. */
	REMOVED,

	/** An operator has given it up, and it waits for its turn to go to the DLQ. */
	GIVEN_UP,

	/** The listener has it. */
	RUNNING,

	/**
	 * The listener has kept it past its time-out, and other keys no longer wait for it.
	 */
	OVERDUE,

	/**
	 * The listener has returned, and its result or reply is outstanding, or its failure
	 * waits until the earlier calls of its key are committed.
	 */
	PENDING,

	/** The listener has returned, and has yet to acknowledge it. */
	UNACKNOWLEDGED,

	/**
	 * The listener has returned, and the transaction that its call shares has yet to
	 * commit.
	 */
	UNCOMMITTED,

	/** It has found something unavailable, and waits to run again. */
	HELD,

	/**
	 * It has failed, and is parked once the broker has the copy that shows the failure.
	 */
	PARKING,

	/**
	 * It has failed, and the broker has yet to acknowledge its copy in the next topic.
	 */
	FORWARDING,

	/**
	 * The listener is done with it, a filter has dropped it, or its topic no longer has
	 * it.
	 */
	HANDLED,

	/** The broker has acknowledged its copy in the next topic. */
	FORWARDED,

	/** It was given up without an outcome, and whoever reads it next runs it. */
	RELEASED;

	private Set<State> next = Set.of();

	static {
		FETCHED.leadsTo(DELAYED, WAITING, PARKED, BEHIND, HELD, HANDLED);
		DELAYED.leadsTo(WAITING, REFETCHING, HANDLED, GIVEN_UP);
		WAITING.leadsTo(DECODING, BEHIND, HANDLED, GIVEN_UP);
		DECODING.leadsTo(READY, WAITING, HANDLED);
		READY.leadsTo(RUNNING, BEHIND, WAITING, GIVEN_UP);
		BEHIND.leadsTo(READY, WAITING, PARKED, REFETCHING, REMOVED, HANDLED, GIVEN_UP);
		PARKED.leadsTo(WAITING, REFETCHING, REMOVED, HANDLED, GIVEN_UP);
		REFETCHING.leadsTo(BEHIND, WAITING, REMOVED, HANDLED, GIVEN_UP);
		REMOVED.leadsTo(FORWARDING, HANDLED);
		GIVEN_UP.leadsTo(FORWARDING, REMOVED, HANDLED);
		RUNNING.leadsTo(OVERDUE, PENDING, UNACKNOWLEDGED, UNCOMMITTED, HANDLED, WAITING, HELD, PARKING, FORWARDING);
		OVERDUE.leadsTo(PENDING, UNACKNOWLEDGED, UNCOMMITTED, HANDLED, WAITING, HELD, PARKING, FORWARDING);
		PENDING.leadsTo(UNACKNOWLEDGED, UNCOMMITTED, HANDLED, WAITING, HELD, PARKING, FORWARDING);
		UNACKNOWLEDGED.leadsTo(HANDLED);
		UNCOMMITTED.leadsTo(HANDLED, WAITING, PENDING);
		HELD.leadsTo(WAITING, DECODING, REFETCHING, REMOVED, HANDLED, GIVEN_UP);
		PARKING.leadsTo(PARKED);
		FORWARDING.leadsTo(FORWARDED);
	}

	/**
	 * Any record that has not ended may also be released.
	 */
	private void leadsTo(State... states) {
		this.next = EnumSet.of(RELEASED, states);
	}

	boolean mayBecome(State state) {
		return this.next.contains(state);
	}

	boolean isDone() {
		return this == HANDLED || this == FORWARDED;
	}

	/** Whether a poll has returned it, and its call has yet to begin. */
	boolean isOffered() {
		return this == DECODING || this == READY;
	}

	/** Whether it may wait for long, and so does not need its bytes. */
	boolean isSetAside() {
		return this == DELAYED || this == HELD || this == BEHIND || this == PARKED || this == REFETCHING
				|| this == REMOVED || this == GIVEN_UP;
	}

	public boolean isInCall() {
		return this == RUNNING || this == OVERDUE || this == PENDING;
	}

	boolean awaitsItsCopy() {
		return this == FORWARDING || this == PARKING;
	}

	/** Whether something is under way that would be repeated if it were released. */
	boolean isInFlight() {
		return isInCall() || this == UNACKNOWLEDGED || this == UNCOMMITTED || awaitsItsCopy();
	}

}
