package io.github.asyncapikafka.deadletter;

import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Pattern;

import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * How far the operations of one group have got in one partition of a DLQ. It is stored as
 * the group's committed offset, with metadata such as
 * {@code v1 <topic id> *=0 shop.orders=12}. Every release must go on reading that.
 *
 * @param rest the position of operations that have no entry
 * @param positions the next offset to look at, by the operation's main topic
 */
record Cursor(long rest, Map<String, Long> positions) {

	static final Cursor START = new Cursor(0, Map.of());

	private static final String VERSION = "v1";

	private static final String REST = "*";

	private static final Pattern ENTRY = Pattern.compile(" ([^ =]+)=(\\d{1,18})");

	static Cursor read(@Nullable OffsetAndMetadata stored, Uuid topicId) {
		if (stored == null) {
			return START;
		}
		if (!stored.metadata().startsWith(VERSION + " ")) {
			// Set by a tool such as kafka-consumer-groups.sh, and meant for every
			// operation
			return new Cursor(stored.offset(), Map.of());
		}
		if (!stored.metadata().startsWith(VERSION + " " + topicId + " ")) {
			return START;
		}
		Map<String, Long> positions = new TreeMap<>();
		ENTRY.matcher(stored.metadata())
			.results()
			.forEach((entry) -> positions.put(entry.group(1), Long.valueOf(entry.group(2))));
		return new Cursor(Objects.requireNonNullElse(positions.remove(REST), 0L), positions);
	}

	/**
	 * Return the stored form. Its offset is that of the operation furthest behind, so a
	 * reader that ignores the metadata skips nothing.
	 */
	OffsetAndMetadata write(Uuid topicId, Set<String> topics) {
		StringJoiner metadata = new StringJoiner(" ").add(VERSION).add(topicId.toString()).add(REST + "=" + this.rest);
		this.positions.forEach((topic, position) -> metadata.add(topic + "=" + position));
		return new OffsetAndMetadata(topics.stream().mapToLong(this::position).min().orElseThrow(),
				metadata.toString());
	}

	long position(String topic) {
		return this.positions.getOrDefault(topic, this.rest);
	}

	/**
	 * Move one operation forward. Another instance may have got further already.
	 */
	Cursor advance(String topic, long position) {
		Map<String, Long> positions = new TreeMap<>(this.positions);
		positions.put(topic, Math.max(position, position(topic)));
		return new Cursor(this.rest, positions);
	}

	boolean isBeyond(long end) {
		return this.rest > end || this.positions.values().stream().anyMatch((position) -> position > end);
	}

}
