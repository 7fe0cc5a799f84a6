package io.github.asyncapikafka.internal.settle;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.jspecify.annotations.Nullable;

/**
 * The keys that have unfinished records between a commit and the end of what was
 * finished. It goes into the commit's metadata, so that the partition's next owner reads
 * those records again, skips all others, and knows each waiting retry's attempt and time.
 * The stored form is described in {@code docs/ordering.md}.
 */
final class KeyTable {

	private static final String PREFIX = "v2 keys=";

	private static final int RADIX = 36;

	private static final int HASH_LENGTH = 6;

	/** The fewest characters of one key. */
	private static final int SHORTEST_ENTRY = HASH_LENGTH + 2;

	private static final String NUMBER = "([0-9a-z]{1,9})";

	private static final Pattern HEAD = Pattern.compile(PREFIX + NUMBER + "/" + NUMBER);

	private static final Pattern ENTRY = Pattern
		.compile(",([0-9a-z]{6})%1$s(?:\\+%1$s)?(?:@%1$s\\.%1$s)?".formatted(NUMBER));

	/** In the order of their first offsets. */
	private final List<Span> spans = new ArrayList<>();

	/** The last span of each hash. Only records without a key have several. */
	private final Map<Integer, Span> byHash = new HashMap<>();

	/** No record from this offset on counts as finished. */
	private long end;

	/** Turns a record's due time into the wall-clock time that is stored. */
	private final long wallOffset;

	KeyTable(long end, long wallOffset) {
		this.end = end;
		this.wallOffset = wallOffset;
	}

	/**
	 * Read a commit's table.
	 * @return the table, or {@code null} if it has none that can be read whole
	 */
	static @Nullable KeyTable read(@Nullable OffsetAndMetadata committed, long wallOffset) {
		if (committed == null) {
			return null;
		}
		String text = committed.metadata();
		Matcher matcher = HEAD.matcher(text);
		if (!matcher.lookingAt()) {
			return null;
		}
		KeyTable table = new KeyTable(committed.offset() + number(matcher.group(1)), wallOffset);
		long earliest = number(matcher.group(2));
		long first = committed.offset();
		for (int at = matcher.end(); at < text.length() && text.charAt(at) != ' '; at = matcher.end()) {
			if (!matcher.usePattern(ENTRY).region(at, text.length()).lookingAt()) {
				return null;
			}
			first += number(matcher.group(2));
			table.put(new Span((int) number(matcher.group(1)), first, first + number(matcher.group(3)),
					(int) Math.max(1, number(matcher.group(4))), 1000 * (earliest + number(matcher.group(5)))));
		}
		return table;
	}

	private static long number(@Nullable String digits) {
		return (digits != null) ? Long.parseLong(digits, RADIX) : 0;
	}

	private void put(Span span) {
		this.spans.add(span);
		this.byHash.put(span.hash, span);
	}

	long end() {
		return this.end;
	}

	/**
	 * Return whether a record has yet to be finished, and if it had failed, restore its
	 * attempt and due time.
	 */
	boolean restore(Delivery delivery, long now) {
		if (delivery.offset >= this.end) {
			return true;
		}
		if (delivery.keyHash() == 0) {
			return this.spans.stream().anyMatch((span) -> span.hash == 0 && span.contains(delivery.offset));
		}
		Span span = this.byHash.get(delivery.keyHash());
		if (span != null && span.first == delivery.offset && span.attempt > 1) {
			delivery.attempt = delivery.attempt.forAttempt(span.attempt);
			delivery.due = Math.min(span.due - this.wallOffset, now + delivery.attempt.delay());
		}
		return span != null && span.contains(delivery.offset);
	}

	/**
	 * Return the first offset from a given one that may be unfinished.
	 */
	long nextUnfinished(long from) {
		return this.spans.stream()
			.filter((span) -> span.last >= from)
			.mapToLong((span) -> Math.max(from, span.first))
			.reduce(this.end, Math::min);
	}

	/**
	 * Add the next unfinished record.
	 * @return whether a later one may still be added
	 */
	boolean add(Delivery delivery, int limit) {
		if (delivery.offset < this.end) {
			// If an unacknowledged one runs again, so must the later ones of its key
			long last = (delivery.state == State.UNACKNOWLEDGED && delivery.keyHash() != 0) ? this.end - 1
					: delivery.offset;
			add(new Span(delivery.keyHash(), delivery.offset, last,
					(delivery.attempt != delivery.ledger.attempt) ? delivery.attempt.number() : 1,
					delivery.due + this.wallOffset), limit);
		}
		return delivery.offset < this.end;
	}

	/**
	 * Add what an earlier owner has left unfinished, from an offset that has yet to be
	 * read.
	 */
	void addRest(KeyTable earlier, long from, int limit) {
		for (Span span : earlier.spans) {
			if (span.last >= from) {
				add(new Span(span.hash, Math.max(from, span.first), span.last, (span.first >= from) ? span.attempt : 1,
						span.due), limit);
			}
		}
	}

	private void add(Span added, int limit) {
		Span span = this.byHash.get(added.hash);
		if (span != null && (added.hash != 0 || added.first == span.last + 1)) {
			span.last = Math.max(span.last, added.last);
		}
		else if (this.spans.size() < limit / SHORTEST_ENTRY) {
			put(added);
		}
		else {
			this.end = Math.min(this.end, added.first);
		}
	}

	/**
	 * Return the stored form. It ends before the first key that does not fit, so all
	 * records from there may run again.
	 */
	String write(long committed, int limit) {
		long earliest = this.spans.stream()
			.filter((span) -> span.attempt > 1)
			.mapToLong(Span::dueSeconds)
			.min()
			.orElse(0);
		int room = limit - head(committed, earliest).length();
		StringBuilder entries = new StringBuilder();
		long previous = committed;
		for (Span span : this.spans) {
			String hash = digits(span.hash);
			String text = "," + "0".repeat(HASH_LENGTH - hash.length()) + hash + digits(span.first - previous)
					+ ((span.last > span.first) ? "+" + digits(span.last - span.first) : "") + ((span.attempt > 1)
							? "@" + digits(span.attempt) + "." + digits(span.dueSeconds() - earliest) : "");
			if (entries.length() + text.length() > room) {
				this.end = Math.min(this.end, span.first);
				break;
			}
			entries.append(text);
			previous = span.first;
		}
		return (this.end > committed && room >= 0) ? head(committed, earliest) + entries : "";
	}

	private String head(long committed, long earliest) {
		return PREFIX + digits(this.end - committed) + "/" + digits(earliest);
	}

	private static String digits(long number) {
		return Long.toString(number, RADIX);
	}

	/**
	 * One key's unfinished records, and the next attempt of the first.
	 */
	private static final class Span {

		final int hash;

		final long first;

		final int attempt;

		final long due;

		long last;

		Span(int hash, long first, long last, int attempt, long due) {
			this.hash = hash;
			this.first = first;
			this.last = last;
			this.attempt = attempt;
			this.due = due;
		}

		boolean contains(long offset) {
			return offset >= this.first && offset <= this.last;
		}

		/** Rounded up, so that a retry is never early. */
		long dueSeconds() {
			return (this.due + 999) / 1000;
		}

	}

}
