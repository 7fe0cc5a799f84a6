package io.github.asyncapikafka.internal.steering;

import io.github.asyncapikafka.deadletter.WaitingRecord;
import io.github.asyncapikafka.internal.position.Position;
import io.github.asyncapikafka.internal.wire.RecordPlace;
import org.jspecify.annotations.Nullable;

/**
 * What is known of one waiting record without its bytes.
 *
 * @param place where it waits, which is what its consumer knows it by
 * @param shown the record that has its bytes, and its last failure if there is a copy
 * @param state what it waits for
 * @param retryTopic the topic of the retry that it waits for
 * @param attempt the attempt that it waits for
 * @param due when that is due, or 0
 * @param hold its wait for a dependency
 * @param behind the offset of its key's first record, if that is another
 * @param stage its {@link Directive#stage}
 */
record Waiter(RecordPlace place, RecordFacts shown, WaitingRecord.State state, @Nullable String retryTopic, int attempt,
		long due, Position.@Nullable Wait hold, @Nullable Long behind, int stage) {

	/** Return its place in the main topic, which stays the same through its retries. */
	RecordPlace origin() {
		return this.shown.origin();
	}

	/** Return whether the failure in the headers of {@link #shown} is why it waits. */
	boolean showsItsFailure() {
		return this.state == WaitingRecord.State.RETRY && this.shown.isCopy();
	}

	boolean hasException(String name) {
		if (this.state == WaitingRecord.State.DEPENDENCY && this.hold != null) {
			// Only its simple name is stored
			return isNamed(name, this.hold.cause());
		}
		return showsItsFailure()
				&& (isNamed(this.shown.exception(), name) || isNamed(this.shown.listenerException(), name));
	}

	private static boolean isNamed(@Nullable String type, String name) {
		return type != null && (type.equals(name) || type.endsWith("." + name) || type.endsWith("$" + name));
	}

}
