package io.github.asyncapikafka.forward;

import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;

import io.github.asyncapikafka.retry.ForwardingProducerCustomizer;
import io.github.asyncapikafka.topology.Topic;
import io.github.asyncapikafka.wire.WireRecords;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.ClusterAuthorizationException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

import org.springframework.core.NestedExceptionUtils;
import org.springframework.util.Assert;

/**
 * The byte producers for one cluster. Records are sent as they are. One that is too large
 * that way may have arrived compressed, so it is tried again with ever stronger
 * compression, by further producers. None is created before it has a record, since one
 * whose idempotence is denied would ask for it without pause.
 */
final class Producers {

	private static final List<Map<String, Object>> TIERS = List.of(Map.of(ProducerConfig.COMPRESSION_TYPE_CONFIG,
			"none", ProducerConfig.BATCH_SIZE_CONFIG, 64 * 1024, ProducerConfig.MAX_REQUEST_SIZE_CONFIG,
			2 * 1024 * 1024, ProducerConfig.BUFFER_MEMORY_CONFIG, 32L * 1024 * 1024), compressing(3), compressing(19));

	private static final Map<String, Object> FIXED = Map.ofEntries(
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

	private static final Log logger = LogFactory.getLog(Forwarder.class);

	private static final AtomicInteger clientIds = new AtomicInteger();

	private final Map<Integer, Producer<byte[], byte[]>> producers = new ConcurrentHashMap<>();

	private final Set<String> unbatchedTopics = ConcurrentHashMap.newKeySet();

	private final Supplier<Map<String, Object>> connection;

	private final String owner;

	private final ForwardingProducerCustomizer customizer;

	private final Executor executor;

	private final AtomicBoolean idempotenceDenied = new AtomicBoolean();

	/** The connection of the oldest producer that is open. */
	private volatile Map<String, Object> opened = Map.of();

	private volatile boolean closed;

	Producers(Supplier<Map<String, Object>> connection, String owner, ForwardingProducerCustomizer customizer,
			Executor executor) {
		this.connection = connection;
		this.owner = owner;
		this.customizer = customizer;
		this.executor = executor;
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
		// A producer that breaks while it takes a record both throws and calls back
		AtomicBoolean answered = new AtomicBoolean();
		try {
			boolean idempotent = !this.idempotenceDenied.get();
			producer = producer(tier);
			producer.send(record, (metadata, failure) -> {
				if (answered.getAndSet(true)) {
					return;
				}
				if (deservesNextTier(record, tier, failure)) {
					this.executor.execute(() -> send(record, tier + 1, callback));
				}
				else if (idempotent && failure instanceof ClusterAuthorizationException) {
					giveUpIdempotence();
					this.executor.execute(() -> send(record, tier, callback));
				}
				else {
					callback.onCompletion(metadata, failure);
					if (failure != null && !this.opened.equals(this.connection.get())) {
						// The application has rotated its credentials
						release();
					}
				}
			});
		}
		catch (RuntimeException | LinkageError ex) {
			if (NestedExceptionUtils.getMostSpecificCause(ex) instanceof ClusterAuthorizationException) {
				giveUpIdempotence();
			}
			// A producer that throws, rather than fail the one record, never recovers
			if (producer != null && this.producers.remove(tier, producer)) {
				Producer<?, ?> broken = producer;
				this.executor.execute(() -> broken.close(Duration.ZERO));
			}
			if (!answered.getAndSet(true)) {
				callback.onCompletion(null, new KafkaException(ex));
			}
		}
	}

	private void giveUpIdempotence() {
		if (this.idempotenceDenied.compareAndSet(false, true)) {
			logger.warn("The cluster denies idempotent writes, so failed records are forwarded without them, and a lost"
					+ " answer can double a copy. Grant IdempotentWrite on the cluster, which Amazon MSK calls"
					+ " kafka-cluster:WriteDataIdempotently, and restart the application.");
			release();
		}
	}

	/**
	 * Close the producers, which fails what they hold. The next record gets a new one.
	 */
	void release() {
		this.producers.forEach((tier, producer) -> {
			if (this.producers.remove(tier, producer)) {
				this.executor.execute(() -> producer.close(Duration.ZERO));
			}
		});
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
		Map<String, Object> application = this.connection.get();
		if (this.producers.isEmpty()) {
			this.opened = application;
		}
		Map<String, Object> properties = new HashMap<>(application);
		properties.putAll(FIXED);
		properties.putAll(TIERS.get(tier));
		properties.putAll(further);
		ProducerLimits.keep(application, tier, properties);
		if (this.idempotenceDenied.get() && !properties.containsKey(ProducerConfig.TRANSACTIONAL_ID_CONFIG)) {
			properties.put(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, false);
			// Only this now keeps a request that is sent again in its place
			properties.put(ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION, 1);
		}
		// Quotas and the broker's logs tell services apart by it
		properties.put(ProducerConfig.CLIENT_ID_CONFIG,
				this.owner + "-asyncapi-forwarder-" + clientIds.incrementAndGet());
		this.customizer.customize(properties);
		// A commit rests on the acknowledgement
		properties.put(ProducerConfig.ACKS_CONFIG, "all");
		return new KafkaProducer<>(properties, new ByteArraySerializer(), new ByteArraySerializer());
	}

	void close() {
		this.closed = true;
		// The consumers have closed, so nothing still in flight can be committed
		this.producers.values().forEach((producer) -> producer.close(Duration.ZERO));
	}

}
