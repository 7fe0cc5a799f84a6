package io.github.asyncapikafka.internal.index;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import io.github.asyncapikafka.deadletter.Backlog;
import io.github.asyncapikafka.deadletter.DeadLetter;
import io.github.asyncapikafka.deadletter.DeadLetterException;
import io.github.asyncapikafka.deadletter.DeadLetterPage;
import io.github.asyncapikafka.deadletter.Masking;
import io.github.asyncapikafka.deadletter.ScanProgress;
import org.jspecify.annotations.Nullable;

/**
 * Cuts the matches of a selection into pages. A page is chosen by the sizes in the index
 * and only then fetched, so no more than one is ever held.
 *
 * @param view the operation's letters
 * @param masking what to hide
 * @param matches the letters that are selected
 */
public record Listing(QueueView view, Masking masking, Matches matches) {

	private static final int MOST_RECORDS = 1000;

	private static final int MOST_BYTES = 4 * 1024 * 1024;

	private static final Pattern POSITION = Pattern.compile("(\\d{1,9})-(\\d{1,18})");

	/** Return the offset to go on from in each partition. */
	public static Map<Integer, Long> positions(@Nullable String after) {
		Map<Integer, Long> positions = new TreeMap<>();
		for (String position : (after != null) ? List.of(after.split("_", -1)) : List.<String>of()) {
			Matcher matcher = POSITION.matcher(position);
			if (!matcher.matches()) {
				throw DeadLetterException.invalid("'after' must be the 'next' of an earlier page.");
			}
			positions.put(Integer.valueOf(matcher.group(1)), Long.valueOf(matcher.group(2)));
		}
		return positions;
	}

	public Stream<DeadLetter> stream() {
		return Stream.generate(() -> this.view.queue().attempt(() -> next(MOST_RECORDS)))
			.takeWhile((hits) -> !hits.isEmpty())
			.flatMap((hits) -> this.view.queue().attempt(() -> this.view.fetch(hits, this.masking)).stream());
	}

	private List<Hit> next(int limit) {
		List<Hit> hits = new ArrayList<>();
		long bytes = 0;
		Hit hit;
		while (hits.size() < Math.min(limit, MOST_RECORDS) && (hit = this.matches.peek()) != null) {
			bytes += hit.bytes();
			if (bytes > MOST_BYTES && !hits.isEmpty()) {
				break;
			}
			hits.add(hit);
			this.matches.pass();
		}
		return hits;
	}

	public DeadLetterPage page(int limit, Backlog backlog) {
		Map<Integer, Long> after = Map.copyOf(this.matches.passed());
		List<Hit> hits = next(limit);
		boolean more = this.matches.peek() != null;
		long undecoded = this.matches.searchesValues() ? this.view.decoding().problems() : 0;
		List<DeadLetter> letters = this.view.fetch(hits, this.masking);
		ScanProgress search = this.matches.unfinished();
		StringJoiner next = new StringJoiner("_");
		this.matches.passed().forEach((partition, offset) -> next.add(partition + "-" + offset));
		boolean last = !more && search == null;
		Long matching = (last && after.isEmpty() && backlog.exact()) ? Long.valueOf(letters.size())
				: this.matches.count(Map.of());
		Long rest = after.isEmpty() ? matching : this.matches.count(after);
		return new DeadLetterPage(backlog, letters, last ? null : next.toString(), search, matching,
				(matching != null && rest != null) ? matching - rest : null, undecoded);
	}

}
