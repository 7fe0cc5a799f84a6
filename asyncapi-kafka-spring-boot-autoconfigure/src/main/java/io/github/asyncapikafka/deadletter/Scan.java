package io.github.asyncapikafka.deadletter;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

import io.github.asyncapikafka.inspection.Deadline;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;

/**
 * One pass over ranges of a DLQ, which commits nothing.
 */
final class Scan implements AutoCloseable {

	private static final Duration SILENCE = Duration.ofSeconds(10);

	private final BoundedConsumer consumer;

	private Deadline silence = Deadline.in(SILENCE);

	Scan(Consumer<ByteBuffer, ByteBuffer> consumer, Map<TopicPartition, Range> ranges) {
		this.consumer = new BoundedConsumer(consumer, ranges);
		this.consumer.assign(ranges.keySet());
		ranges.forEach((partition, range) -> this.consumer.seek(partition, range.from()));
	}

	Map<TopicPartition, Range> unread() {
		return this.consumer.unread();
	}

	/**
	 * Read on in some partitions.
	 * @param wanted chooses the partitions
	 * @param visitor is given their next records, which it must not keep
	 * @return {@code false} if nothing is left in them
	 */
	boolean next(Predicate<TopicPartition> wanted,
			BiConsumer<TopicPartition, ConsumerRecord<ByteBuffer, ByteBuffer>> visitor) {
		List<TopicPartition> open = unread().keySet()
			.stream()
			.filter((partition) -> !this.consumer.isRead(partition) && wanted.test(partition))
			.toList();
		if (open.isEmpty()) {
			return false;
		}
		Map<TopicPartition, Range> before = new HashMap<>(unread());
		this.consumer.pause(before.keySet());
		this.consumer.resume(open);
		ConsumerRecords<ByteBuffer, ByteBuffer> records = this.consumer.poll(BoundedConsumer.POLL_TIMEOUT);
		records.partitions()
			.forEach((partition) -> records.records(partition).forEach((record) -> visitor.accept(partition, record)));
		if (!before.equals(unread())) {
			this.silence = Deadline.in(SILENCE);
		}
		else if (this.silence.hasPassed()) {
			throw new TimeoutException("No broker has sent records of " + open + " for " + SILENCE.toSeconds() + " s");
		}
		return true;
	}

	@Override
	public void close() {
		this.consumer.unsubscribe();
	}

}
