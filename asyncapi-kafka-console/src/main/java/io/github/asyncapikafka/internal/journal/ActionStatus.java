package io.github.asyncapikafka.internal.journal;

import io.github.asyncapikafka.deadletter.Progress;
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
public record ActionStatus(Progress.State state, long records, long total, long succeeded, long failed,
		@Nullable String problem) {

	static final ActionStatus BEGUN = new ActionStatus(Progress.State.RUNNING, 0, 0, 0, 0, null);

	public ActionStatus ended(Progress.State state, @Nullable String problem) {
		return new ActionStatus(state, this.records, this.total, this.succeeded, this.failed, problem);
	}

	public Progress progress(OffsetSet letters) {
		return new Progress(this.state, this.records, this.total, letters.partitions()
			.stream()
			.map((partition) -> new Progress.Offsets(partition, letters.next(partition, 0), letters.last(partition)))
			.toList(), this.problem, this.succeeded, this.failed);
	}

}
