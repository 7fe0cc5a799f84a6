package io.github.asyncapikafka.internal.index;

import java.util.function.LongPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import io.github.asyncapikafka.deadletter.DeadLetterException;
import io.github.asyncapikafka.internal.document.Text;

/** Positions in a DLQ, as {@code 0:17,1:20-30} gives them. */
public final class OffsetRanges {

	private static final Pattern SPAN = Pattern.compile("\\s*(\\d{1,9}):(\\d{1,18})(?:-(\\d{1,18}))?\\s*");

	final Stretches stretches = new Stretches();

	public OffsetRanges(String text) {
		for (String span : text.split(",", -1)) {
			Matcher matcher = SPAN.matcher(span);
			long first = matcher.matches() ? Long.parseLong(matcher.group(2)) : -1;
			long last = (first >= 0 && matcher.group(3) != null) ? Long.parseLong(matcher.group(3)) : first;
			if (first < 0 || last < first) {
				throw DeadLetterException
					.invalid("'offsets' must be like 0:17,1:20-30, but has " + Text.quote(span) + ".");
			}
			this.stretches.add(Integer.parseInt(matcher.group(1)), first, last + 1);
		}
	}

	public LongPredicate in(int partition) {
		long first = this.stretches.next(partition, 0);
		long end = this.stretches.end(partition);
		return (offset) -> offset >= first && offset < end && this.stretches.next(partition, offset) == offset;
	}

}
