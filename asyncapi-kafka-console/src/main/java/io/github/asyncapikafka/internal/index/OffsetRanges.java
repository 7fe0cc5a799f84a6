package io.github.asyncapikafka.internal.index;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.LongPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import io.github.asyncapikafka.deadletter.DeadLetterException;
import io.github.asyncapikafka.internal.document.Text;

/**
 * OffsetRanges in a DLQ, as {@code 0:17,1:20-30} gives them.
 */
final class OffsetRanges {

	private static final Pattern SPAN = Pattern.compile("\\s*(\\d{1,9}):(\\d{1,18})(?:-(\\d{1,18}))?\\s*");

	/** For each partition, the last offset that any span reaches from each first on. */
	private final Map<Integer, NavigableMap<Long, Long>> spans = new HashMap<>();

	OffsetRanges(String text) {
		for (String span : text.split(",", -1)) {
			Matcher matcher = SPAN.matcher(span);
			long first = matcher.matches() ? Long.parseLong(matcher.group(2)) : -1;
			long last = (first >= 0 && matcher.group(3) != null) ? Long.parseLong(matcher.group(3)) : first;
			if (first < 0 || last < first) {
				throw DeadLetterException
					.invalid("'offsets' must be like 0:17,1:20-30, but has " + Text.quote(span) + ".");
			}
			this.spans.computeIfAbsent(Integer.valueOf(matcher.group(1)), (key) -> new TreeMap<>())
				.merge(first, last, Math::max);
		}
		for (NavigableMap<Long, Long> partition : this.spans.values()) {
			long reach = 0;
			for (Map.Entry<Long, Long> span : partition.entrySet()) {
				reach = Math.max(reach, span.getValue());
				span.setValue(reach);
			}
		}
	}

	LongPredicate in(int partition) {
		NavigableMap<Long, Long> spans = this.spans.getOrDefault(partition, Collections.emptyNavigableMap());
		long first = spans.isEmpty() ? 0 : spans.firstKey();
		long last = spans.isEmpty() ? -1 : spans.lastEntry().getValue();
		return (offset) -> offset >= first && offset <= last
				&& offset <= Objects.requireNonNull(spans.floorEntry(offset)).getValue();
	}

}
