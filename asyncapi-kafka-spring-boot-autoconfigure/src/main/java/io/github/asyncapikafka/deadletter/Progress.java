package io.github.asyncapikafka.deadletter;

import java.util.List;

import org.jspecify.annotations.Nullable;

/**
 * How far a replay or a discard has got.
 *
 * @param state whether it has ended, and how
 * @param records how many dead letters it has dealt with
 * @param total how many it set out to deal with, or 0 until that is known
 * @param offsets where in the DLQ those dealt with are
 * @param problem why it ended early
 */
public record Progress(State state, long records, long total, List<Offsets> offsets, @Nullable String problem) {

	/**
	 * The stages of an action. Whatever it has not dealt with at its end is still
	 * pending.
	 */
	public enum State {

		RUNNING, DONE, STOPPED, FAILED

	}

	/**
	 * A span of one DLQ partition. Records of other operations within it are untouched.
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
