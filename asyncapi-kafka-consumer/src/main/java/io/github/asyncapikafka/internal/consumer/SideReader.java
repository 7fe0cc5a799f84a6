package io.github.asyncapikafka.internal.consumer;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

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
		read(partition, from, to, receiver, () -> false);
	}

	/** Read a stretch of one partition, but only until what is needed has been found. */
	void read(TopicPartition partition, long from, long to,
			java.util.function.Consumer<ConsumerRecord<ByteBuffer, ByteBuffer>> receiver, BooleanSupplier found) {
		this.kafka.assign(List.of(partition));
		this.kafka.seek(partition, from);
		Deadline silence = Deadline.in(TIMEOUT);
		for (long next = from; next < to && !found.getAsBoolean();) {
			poll().forEach(receiver);
			long position = this.kafka.position(partition, TIMEOUT);
			if (position > next) {
				silence = Deadline.in(TIMEOUT);
			}
			else if (silence.hasPassed()) {
				throw new TimeoutException("No broker has sent the records of " + partition);
			}
			next = position;
		}
	}

	@Override
	public void close() {
		this.kafka.close(CloseOptions.timeout(Duration.ZERO));
	}

}
