package io.github.asyncapikafka.forward;

import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;

import io.github.asyncapikafka.topology.Topic;
import io.github.asyncapikafka.wire.WireRecords;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

import org.springframework.util.Assert;

/**
 * The byte producers for one cluster. Records are sent as they are. One that is too large
 * that way may have arrived compressed, so it is tried again with ever stronger
 * compression, by producers that are only created then.
 */
final class Producers {

	private static final List<Map<String, Object>> TIERS = List.of(Map.of(ProducerConfig.COMPRESSION_TYPE_CONFIG,
			"none", ProducerConfig.BATCH_SIZE_CONFIG, 64 * 1024, ProducerConfig.MAX_REQUEST_SIZE_CONFIG,
			2 * 1024 * 1024, ProducerConfig.BUFFER_MEMORY_CONFIG, 32L * 1024 * 1024), compressing(3), compressing(19));

	private static final Map<String, Object> FIXED = Map.ofEntries(Map.entry(ProducerConfig.ACKS_CONFIG, "all"),
			Map.entry(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, true),
			Map.entry(ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION, 5),
			Map.entry(ProducerConfig.LINGER_MS_CONFIG, 5),
			// Give up early, so that the lane learns the broker's reason and backs off
			Map.entry(ProducerConfig.RETRIES_CONFIG, 5), Map.entry(ProducerConfig.MAX_BLOCK_MS_CONFIG, 3000),
			Map.entry(ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG, 15_000),
			Map.entry(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, 20_000),
			// Forget idle topics soon: each refresh could re-create one that was deleted
			Map.entry(ProducerConfig.METADATA_MAX_IDLE_CONFIG, 5000),
			Map.entry(ProducerConfig.METADATA_MAX_AGE_CONFIG, 5000));

	private static final Set<String> NOT_INHERITED = Set.of(ProducerConfig.KEY_SERIALIZER_CLASS_CONFIG,
			ProducerConfig.VALUE_SERIALIZER_CLASS_CONFIG, ProducerConfig.INTERCEPTOR_CLASSES_CONFIG,
			ProducerConfig.PARTITIONER_CLASS_CONFIG, ProducerConfig.PARTITIONER_IGNORE_KEYS_CONFIG,
			ProducerConfig.TRANSACTIONAL_ID_CONFIG, ProducerConfig.CLIENT_ID_CONFIG);

	private static final AtomicInteger clientIds = new AtomicInteger();

	private final Map<Integer, Producer<byte[], byte[]>> producers = new ConcurrentHashMap<>();

	private final Set<String> unbatchedTopics = ConcurrentHashMap.newKeySet();

	private final Supplier<Map<String, Object>> connection;

	private final Executor executor;

	private volatile boolean closed;

	Producers(Supplier<Map<String, Object>> connection, Executor executor) {
		this.connection = connection;
		this.executor = executor;
		producer(0);
	}

	private static Map<String, Object> compressing(int level) {
		// The limits apply before compression, so leave the decision to the broker
		return Map.of(ProducerConfig.COMPRESSION_TYPE_CONFIG, "zstd", ProducerConfig.COMPRESSION_ZSTD_LEVEL_CONFIG,
				level, ProducerConfig.BATCH_SIZE_CONFIG, 0, ProducerConfig.MAX_REQUEST_SIZE_CONFIG, Integer.MAX_VALUE,
				ProducerConfig.BUFFER_MEMORY_CONFIG, (long) Integer.MAX_VALUE);
	}

	/**
	 * Return the settings of another client that the forwarder can use.
	 */
	static Map<String, Object> inherit(Map<String, Object> properties) {
		Map<String, Object> inherited = new HashMap<>(properties);
		Set<String> consumerOnly = new HashSet<>(ConsumerConfig.configNames());
		consumerOnly.removeAll(ProducerConfig.configNames());
		inherited.keySet().removeIf((name) -> NOT_INHERITED.contains(name) || consumerOnly.contains(name));
		return inherited;
	}

	/**
	 * Send a record. The callback is called exactly once, whatever goes wrong.
	 */
	void send(ProducerRecord<byte[], byte[]> record, Callback callback) {
		send(record, this.unbatchedTopics.contains(record.topic()) ? 1 : 0, callback);
	}

	private void send(ProducerRecord<byte[], byte[]> record, int tier, Callback callback) {
		Producer<byte[], byte[]> producer = null;
		try {
			producer = producer(tier);
			producer.send(record, (metadata, failure) -> {
				if (deservesNextTier(record, tier, failure)) {
					this.executor.execute(() -> send(record, tier + 1, callback));
				}
				else {
					callback.onCompletion(metadata, failure);
				}
			});
		}
		catch (RuntimeException | LinkageError ex) {
			// A producer that throws, rather than fail the one record, never recovers
			if (producer != null && this.producers.remove(tier, producer)) {
				Producer<?, ?> broken = producer;
				this.executor.execute(() -> broken.close(Duration.ZERO));
			}
			callback.onCompletion(null, new KafkaException(ex));
		}
	}

	private boolean deservesNextTier(ProducerRecord<byte[], byte[]> record, int tier, @Nullable Exception failure) {
		if (failure instanceof TimeoutException && tier == 0 && isSplittingBatches()) {
			// Older clients split a batch that is too large for its topic into batches of
			// the same size, until it expires
			this.unbatchedTopics.add(record.topic());
			return true;
		}
		return mayFitCompressed(record, tier, failure);
	}

	static boolean mayFitCompressed(ProducerRecord<byte[], byte[]> record, int tier, @Nullable Throwable failure) {
		// The strongest compression is too slow for a storm of small records, which any
		// error topic of the proper size takes as they are
		return failure instanceof RecordTooLargeException
				&& (tier == 0 || (tier == 1 && WireRecords.memorySize(record) > Topic.FAILURE_HEADROOM));
	}

	private boolean isSplittingBatches() {
		return Stream.ofNullable(this.producers.get(0))
			.flatMap((producer) -> producer.metrics().values().stream())
			.anyMatch((metric) -> metric.metricName().name().equals("batch-split-rate")
					&& metric.metricValue() instanceof Double rate && rate > 0);
	}

	private Producer<byte[], byte[]> producer(int tier) {
		Assert.state(!this.closed, "The application has stopped");
		Producer<byte[], byte[]> producer = this.producers.get(tier);
		return (producer != null) ? producer : this.producers.computeIfAbsent(tier, (key) -> create(tier, Map.of()));
	}

	Producer<byte[], byte[]> create(int tier, Map<String, Object> further) {
		Map<String, Object> properties = new HashMap<>(this.connection.get());
		properties.putAll(FIXED);
		properties.putAll(TIERS.get(tier));
		properties.putAll(further);
		properties.put(ProducerConfig.CLIENT_ID_CONFIG, "asyncapi-forwarder-" + clientIds.incrementAndGet());
		return new KafkaProducer<>(properties, new ByteArraySerializer(), new ByteArraySerializer());
	}

	void close() {
		this.closed = true;
		// The consumers have closed, so nothing still in flight can be committed
		this.producers.values().forEach((producer) -> producer.close(Duration.ZERO));
	}

}
