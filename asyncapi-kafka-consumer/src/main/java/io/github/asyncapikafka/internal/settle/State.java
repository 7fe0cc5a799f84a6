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

	/** It has failed, retention has then removed it, and its copy is being looked for. */
	REMOVED,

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
		FETCHED.leadsTo(WAITING, PARKED, BEHIND, HANDLED);
		WAITING.leadsTo(DECODING);
		DECODING.leadsTo(READY, WAITING, HANDLED);
		READY.leadsTo(RUNNING, BEHIND, WAITING);
		BEHIND.leadsTo(READY, WAITING, PARKED, REFETCHING, REMOVED, HANDLED);
		PARKED.leadsTo(WAITING, REFETCHING, REMOVED, HANDLED);
		REFETCHING.leadsTo(BEHIND, REMOVED, HANDLED);
		REMOVED.leadsTo(FORWARDING, HANDLED);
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

	/** Whether it may wait for long, and so does not need its bytes. */
	boolean isSetAside() {
		return this == BEHIND || this == PARKED || this == REFETCHING || this == REMOVED;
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
