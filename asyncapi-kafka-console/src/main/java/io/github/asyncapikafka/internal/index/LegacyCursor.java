package io.github.asyncapikafka.internal.index;

import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import io.github.asyncapikafka.internal.inspection.TopicOffsets;
import io.github.asyncapikafka.internal.journal.Scope;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;

/**
 * How far an operation had got in a DLQ in stored format 1. That kept a committed offset
 * of the group {@code <groupId>.dlq} for each partition, with metadata such as
 * {@code v1 <topic id> *=0 shop.orders=12}: the next offset for each operation by its
 * main topic, and for those without an entry. Every release must go on reading that.
 *
 * @param positions the offset before which nothing is pending, in each partition
 * @param stored the commits that say so
 */
public record LegacyCursor(Map<Integer, Long> positions, Map<TopicPartition, OffsetAndMetadata> stored) {

	private static final Pattern METADATA = Pattern.compile("v1 ([\\w-]{22})( .*)");

	private static final Pattern ENTRY = Pattern.compile(" ([^ =]+)=(\\d{1,18})");

	/**
	 * Read a cursor. Offsets without that metadata are some other reader's, such as the
	 * application's own listener on the DLQ.
	 */
	static LegacyCursor read(Map<TopicPartition, OffsetAndMetadata> committed, Scope scope, TopicOffsets dlq) {
		LegacyCursor cursor = new LegacyCursor(new HashMap<>(), new HashMap<>());
		committed.forEach((partition, stored) -> {
			Matcher metadata = METADATA
				.matcher((stored != null && partition.topic().equals(scope.dlq())) ? stored.metadata() : "");
			if (metadata.matches()) {
				Map<String, Long> entries = new HashMap<>();
				ENTRY.matcher(metadata.group(2))
					.results()
					.forEach((entry) -> entries.put(entry.group(1), Long.valueOf(entry.group(2))));
				long position = entries.getOrDefault(scope.topic(), entries.getOrDefault("*", 0L));
				if (position > 0 && position <= dlq.end(partition.partition())
						&& dlq.continues(Uuid.fromString(metadata.group(1)), partition.partition(), position)) {
					cursor.positions.put(partition.partition(), position);
					cursor.stored.put(partition, stored);
				}
			}
		});
		return cursor;
	}

	/** Return whether it keeps any letter that the DLQ still holds from being pending. */
	public boolean hidesLetters(TopicOffsets dlq) {
		return this.positions.entrySet()
			.stream()
			.anyMatch((position) -> position.getValue() > dlq.start(position.getKey()));
	}

}
