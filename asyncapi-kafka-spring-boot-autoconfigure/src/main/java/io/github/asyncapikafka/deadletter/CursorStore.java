package io.github.asyncapikafka.deadletter;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * Writes cursors. Kafka has no compare-and-set for offsets, so each write is merged with
 * what is stored just before it. Losing that race to another instance can move a cursor
 * back, but never past a record.
 */
final class CursorStore {

	private static final Duration TIMEOUT = Duration.ofSeconds(15);

	synchronized void advance(OperationQueue queue, DlqState state, Map<TopicPartition, Long> positions,
			Readers readers) {
		if (positions.isEmpty()) {
			return;
		}
		Consumer<?, ?> consumer = readers.ofCursor(queue);
		Map<TopicPartition, OffsetAndMetadata> stored = consumer.committed(positions.keySet(), TIMEOUT);
		Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
		positions.forEach((partition, position) -> {
			OffsetAndMetadata now = stored.get(partition);
			// Only a cursor that is as old as the state can be checked against its end
			Cursor cursor = Objects.equals(now, state.stored(queue, partition)) ? state.cursor(queue, partition)
					: Cursor.read(now, state.topicId());
			offsets.put(partition,
					cursor.advance(queue.operation().topic(), position).write(state.topicId(), queue.cursorTopics()));
		});
		consumer.commitSync(offsets, TIMEOUT);
	}

	/**
	 * Write an operation's cursor again where it hides records. A broker forgets the
	 * offsets of a group without members after a week, and a DLQ is often kept longer.
	 */
	void renew(OperationQueue queue, DlqState state, Readers readers) {
		Map<TopicPartition, Long> unmoved = new HashMap<>();
		state.bounds().forEach((partition, bounds) -> {
			if (state.remaining(queue, partition).from() > bounds.from()) {
				unmoved.put(partition, 0L);
			}
		});
		advance(queue, state, unmoved, readers);
	}

}
