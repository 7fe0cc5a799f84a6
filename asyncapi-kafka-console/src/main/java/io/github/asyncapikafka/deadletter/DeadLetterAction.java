package io.github.asyncapikafka.deadletter;

import java.time.Duration;
import java.time.Instant;

import org.jspecify.annotations.Nullable;

/**
 * A replay, a discard or a restore, on this instance or another, running or past.
 *
 * @since 0.1.0
 */
public abstract class DeadLetterAction {

	/** Return the id that the journal and the logs have for the action. */
	public abstract String id();

	/** Return whose letters the action takes. */
	public abstract String operation();

	/** Return what the action does with them. */
	public abstract Kind kind();

	/** Return who asked for the action. */
	public abstract String principal();

	/** Return why it was asked for. */
	public abstract @Nullable String reason();

	/** Return which letters the action set out to take. */
	public abstract Selection selection();

	/**
	 * Return whether the action replays a letter with another value.
	 * @return whether {@link LetterHistory#edits()} has its values
	 * @since 0.3.0
	 */
	public boolean isEdit() {
		return false;
	}

	/** Return when the action was asked for. */
	public abstract Instant startedAt();

	/**
	 * Return when the action ended, or was last heard of if its instance died.
	 * @return the time, or {@code null} while it runs
	 */
	public abstract @Nullable Instant endedAt();

	/**
	 * Return how far the action is known to have got, without waiting.
	 * @return its progress
	 */
	public abstract Progress progress();

	/**
	 * Wait for the action to end. It goes on if the wait ends first.
	 * @param timeout the longest time to wait
	 * @return its progress
	 */
	public abstract Progress await(Duration timeout);

	/**
	 * Ask the action to end after the record that the listener is working on.
	 */
	public void stop() {
		stop(ActionRequest.APPLICATION);
	}

	/**
	 * Ask, in somebody's name, for the action to end.
	 * @param principal who asks
	 */
	public abstract void stop(String principal);

	/**
	 * What an action does with dead letters.
	 */
	public enum Kind {

		/** Give them to the operation's listener, with a fresh set of attempts. */
		REPLAY,

		/** Set them aside. They stay in the DLQ. */
		DISCARD,

		/** Make discarded ones pending again. */
		RESTORE

	}

}
