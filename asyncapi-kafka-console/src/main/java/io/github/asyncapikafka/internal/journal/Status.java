package io.github.asyncapikafka.internal.journal;

import org.jspecify.annotations.Nullable;

/**
 * How far an action has got.
 *
 * @param state whether it has ended, and how
 * @param records the letters that it has dealt with
 * @param total those that it set out to deal with
 * @param succeeded those that the listener handled
 * @param failed those that failed again
 * @param problem why it ended early
 */
public record Status(State state, long records, long total, long succeeded, long failed, @Nullable String problem) {

	public Status ended(State state, @Nullable String problem) {
		return new Status(state, this.records, this.total, this.succeeded, this.failed, problem);
	}

	/**
	 * The stages of an action.
	 */
	public enum State {

		RUNNING, DONE, STOPPED, FAILED

	}

}
