package io.github.asyncapikafka.internal.forward;

import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

import io.github.asyncapikafka.internal.connection.SignIn;
import io.github.asyncapikafka.internal.wire.WireRecords;
import io.github.asyncapikafka.retry.ForwardingProducerCustomizer;
import io.github.asyncapikafka.topology.Topic;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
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

	private static final AtomicInteger clientIds = new AtomicInteger();

	private final Map<Integer, Open> producers = new ConcurrentHashMap<>();

	private final Set<String> unbatchedTopics = ConcurrentHashMap.newKeySet();

	private final Idempotence idempotence = new Idempotence();

	private final AtomicBoolean zstdRefused = new AtomicBoolean();

	private final AtomicBoolean failed = new AtomicBoolean();

	private final AtomicInteger inFlight = new AtomicInteger();

	private final Supplier<Map<String, Object>> connection;

	private final String owner;

	private final ForwardingProducerCustomizer customizer;

	private final Executor executor;

	private volatile boolean closed;

	Producers(Supplier<Map<String, Object>> connection, String owner, ForwardingProducerCustomizer customizer,
			Executor executor) {
		this.connection = connection;
		this.owner = owner;
		this.customizer = customizer;
		this.executor = executor;
	}

	/**
	 * Send a record. The callback is called exactly once, whatever goes wrong.
	 */
	void send(ProducerRecord<byte[], byte[]> record, Callback callback) {
		int tier = this.unbatchedTopics.contains(record.topic()) ? 1 : 0;
		begin(tier);
		send(record, tier, (metadata, failure) -> {
			this.inFlight.decrementAndGet();
			if (failure != null) {
				this.failed.set(true);
			}
			callback.onCompletion(metadata, failure);
		});
	}

	private synchronized void begin(int tier) {
		// Only then does closing a producer put no record in doubt
		boolean idle = this.inFlight.getAndIncrement() == 0;
		if (idle && this.idempotence.askAgain()) {
			release();
		}
		if (this.failed.getAndSet(false) || idle) {
			renewIfOutdated(tier);
		}
	}

	private void renewIfOutdated(int tier) {
		for (Open open : this.producers.values()) {
			Open renewed = open.signIn()
				.renewed(this.connection, open.producer().metrics(),
						() -> create(tier, !this.idempotence.isDenied(), Map.of()));
			if (renewed != null) {
				release();
				if (this.producers.putIfAbsent(tier, renewed) != null) {
					renewed.producer().close(Duration.ZERO);
				}
				return;
			}
		}
	}

	private void send(ProducerRecord<byte[], byte[]> record, int tier, Callback callback) {
		Open open;
		try {
			open = open(tier);
		}
		catch (RuntimeException | LinkageError ex) {
			callback.onCompletion(null, new KafkaException(ex));
			return;
		}
		// A producer that breaks while it takes a record both throws and calls back
		AtomicBoolean answered = new AtomicBoolean();
		Callback once = (metadata, failure) -> {
			if (!answered.getAndSet(true)) {
				answered(open, record, metadata, failure, callback);
			}
		};
		try {
			open.producer().send(record, once);
		}
		catch (RuntimeException | LinkageError ex) {
			// A producer that throws, rather than fail the one record, never recovers
			retire(open);
			once.onCompletion(null, new KafkaException(ex));
		}
	}

	private void answered(Open open, ProducerRecord<byte[], byte[]> record, @Nullable RecordMetadata metadata,
			@Nullable Exception failure, Callback callback) {
		if (deservesNextTier(open, record, failure)) {
			this.executor.execute(() -> send(record, open.tier() + 1, callback));
		}
		else if (failure != null && asksTooMuch(open, failure)) {
			retire(open);
			this.executor.execute(() -> send(record, open.tier(), callback));
		}
		else {
			this.idempotence.sent(open.idempotent(), failure);
			callback.onCompletion(metadata, failure);
		}
	}

	/**
	 * Learn from a failure, and return whether a new producer would ask for less.
	 */
	private boolean asksTooMuch(Open open, Exception failure) {
		Throwable cause = NestedExceptionUtils.getMostSpecificCause(failure);
		if (open.idempotent() && cause instanceof ClusterAuthorizationException) {
			this.idempotence.deny();
		}
		givesUpZstd(cause);
		return (open.idempotent() && this.idempotence.isDenied())
				|| (open.tier() > 0 && open.zstd() && this.zstdRefused.get());
	}

	/**
	 * Return whether this is the failure after which records are compressed with gzip.
	 */
	boolean givesUpZstd(Throwable failure) {
		return ForwardFailures.refusesCompression(failure) && this.zstdRefused.compareAndSet(false, true);
	}

	/**
	 * Close the producers, which fails what they hold. The next record gets a new one.
	 */
	void release() {
		this.producers.values().forEach(this::retire);
	}

	private void retire(Open open) {
		if (this.producers.remove(open.tier(), open)) {
			this.executor.execute(() -> open.producer().close(Duration.ZERO));
		}
	}

	private boolean deservesNextTier(Open open, ProducerRecord<byte[], byte[]> record, @Nullable Exception failure) {
		if (failure instanceof TimeoutException && open.tier() == 0 && isSplittingBatches(open.producer())) {
			// Older clients split a batch that is too large for its topic into batches of
			// the same size, until it expires
			this.unbatchedTopics.add(record.topic());
			return true;
		}
		return mayFitCompressed(record, open.tier(), failure);
	}

	static boolean mayFitCompressed(ProducerRecord<byte[], byte[]> record, int tier, @Nullable Throwable failure) {
		// The strongest compression is too slow for a storm of small records, which any
		// error topic of the proper size takes as they are
		return failure instanceof RecordTooLargeException
				&& (tier == 0 || (tier == 1 && WireRecords.memorySize(record) > Topic.FAILURE_HEADROOM));
	}

	private static boolean isSplittingBatches(Producer<?, ?> producer) {
		return producer.metrics()
			.values()
			.stream()
			.anyMatch((metric) -> metric.metricName().name().equals("batch-split-rate")
					&& metric.metricValue() instanceof Double rate && rate > 0);
	}

	private Open open(int tier) {
		Assert.state(!this.closed, "The application has stopped");
		Open open = this.producers.get(tier);
		return (open != null) ? open
				: this.producers.computeIfAbsent(tier, (key) -> create(tier, !this.idempotence.isDenied(), Map.of()));
	}

	/**
	 * Return a producer for transactions, which the caller closes.
	 */
	Producer<byte[], byte[]> transactional(int tier, String id, int timeoutMillis) {
		return create(tier, true, Map.of(ProducerConfig.TRANSACTIONAL_ID_CONFIG, id,
				ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, timeoutMillis))
			.producer();
	}

	private Open create(int tier, boolean idempotent, Map<String, Object> further) {
		Map<String, Object> application = this.connection.get();
		SignIn signIn = new SignIn(application);
		boolean zstd = !this.zstdRefused.get();
		Map<String, Object> properties = ProducerSettings.of(application, tier, idempotent, zstd);
		properties.putAll(further);
		// Quotas and the broker's logs tell services apart by it
		properties.put(ProducerConfig.CLIENT_ID_CONFIG,
				this.owner + "-asyncapi-forwarder-" + clientIds.incrementAndGet());
		this.customizer.customize(properties);
		// A commit rests on the acknowledgement
		properties.put(ProducerConfig.ACKS_CONFIG, "all");
		return new Open(new KafkaProducer<>(properties, new ByteArraySerializer(), new ByteArraySerializer()), tier,
				signIn, idempotent, zstd);
	}

	void close() {
		this.closed = true;
		// The consumers have closed, so nothing still in flight can be committed
		this.producers.values().forEach((open) -> open.producer().close(Duration.ZERO));
	}

	private record Open(Producer<byte[], byte[]> producer, int tier, SignIn signIn, boolean idempotent, boolean zstd) {
	}

}
