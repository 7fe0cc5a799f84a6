package io.github.asyncapikafka.internal.index;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;

import io.github.asyncapikafka.internal.wire.WireRecords;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/**
 * The kinds of consumer for DLQs and journals. The limits of a fetch and of a poll bound
 * their memory, also when records are compressed. A larger record is still returned.
 */
enum FetchMode {

	/** Whole records, in steps that are small enough to look up a few. */
	WHOLE(256 * 1024, 50, new ByteBufferDeserializer(), new ByteBufferDeserializer()),

	/** Keys and headers alone, of which a poll can hold many more. */
	SKIMMING(FetchMode.LARGEST_FETCH, 1000, new KeyCopier(), new ValueDropper());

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

	private final int fetchBytes;

	private final int pollRecords;

	private final Deserializer<ByteBuffer> keys;

	private final Deserializer<ByteBuffer> values;

	FetchMode(int fetchBytes, int pollRecords, Deserializer<ByteBuffer> keys, Deserializer<ByteBuffer> values) {
		this.fetchBytes = fetchBytes;
		this.pollRecords = pollRecords;
		this.keys = keys;
		this.values = values;
	}

	/** Open a consumer that connects as a listener's does, and is in no group. */
	Consumer<ByteBuffer, ByteBuffer> open(Map<String, Object> listener, String clientId) {
		Map<String, Object> settings = new HashMap<>(listener);
		settings.keySet()
			.removeIf((name) -> name.startsWith("group.") || name.equals(ConsumerConfig.INTERCEPTOR_CLASSES_CONFIG));
		settings.putAll(SETTINGS);
		settings.put(ConsumerConfig.CLIENT_ID_CONFIG, clientId);
		settings.put(ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG, this.fetchBytes);
		settings.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, this.pollRecords);
		return new KafkaConsumer<>(settings, this.keys, this.values);
	}

	/** A key is a view of its whole record, which a copy lets go of. */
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
