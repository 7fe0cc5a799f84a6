package io.github.asyncapikafka.deadletter;

import java.util.Map;
import java.util.Objects;

import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * A DLQ's offsets and cursors at one moment.
 *
 * @param topicId tells the DLQ from an earlier topic of the same name
 * @param bounds the offsets that each partition holds
 * @param committed what each cursor group has stored
 */
record DlqState(Uuid topicId, Map<TopicPartition, Range> bounds,
		Map<String, Map<TopicPartition, OffsetAndMetadata>> committed) {

	@Nullable OffsetAndMetadata stored(OperationQueue queue, TopicPartition partition) {
		return this.committed.getOrDefault(queue.cursorGroup(), Map.of()).get(partition);
	}

	Cursor cursor(OperationQueue queue, TopicPartition partition) {
		Cursor cursor = Cursor.read(stored(queue, partition), this.topicId);
		// Then it was written for other records than the ones that are here now
		return cursor.isBeyond(Objects.requireNonNull(this.bounds.get(partition)).to()) ? Cursor.START : cursor;
	}

	/**
	 * Return the offsets that an operation has neither replayed nor discarded.
	 */
	Range remaining(OperationQueue queue, TopicPartition partition) {
		return Objects.requireNonNull(this.bounds.get(partition))
			.startingAt(cursor(queue, partition).position(queue.operation().topic()));
	}

}
