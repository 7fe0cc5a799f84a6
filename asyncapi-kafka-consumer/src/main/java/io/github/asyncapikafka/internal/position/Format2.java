package io.github.asyncapikafka.internal.position;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

import io.github.asyncapikafka.internal.position.Position.Entry;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.jspecify.annotations.Nullable;

/**
 * The commit metadata of version 0.2.0: {@code v2 done=} with finished ranges, or
 * {@code v2 keys=} with blocked keys. Ranges are still written ahead of format 3, so that
 * an instance of that version repeats little when it takes a partition over.
 */
public final class Format2 {

	private static final String NUMBER = "([0-9a-z]{1,9})";

	private static final String RANGES = "v2 done=";

	private static final Pattern RANGE = Pattern.compile("\\G[=,]%1$s\\+%1$s".formatted(NUMBER));

	private static final Pattern KEYS = Pattern.compile("v2 keys=%1$s/%1$s".formatted(NUMBER));

	private static final Pattern KEY = Pattern
		.compile(",([0-9a-z]{6})%1$s(?:\\+%1$s)?(?:@%1$s\\.%1$s)?".formatted(NUMBER));

	private Format2() {
	}

	/**
	 * Return as many of a position's finished ranges as fit.
	 */
	static String writeRanges(Position position, int room) {
		StringBuilder text = new StringBuilder();
		long written = position.offset();
		long start = position.offset();
		for (int index = 0; index <= position.entries().size(); index++) {
			Entry entry = (index < position.entries().size()) ? position.entries().get(index)
					: Entry.run(position.end(), 0);
			if (entry.offset() > start) {
				String range = (text.isEmpty() ? " done=" : ",") + CommitMetadata.digits(start - written) + "+"
						+ CommitMetadata.digits(entry.offset() - start);
				if (text.length() + range.length() > room) {
					break;
				}
				text.append(range);
				written = entry.offset();
			}
			start = entry.end();
		}
		return text.toString();
	}

	static StoredPosition read(OffsetAndMetadata commit) {
		return commit.metadata().startsWith(RANGES) ? readRanges(commit) : readKeys(commit);
	}

	private static StoredPosition readRanges(OffsetAndMetadata commit) {
		List<Entry> entries = new ArrayList<>();
		long end = commit.offset();
		for (Matcher range = RANGE.matcher(commit.metadata().substring(RANGES.length() - 1)); range.find();) {
			long gap = StoredPosition.number(range.group(1));
			if (gap > 0) {
				entries.add(Entry.run(end, gap));
			}
			end += gap + StoredPosition.number(range.group(2));
		}
		return new StoredPosition(new Position(commit.offset(), Optional.empty(), end, entries), null, false, null);
	}

	private static StoredPosition readKeys(OffsetAndMetadata commit) {
		String text = commit.metadata();
		Matcher matcher = KEYS.matcher(text);
		if (!matcher.lookingAt()) {
			return StoredPosition.at(commit.offset());
		}
		long length = StoredPosition.number(matcher.group(1));
		long earliest = StoredPosition.number(matcher.group(2));
		List<Span> spans = new ArrayList<>();
		long first = commit.offset();
		for (int at = matcher.end(); at < text.length() && text.charAt(at) != ' '; at = matcher.end()) {
			if (!matcher.usePattern(KEY).region(at, text.length()).lookingAt()) {
				return StoredPosition.at(commit.offset());
			}
			first += StoredPosition.number(matcher.group(2));
			spans.add(new Span((int) StoredPosition.number(matcher.group(1)), first,
					first + StoredPosition.number(matcher.group(3)), (int) StoredPosition.number(matcher.group(4)),
					1000 * (earliest + StoredPosition.number(matcher.group(5)))));
		}
		return new StoredPosition(
				new Position(commit.offset(), Optional.empty(), commit.offset() + length,
						List.of(Entry.run(commit.offset(), length))),
				null, false, new Keys(spans.stream().collect(Collectors.groupingBy(Span::hash))));
	}

	/**
	 * The keys that have unfinished records. Only reading those tells which offsets they
	 * are.
	 */
	public static final class Keys {

		private final Map<Integer, List<Span>> spans;

		private Keys(Map<Integer, List<Span>> spans) {
			this.spans = spans;
		}

		/**
		 * Look a record up.
		 * @param offset its offset
		 * @param keyHash the hash of its key
		 * @return its entry, or {@code null} if it is finished
		 */
		public @Nullable Entry find(long offset, int keyHash) {
			for (Span span : this.spans.getOrDefault(keyHash, List.of())) {
				if (offset >= span.first() && offset <= span.last()) {
					return (offset == span.first() && span.attempt() > 1 && keyHash != 0)
							? Entry.blocked(offset, span.attempt(), keyHash, 0, span.due()) : Entry.run(offset, 1);
				}
			}
			return null;
		}

	}

	private record Span(int hash, long first, long last, int attempt, long due) {
	}

}
