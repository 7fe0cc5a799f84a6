package io.github.asyncapikafka.deadletter;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;

import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;

/**
 * The consumers that one thread reads DLQs with. They are opened on first use, connect as
 * the operation's listener does, and join no group.
 */
final class Readers implements AutoCloseable {

	private static final AtomicInteger clients = new AtomicInteger();

	// Small fetches bound the memory of a scan. A larger record is still returned.
	private static final Map<String, Object> SETTINGS = Map.of(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false,
			ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false, ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest",
			ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed", ConsumerConfig.FETCH_MIN_BYTES_CONFIG, 1,
			ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 10, ConsumerConfig.FETCH_MAX_BYTES_CONFIG, 4 * 1024 * 1024,
			ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG, 256 * 1024, ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 50,
			ConsumerConfig.ENABLE_METRICS_PUSH_CONFIG, false);

	private final Map<Map<String, Object>, Consumer<ByteBuffer, ByteBuffer>> open = new HashMap<>();

	private final Function<OperationQueue, Map<String, Object>> connection;

	private boolean used;

	Readers(Function<OperationQueue, Map<String, Object>> connection) {
		this.connection = connection;
	}

	Consumer<ByteBuffer, ByteBuffer> of(OperationQueue queue) {
		return get(settings(queue));
	}

	/**
	 * Return a consumer that reads and writes the offsets of an operation's cursor group.
	 */
	Consumer<ByteBuffer, ByteBuffer> ofCursor(OperationQueue queue) {
		Map<String, Object> settings = settings(queue);
		settings.put(ConsumerConfig.GROUP_ID_CONFIG, queue.cursorGroup());
		return get(settings);
	}

	private Map<String, Object> settings(OperationQueue queue) {
		Map<String, Object> settings = new HashMap<>(this.connection.apply(queue));
		Stream
			.of(ConsumerConfig.GROUP_ID_CONFIG, ConsumerConfig.GROUP_INSTANCE_ID_CONFIG,
					ConsumerConfig.GROUP_PROTOCOL_CONFIG, ConsumerConfig.GROUP_REMOTE_ASSIGNOR_CONFIG,
					ConsumerConfig.INTERCEPTOR_CLASSES_CONFIG)
			.forEach(settings::remove);
		settings.putAll(SETTINGS);
		return settings;
	}

	private Consumer<ByteBuffer, ByteBuffer> get(Map<String, Object> settings) {
		this.used = true;
		return this.open.computeIfAbsent(settings, (key) -> {
			Map<String, Object> named = new HashMap<>(settings);
			named.put(ConsumerConfig.CLIENT_ID_CONFIG, "asyncapi-dead-letters-" + clients.incrementAndGet());
			return new KafkaConsumer<>(named, new ByteBufferDeserializer(), new ByteBufferDeserializer());
		});
	}

	/**
	 * Close the consumers unless one was asked for since the last call.
	 */
	void closeIfIdle() {
		if (!this.used) {
			close();
		}
		this.used = false;
	}

	@Override
	public void close() {
		// An interrupted thread could not close them
		boolean interrupted = Thread.interrupted();
		this.open.values().forEach((consumer) -> consumer.close(CloseOptions.timeout(Duration.ofMillis(100))));
		this.open.clear();
		if (interrupted) {
			Thread.currentThread().interrupt();
		}
	}

}
