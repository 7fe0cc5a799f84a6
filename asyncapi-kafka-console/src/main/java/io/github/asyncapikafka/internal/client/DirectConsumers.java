package io.github.asyncapikafka.internal.client;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;

import io.github.asyncapikafka.internal.wire.WireRecords;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;
import org.jspecify.annotations.Nullable;

/**
 * Opens the consumers for DLQs and journals, which are in no group.
 */
final class DirectConsumers {

	private static final int LARGEST_FETCH = 4 * 1024 * 1024;

	private static final Map<String, Object> SETTINGS = Map.ofEntries(
			Map.entry(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false),
			Map.entry(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false),
			Map.entry(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest"),
			Map.entry(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed"),
			Map.entry(ConsumerConfig.FETCH_MIN_BYTES_CONFIG, 1), Map.entry(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 5),
			Map.entry(ConsumerConfig.FETCH_MAX_BYTES_CONFIG, LARGEST_FETCH),
			Map.entry(ConsumerConfig.RECEIVE_BUFFER_CONFIG, -1),
			Map.entry(ConsumerConfig.ENABLE_METRICS_PUSH_CONFIG, false));

	private DirectConsumers() {
	}

	/**
	 * Open a consumer that connects as a listener's does.
	 */
	static Consumer<ByteBuffer, ByteBuffer> open(Map<String, Object> listener, Reading reading) {
		Map<String, Object> settings = new HashMap<>(listener);
		settings.keySet()
			.removeIf((name) -> name.startsWith("group.") || name.equals(ConsumerConfig.INTERCEPTOR_CLASSES_CONFIG));
		settings.putAll(SETTINGS);
		settings.put(ConsumerConfig.CLIENT_ID_CONFIG, ClientPool.clientId(listener));
		settings.put(ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG, reading.fetchBytes);
		settings.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, reading.pollRecords);
		return (reading != Reading.INDEX)
				? new KafkaConsumer<>(settings, new ByteBufferDeserializer(), new ByteBufferDeserializer())
				: new KafkaConsumer<>(settings, new KeyCopier(), new ValueDropper());
	}

	/** A key shares its whole record's buffer, so only a copy lets that be freed. */
	private static final class KeyCopier extends ByteBufferDeserializer {

		@Override
		public @Nullable ByteBuffer deserialize(String topic, Headers headers, @Nullable ByteBuffer data) {
			return WireRecords.detach(data);
		}

	}

	private static final class ValueDropper extends ByteBufferDeserializer {

		@Override
		public @Nullable ByteBuffer deserialize(String topic, Headers headers, @Nullable ByteBuffer data) {
			WireRecords.detach(headers);
			return null;
		}

	}

}
