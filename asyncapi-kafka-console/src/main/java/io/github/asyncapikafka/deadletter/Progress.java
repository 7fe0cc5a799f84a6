package io.github.asyncapikafka.deadletter;

import java.util.List;

import org.jspecify.annotations.Nullable;

/**
 * How far an action has got.
 *
 * @param state whether it has ended, and how
 * @param records how many dead letters it has dealt with
 * @param total how many it set out to deal with, or 0 until that is known
 * @param offsets where in the DLQ those dealt with are
 * @param problem why it ended early
 * @param succeeded how many of a replay's the listener handled
 * @param failed how many of a replay's failed again
 * @since 0.1.0
 */
public record Progress(State state, long records, long total, List<Offsets> offsets, @Nullable String problem,
		long succeeded, long failed) {

	/**
	 * The stages of an action. Whatever it has not dealt with at its end is as it was.
	 */
	public enum State {

		RUNNING, DONE, STOPPED, FAILED

	}

	/**
	 * A span of one DLQ partition. Records within it that were not selected are
	 * untouched.
	 *
	 * @param partition the partition
	 * @param first the first dead letter's offset
	 * @param last the last dead letter's offset
	 */
	public record Offsets(int partition, long first, long last) {

		@Override
		public String toString() {
			return "partition " + this.partition + ": " + this.first + "-" + this.last;
		}

	}

}
