package io.github.asyncapikafka.deadletter;

import java.util.List;

import org.jspecify.annotations.Nullable;

/**
 * Some of the dead letters of a selection, oldest first.
 *
 * @param backlog the count of all that are pending
 * @param records the dead letters of this page
 * @param next what to pass as {@code after} for the next page, or {@code null} on the
 * last
 * @param search how far a search of messages or values has got, if the page ended because
 * its time was up
 * @since 0.1.0
 */
public record DeadLetterPage(Backlog backlog, List<DeadLetter> records, @Nullable String next,
		@Nullable ScanProgress search) {
}
