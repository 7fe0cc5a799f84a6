package io.github.asyncapikafka.internal.index;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

import io.github.asyncapikafka.deadletter.DeadLetter;
import io.github.asyncapikafka.deadletter.Masking;
import io.github.asyncapikafka.deadletter.ScanProgress;
import io.github.asyncapikafka.internal.client.KafkaClients;
import io.github.asyncapikafka.internal.client.Reading;
import io.github.asyncapikafka.internal.decoding.Decoding;
import io.github.asyncapikafka.internal.inspection.TopicOffsets;
import io.github.asyncapikafka.internal.journal.Contents;
import io.github.asyncapikafka.internal.journal.LetterStates;
import io.github.asyncapikafka.internal.journal.OffsetSet;
import io.github.asyncapikafka.internal.wire.WireRecords;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * One operation's dead letters at one moment.
 *
 * @param queue the operation
 * @param clients the clients that fetch their bytes
 * @param dlq the DLQ's offsets
 * @param wanted those of them that may have the letters which were asked for
 * @param index what has been read of it
 * @param own the numbers of the signatures that are the operation's
 * @param journal the operation's part of its journal
 * @param cursor what a cursor of format 1 has stored
 * @param states the letters' states
 * @param decoding decodes their values, for the one request that this view serves
 * @param observedAt the {@link System#nanoTime()} before any of this was asked for
 */
public record QueueView(OperationQueue queue, KafkaClients clients, TopicOffsets dlq, Stretches wanted, Index index,
		BitSet own, Contents journal, LegacyCursor cursor, LetterStates states, Decoding decoding, long observedAt) {

	/** Return the wanted offsets that have not been read. */
	Stretches unread() {
		return this.wanted.minus(this.index.read());
	}

	/** Return how much of what is wanted has been read, or {@code null} if all has. */
	@Nullable ScanProgress scan() {
		Stretches unread = unread();
		return unread.isEmpty() ? null : new ScanProgress(this.wanted.size() - unread.size(), this.wanted.size());
	}

	/** Give some records to a visitor, which must not keep them. */
	void visit(OffsetSet offsets, Consumer<ConsumerRecord<ByteBuffer, ByteBuffer>> visitor) {
		if (!offsets.isEmpty()) {
			String topic = this.queue.dlq();
			this.clients.read(topic, Reading.LETTERS,
					(kafka) -> new SelectiveConsumer(kafka, topic, offsets.partitions(), offsets::next)
						.scan(() -> false, (records) -> records.forEach(visitor)));
		}
	}

	/** Fetch some letters, and give each to a visitor as it may be shown. */
	void fetch(OffsetSet offsets, Masking masking, Consumer<DeadLetter> visitor) {
		visit(offsets, (record) -> visitor.accept(show(record, masking)));
	}

	/** Return a record of the DLQ as it may be shown. */
	public DeadLetter show(ConsumerRecord<ByteBuffer, ByteBuffer> record, Masking masking) {
		return new Redaction(masking, this.decoding).letter(record, this.states);
	}

	/** Fetch the record at a position of the DLQ, whosever it is, if there is one. */
	public @Nullable ConsumerRecord<ByteBuffer, ByteBuffer> record(int partition, long offset) {
		OffsetSet position = new OffsetSet();
		if (offset >= this.dlq.start(partition) && offset < this.dlq.end(partition)) {
			position.add(partition, offset);
		}
		List<ConsumerRecord<ByteBuffer, ByteBuffer>> found = new ArrayList<>();
		visit(position, (record) -> found.add(WireRecords.detach(record)));
		return found.isEmpty() ? null : found.get(0);
	}

	/** Return some letters in the given order, less those that are gone by now. */
	public List<DeadLetter> fetch(List<Hit> hits, Masking masking) {
		Map<List<Number>, DeadLetter> letters = new HashMap<>();
		fetch(Hit.offsets(hits), masking,
				(letter) -> letters.put(List.of(letter.partition(), letter.offset()), letter));
		return hits.stream()
			.flatMap((hit) -> Stream.ofNullable(letters.get(List.<Number>of(hit.partition(), hit.offset()))))
			.toList();
	}

}
