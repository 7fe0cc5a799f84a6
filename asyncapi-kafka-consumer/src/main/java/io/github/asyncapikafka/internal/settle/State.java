package io.github.asyncapikafka.internal.settle;

import java.util.EnumSet;
import java.util.Set;

/**
 * Where a record is on its way, and which state may follow which. The last three are its
 * ends.
 */
public enum State {

	/** It has just been read from its partition. */
	FETCHED,

	/** It waits for earlier records, or for its due time. */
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

	/** The listener has it. */
	RUNNING,

	/** The listener has returned, and its result or reply is outstanding. */
	PENDING,

	/** The listener has returned, and has yet to acknowledge it. */
	UNACKNOWLEDGED,

	/** It has failed, and it is not known yet whether an outage is to blame. */
	HELD,

	/**
	 * It has failed, and is parked once the broker has the copy that shows the failure.
	 */
	PARKING,

	/**
	 * It has failed, and the broker has yet to acknowledge its copy in the next topic.
	 */
	FORWARDING,

	/** The listener is done with it, or a filter has dropped it. */
	HANDLED,

	/** The broker has acknowledged its copy in the next topic. */
	FORWARDED,

	/** It was given up without an outcome, and whoever reads it next runs it. */
	RELEASED;

	private Set<State> next = Set.of();

	static {
		FETCHED.leadsTo(WAITING, PARKED, HANDLED);
		WAITING.leadsTo(DECODING);
		DECODING.leadsTo(READY, WAITING, HANDLED);
		READY.leadsTo(RUNNING, BEHIND, WAITING);
		BEHIND.leadsTo(READY, WAITING, REFETCHING);
		PARKED.leadsTo(WAITING, REFETCHING);
		REFETCHING.leadsTo(BEHIND, HANDLED);
		RUNNING.leadsTo(PENDING, UNACKNOWLEDGED, HANDLED, WAITING, HELD, PARKING, FORWARDING);
		PENDING.leadsTo(UNACKNOWLEDGED, HANDLED, WAITING, HELD, PARKING, FORWARDING);
		UNACKNOWLEDGED.leadsTo(HANDLED);
		HELD.leadsTo(WAITING, DECODING, PARKING, FORWARDING);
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

	boolean isInCall() {
		return this == RUNNING || this == PENDING;
	}

	boolean awaitsItsCopy() {
		return this == FORWARDING || this == PARKING;
	}

	/** Whether something is under way that would be repeated if it were released. */
	boolean isInFlight() {
		return isInCall() || this == UNACKNOWLEDGED || awaitsItsCopy();
	}

}
