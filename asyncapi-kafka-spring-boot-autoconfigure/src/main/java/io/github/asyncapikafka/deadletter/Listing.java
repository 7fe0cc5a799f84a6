package io.github.asyncapikafka.deadletter;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * A request for one page. It first chooses the records by their timestamps and sizes, and
 * then fetches those alone, so no more than a page is ever held.
 *
 * @param limit the most records to return
 * @param after the offset to go on from, by partition
 */
record Listing(int limit, Map<Integer, Long> after) {

	private static final int MOST_RECORDS = 1000;

	private static final int MOST_BYTES = 4 * 1024 * 1024;

	private static final Pattern POSITION = Pattern.compile("(\\d{1,9})-(\\d{1,18})");

	static Listing of(int limit, @Nullable String after) {
		Map<Integer, Long> positions = new TreeMap<>();
		for (String position : (after != null) ? List.of(after.split("_", -1)) : List.<String>of()) {
			Matcher matcher = POSITION.matcher(position);
			if (!matcher.matches()) {
				throw new DeadLetterException(DeadLetterException.Reason.INVALID_REQUEST,
						"'after' must be the 'next' of an earlier page.");
			}
			positions.put(Integer.valueOf(matcher.group(1)), Long.valueOf(matcher.group(2)));
		}
		return new Listing(Math.min(limit, MOST_RECORDS), positions);
	}

	DeadLetterPage read(OperationQueue queue, BacklogCounter.Pending pending, Readers readers) {
		Map<TopicPartition, Range> ranges = new HashMap<>(pending.ranges());
		ranges.replaceAll((partition, range) -> range.startingAt(this.after.getOrDefault(partition.partition(), 0L)));
		ranges.values().removeIf(Range::isEmpty);
		if (ranges.isEmpty()) {
			return new DeadLetterPage(pending.backlog(), List.of(), null);
		}
		List<Place> order = new ArrayList<>();
		Tally chosen = new Tally();
		OldestFirst.Entry entry;
		try (OldestFirst letters = new OldestFirst(readers.of(queue), queue, ranges)) {
			long bytes = 0;
			for (entry = letters.next(); entry != null && order.size() < this.limit; entry = letters.next()) {
				bytes += entry.size();
				if (bytes > MOST_BYTES && !order.isEmpty()) {
					break;
				}
				order.add(new Place(entry.partition(), entry.offset()));
				chosen.add(entry.partition(), entry.offset());
			}
		}
		Map<Place, DeadLetter> letters = fetch(queue, chosen, readers);
		return new DeadLetterPage(pending.backlog(), order.stream().map(letters::get).filter(Objects::nonNull).toList(),
				(entry != null) ? next(chosen) : null);
	}

	private static Map<Place, DeadLetter> fetch(OperationQueue queue, Tally chosen, Readers readers) {
		Map<Place, DeadLetter> letters = new HashMap<>();
		try (Scan scan = new Scan(readers.of(queue), chosen.ranges())) {
			boolean more = true;
			while (more) {
				more = scan.next((partition) -> true, (partition, record) -> {
					if (queue.owns(record)) {
						letters.put(new Place(partition, record.offset()), DeadLetter.of(record));
					}
				});
			}
		}
		return letters;
	}

	private String next(Tally chosen) {
		Map<Integer, Long> positions = new TreeMap<>(this.after);
		chosen.ends().forEach((partition, end) -> positions.put(partition.partition(), end));
		return positions.entrySet()
			.stream()
			.map((entry) -> entry.getKey() + "-" + entry.getValue())
			.collect(Collectors.joining("_"));
	}

	private record Place(TopicPartition partition, long offset) {
	}

}
