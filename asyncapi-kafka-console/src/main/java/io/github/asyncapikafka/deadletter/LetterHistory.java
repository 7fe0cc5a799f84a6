package io.github.asyncapikafka.deadletter;

import java.util.List;

import org.jspecify.annotations.Nullable;

/**
 * One dead letter, and what was done with it.
 *
 * @param letter the letter
 * @param actions the actions that took it, or the letters that it was before it failed
 * again, oldest first
 * @param edits the values of those actions that replayed it with another, oldest first
 * @since 0.2.0
 */
public record LetterHistory(DeadLetter letter, List<DeadLetterAction> actions, List<Edit> edits) {

	/** Create the history of a letter that was never edited. */
	public LetterHistory(DeadLetter letter, List<DeadLetterAction> actions) {
		this(letter, actions, List.of());
	}

	/**
	 * The two values of a replay with another value, masked as any value is.
	 *
	 * @param actionId the replay's id
	 * @param original what the letter has
	 * @param value what the listener was given
	 * @since 0.3.0
	 */
	public record Edit(String actionId, byte @Nullable [] original, byte[] value) {
	}

}
