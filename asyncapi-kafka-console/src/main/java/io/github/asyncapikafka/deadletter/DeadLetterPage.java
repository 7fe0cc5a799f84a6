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
 * @param matching how many letters the selection has, if that is known without reading
 * them all
 * @param preceding how many of them come before this page, likewise
 * @param undecoded how many values could not be decoded, and so were searched only as
 * bytes
 * @since 0.1.0
 */
public record DeadLetterPage(Backlog backlog, List<DeadLetter> records, @Nullable String next,
		@Nullable ScanProgress search, @Nullable Long matching, @Nullable Long preceding, long undecoded) {

	/** Create a page that does not know its place in the selection. */
	public DeadLetterPage(Backlog backlog, List<DeadLetter> records, @Nullable String next,
			@Nullable ScanProgress search) {
		this(backlog, records, next, search, null, null, 0);
	}

}
