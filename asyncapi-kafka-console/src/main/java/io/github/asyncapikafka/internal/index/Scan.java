package io.github.asyncapikafka.internal.index;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;

import io.github.asyncapikafka.internal.client.KafkaClients;
import io.github.asyncapikafka.internal.inspection.Deadline;
import io.github.asyncapikafka.internal.journal.OffsetSet;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.errors.TimeoutException;

/**
 * One pass over offsets of a DLQ.
 */
final class Scan {

	private static final Duration SILENCE = Duration.ofSeconds(10);

	private final SelectiveConsumer consumer;

	private Deadline silence = Deadline.in(SILENCE);

	Scan(Consumer<ByteBuffer, ByteBuffer> consumer, String dlq, Collection<Integer> partitions,
			SelectiveConsumer.Wanted wanted) {
		this.consumer = new SelectiveConsumer(consumer, dlq, partitions, wanted);
		consumer.assign(this.consumer.positions().keySet());
		Map.copyOf(this.consumer.positions()).forEach(this.consumer::seek);
	}

	/** Give some records to a visitor, which must not keep them. */
	static void visit(KafkaClients clients, String dlq, OffsetSet offsets,
			java.util.function.Consumer<ConsumerRecord<ByteBuffer, ByteBuffer>> visitor) {
		if (!offsets.isEmpty()) {
			clients.read(dlq, true, (consumer) -> {
				Scan scan = new Scan(consumer, dlq, offsets.partitions(), offsets::next);
				while (!scan.isDone()) {
					scan.next().forEach(visitor);
				}
				return scan;
			});
		}
	}

	boolean isDone() {
		return this.consumer.positions().keySet().stream().allMatch(this.consumer::isRead);
	}

	ConsumerRecords<ByteBuffer, ByteBuffer> next() {
		ConsumerRecords<ByteBuffer, ByteBuffer> records = this.consumer.poll(SelectiveConsumer.POLL_TIMEOUT);
		if (!records.nextOffsets().isEmpty()) {
			this.silence = Deadline.in(SILENCE);
		}
		else if (this.silence.hasPassed()) {
			throw new TimeoutException("No broker has sent records for " + SILENCE.toSeconds() + " s");
		}
		return records;
	}

}
