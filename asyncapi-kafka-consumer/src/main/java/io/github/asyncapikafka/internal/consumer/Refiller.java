package io.github.asyncapikafka.internal.consumer;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

import io.github.asyncapikafka.internal.settle.Assignment;
import io.github.asyncapikafka.internal.timing.Ticker;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * Reads the records again whose bytes were let go of while they waited behind their key.
 * It borrows the partition from the {@link Fetcher} for that.
 */
final class Refiller {

	private static final Log logger = LogFactory.getLog(Refiller.class);

	/**
	 * Retention may pass the position, and Kafka's consumer then goes elsewhere unasked.
	 */
	private static final long SILENCE_MILLIS = 5000;

	private final Map<TopicPartition, Cursor> cursors = new HashMap<>();

	private final Consumer<?, ?> kafka;

	private final Assignment assignment;

	private final Duration timeout;

	private final Ticker ticker;

	Refiller(Consumer<?, ?> kafka, Assignment assignment, Duration timeout, Ticker ticker) {
		this.ticker = ticker;
		this.kafka = kafka;
		this.assignment = assignment;
		this.timeout = timeout;
	}

	Set<TopicPartition> borrowed() {
		return this.cursors.keySet();
	}

	/**
	 * Make sure that Kafka's consumer is about to read an offset.
	 */
	void aim(TopicPartition partition, long offset) {
		Cursor cursor = this.cursors.get(partition);
		long now = this.ticker.now();
		if (cursor == null || offset < cursor.offset() || offset > cursor.offset() + Assignment.NEAR_RECORDS
				|| now > cursor.time() + SILENCE_MILLIS) {
			long start = logStart(partition);
			lose(partition, List.of(), 0, start);
			this.kafka.seek(partition, Math.max(offset, start));
			this.cursors.put(partition, new Cursor(Math.max(offset, start), now));
		}
	}

	void accept(TopicPartition partition, List<ConsumerRecord<ByteBuffer, ByteBuffer>> records, long end) {
		long from = Objects.requireNonNull(this.cursors.put(partition, new Cursor(end, this.ticker.now()))).offset();
		// If the log begins later, the consumer has jumped, and the next aim puts it
		// right
		if (this.assignment.refill(partition, records, from, end) && logStart(partition) <= from) {
			lose(partition, records, from, end);
		}
	}

	private long logStart(TopicPartition partition) {
		return Objects.requireNonNull(
				Wakeups.ignoring(() -> this.kafka.beginningOffsets(List.of(partition), this.timeout)).get(partition));
	}

	private void lose(TopicPartition partition, List<ConsumerRecord<ByteBuffer, ByteBuffer>> present, long from,
			long to) {
		int count = this.assignment.lose(partition, present, from, to);
		if (count > 0) {
			logLoss(count + " records", partition, to);
		}
	}

	static void logLoss(String records, TopicPartition partition, long before) {
		logger.error(
				"Retention or compaction has removed %s of %s before offset %d that waited behind their key, so they never run. Keep the topic's records for longer."
					.formatted(records, partition, before));
	}

	private record Cursor(long offset, long time) {
	}

}
