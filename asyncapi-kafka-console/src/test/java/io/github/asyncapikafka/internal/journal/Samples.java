package io.github.asyncapikafka.internal.journal;

import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

import io.github.asyncapikafka.deadletter.DeadLetterAction;
import io.github.asyncapikafka.deadletter.Progress;
import io.github.asyncapikafka.internal.inspection.TopicOffsets;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Uuid;

/**
 * Parts of a journal for tests.
 */
final class Samples {

	static final Uuid DLQ_ID = Uuid.fromString("m1Yk0cBvQ0W3hXo2Jq8x1g");

	static final Scope SCOPE = new Scope("bill.dlq", "orders", "billing");

	private Samples() {
	}

	static Intent intent(String id, DeadLetterAction.Kind kind) {
		return new Intent(id, SCOPE, DLQ_ID, kind, "ada", null, Map.of(), Instant.parse("2026-03-02T09:15:00Z"));
	}

	static ActionStatus status(Progress.State state, long records) {
		return new ActionStatus(state, records, 10, records, 0, null);
	}

	static OffsetSet letters(int partition, long... offsets) {
		OffsetSet letters = new OffsetSet();
		LongStream.of(offsets).forEach((offset) -> letters.add(partition, offset));
		return letters;
	}

	static LetterStates.InPartition states(Contents journal, TopicOffsets dlq, long actedAt, long failoverAt) {
		return new LetterStates(journal, Origin.of(SCOPE, journal, dlq.topicId(), actedAt, failoverAt), Map.of(), dlq)
			.in(0);
	}

	static List<Note> marks(String id, OffsetSet letters) {
		return letters.blocksOf(letters, DLQ_ID).stream().map((block) -> Note.of(id, block)).toList();
	}

	/** Return each position as {@code partition:offset}, in order. */
	static List<String> positions(OffsetSet set) {
		return set.partitions()
			.stream()
			.flatMap((partition) -> LongStream
				.iterate(set.next(partition, 0), (offset) -> offset >= 0, (offset) -> set.next(partition, offset + 1))
				.mapToObj((offset) -> partition + ":" + offset))
			.toList();
	}

	/** Return a note as a reader of the topic gets it. */
	static Note stored(Note note) {
		ProducerRecord<byte[], byte[]> record = note.write("journal");
		return read(record.key(), record.value());
	}

	static Note read(byte[] key, byte[] value) {
		return Note.read(new ConsumerRecord<>("journal", 0, 0, ByteBuffer.wrap(key),
				(value != null) ? ByteBuffer.wrap(value) : null));
	}

}
