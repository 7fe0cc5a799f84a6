package io.github.asyncapikafka.internal.index;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import io.github.asyncapikafka.deadletter.Backlog;
import io.github.asyncapikafka.deadletter.DeadLetter;
import io.github.asyncapikafka.deadletter.DeadLetterException;
import io.github.asyncapikafka.deadletter.DeadLetterPage;
import io.github.asyncapikafka.deadletter.ScanProgress;
import org.jspecify.annotations.Nullable;

/**
 * Cuts the matches of a selection into pages. A page is chosen by the sizes in the index
 * and only then fetched, so no more than one is ever held.
 */
public final class Listing {

	private static final int MOST_RECORDS = 1000;

	private static final int MOST_BYTES = 4 * 1024 * 1024;

	private static final Pattern POSITION = Pattern.compile("(\\d{1,9})-(\\d{1,18})");

	private final QueueView view;

	private final Filter filter;

	private final Matches matches;

	public Listing(QueueView view, Filter filter, Map<Integer, Long> after, BooleanSupplier giveUp) {
		this.view = view;
		this.filter = filter;
		this.matches = new Matches(view, filter, after, giveUp);
	}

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
		OperationQueue queue = this.view.queue();
		return Stream
			.generate(() -> queue
				.attempt(() -> hasMore() ? Optional.of(next(MOST_RECORDS)) : Optional.<List<DeadLetter>>empty()))
			.takeWhile(Optional::isPresent)
			.flatMap((page) -> page.orElseThrow().stream());
	}

	private boolean hasMore() {
		return this.matches.peek() != null;
	}

	private List<DeadLetter> next(int limit) {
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
		return this.view.fetch(hits, this.filter.masking);
	}

	public DeadLetterPage page(int limit, Backlog backlog) {
		List<DeadLetter> letters = next(limit);
		boolean more = hasMore();
		ScanProgress search = this.matches.unfinished();
		return new DeadLetterPage(backlog, letters,
				(more || search != null) ? this.matches.passed()
					.entrySet()
					.stream()
					.map((entry) -> entry.getKey() + "-" + entry.getValue())
					.collect(Collectors.joining("_")) : null,
				search);
	}

}
