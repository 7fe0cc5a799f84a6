package io.github.asyncapikafka.deadletter;

import java.util.List;
import java.util.Map;

import org.jspecify.annotations.Nullable;

/**
 * Some of the waiting records of a selection, oldest first.
 *
 * @param counts how many of the operation's records wait for what, whatever the selection
 * @param matching how many the selection has
 * @param preceding how many of those come before this page
 * @param exact {@code false} when not every record was read for these figures
 * @param records the records of this page
 * @param next what to pass as {@code after} for the next page, or {@code null} on the
 * last
 * @since 0.3.0
 */
public record WaitingPage(Map<WaitingRecord.State, Long> counts, long matching, long preceding, boolean exact,
		List<WaitingRecord> records, @Nullable String next) {

	/** Return how many of the operation's records wait. */
	public long waiting() {
		return this.counts.values().stream().mapToLong(Long::longValue).sum();
	}

}
