package io.github.asyncapikafka.internal.consumer;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

import io.github.asyncapikafka.internal.inspection.Deadline;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;

/**
 * A consumer outside any group, which reads chosen offsets beside a listener's consumer.
 */
final class SideReader implements AutoCloseable {

	static final Duration TIMEOUT = Duration.ofSeconds(5);

	private static final Duration POLL = Duration.ofMillis(100);

	final Consumer<ByteBuffer, ByteBuffer> kafka;

	/**
	 * Connect.
	 * @param listener the settings of the listener's consumer
	 */
	SideReader(Map<String, Object> listener) {
		Map<String, Object> properties = new HashMap<>(listener);
		properties.keySet()
			.removeIf((name) -> name.startsWith("group.") || name.equals(ConsumerConfig.INTERCEPTOR_CLASSES_CONFIG));
		properties.put(ConsumerConfig.CLIENT_ID_CONFIG,
				listener.get(ConsumerConfig.CLIENT_ID_CONFIG) + "-reader-" + Uuid.randomUuid());
		// It looks only for records that are known to count, so no open transaction need
		// hold it up
		properties.putAll(Map.of(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_uncommitted",
				ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none", ConsumerConfig.FETCH_MIN_BYTES_CONFIG, 1,
				ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 20, ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 2000,
				ConsumerConfig.FETCH_MAX_BYTES_CONFIG, 4 * 1024 * 1024, ConsumerConfig.ENABLE_METRICS_PUSH_CONFIG,
				false));
		this.kafka = new KafkaConsumer<>(properties, new ByteBufferDeserializer(), new ByteBufferDeserializer());
	}

	ConsumerRecords<ByteBuffer, ByteBuffer> poll() {
		return this.kafka.poll(POLL);
	}

	/**
	 * Read a stretch of one partition.
	 * @param to the offset after the last that is needed
	 */
	void read(TopicPartition partition, long from, long to,
			java.util.function.Consumer<ConsumerRecord<ByteBuffer, ByteBuffer>> receiver) {
		read(Map.of(partition, from), Map.of(partition, to), receiver, () -> false);
	}

	/**
	 * Read a stretch of each of some partitions, side by side, but only until what is
	 * needed has been found.
	 */
	void read(Map<TopicPartition, Long> from, Map<TopicPartition, Long> to,
			java.util.function.Consumer<ConsumerRecord<ByteBuffer, ByteBuffer>> receiver, BooleanSupplier found) {
		Map<TopicPartition, Long> next = new HashMap<>(from);
		Predicate<Map.Entry<TopicPartition, Long>> ended = (
				each) -> each.getValue() >= to.getOrDefault(each.getKey(), 0L);
		next.entrySet().removeIf(ended);
		this.kafka.assign(Set.copyOf(next.keySet()));
		next.forEach(this.kafka::seek);
		Deadline silence = Deadline.in(TIMEOUT);
		while (!next.isEmpty() && !found.getAsBoolean()) {
			poll().forEach(receiver);
			for (Map.Entry<TopicPartition, Long> each : next.entrySet()) {
				long position = this.kafka.position(each.getKey(), TIMEOUT);
				silence = (position > each.setValue(position)) ? Deadline.in(TIMEOUT) : silence;
			}
			if (silence.hasPassed()) {
				throw new TimeoutException("No broker has sent the records of " + next.keySet());
			}
			if (next.entrySet().removeIf(ended) && !next.isEmpty()) {
				this.kafka.assign(Set.copyOf(next.keySet()));
			}
		}
	}

	@Override
	public void close() {
		this.kafka.close(CloseOptions.timeout(Duration.ZERO));
	}

}
