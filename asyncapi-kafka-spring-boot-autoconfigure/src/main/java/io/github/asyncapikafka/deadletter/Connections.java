package io.github.asyncapikafka.deadletter;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

import io.github.asyncapikafka.cluster.ClusterAdmin;
import io.github.asyncapikafka.inspection.Deadline;
import io.github.asyncapikafka.journal.Connection;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/**
 * The clients for DLQs and journals. They connect as each operation's listener does, are
 * opened on first use, and are closed when they have been idle for a while.
 */
final class Connections implements AutoCloseable {

	private static final AtomicInteger clients = new AtomicInteger();

	private static final Duration IDLE = Duration.ofSeconds(30);

	/** Each may hold a fetch, and an application may have hundreds of DLQs. */
	private static final int MOST_IDLE = 8;

	private static final Duration CLOSE_TIMEOUT = Duration.ofMillis(50);

	// One request at a time keeps the order without idempotence, which some clusters deny
	private static final Map<String, Object> PRODUCER = Map.ofEntries(Map.entry(ProducerConfig.ACKS_CONFIG, "all"),
			Map.entry(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, false),
			Map.entry(ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION, 1),
			Map.entry(ProducerConfig.RETRIES_CONFIG, Integer.MAX_VALUE), Map.entry(ProducerConfig.LINGER_MS_CONFIG, 0),
			Map.entry(ProducerConfig.COMPRESSION_TYPE_CONFIG, "none"),
			Map.entry(ProducerConfig.MAX_BLOCK_MS_CONFIG, 5000),
			Map.entry(ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG, 5000),
			Map.entry(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, 9000),
			// Forget an idle journal soon: each refresh could re-create one that was
			// deleted
			Map.entry(ProducerConfig.METADATA_MAX_IDLE_CONFIG, 5000),
			Map.entry(ProducerConfig.ENABLE_METRICS_PUSH_CONFIG, false));

	private final List<Idle<Consumer<ByteBuffer, ByteBuffer>>> consumers = new ArrayList<>();

	private final Map<Object, Idle<Producer<byte[], byte[]>>> producers = new HashMap<>();

	private final ClusterAdmin admin;

	private final UnaryOperator<Map<String, Object>> producerSettings;

	private boolean closed;

	Connections(ClusterAdmin admin, UnaryOperator<Map<String, Object>> producerSettings) {
		this.admin = admin;
		this.producerSettings = producerSettings;
	}

	Connection with(Supplier<Map<String, Object>> consumerSettings) {
		return new Connection() {

			@Override
			public Admin admin() {
				return Connections.this.admin.beside(consumerSettings.get()).get();
			}

			@Override
			public Producer<byte[], byte[]> producer() {
				return Connections.this.producer(consumerSettings.get());
			}

			@Override
			public <T> T read(String topic, Function<Consumer<ByteBuffer, ByteBuffer>, T> work) {
				return Connections.this.read(consumerSettings.get(), topic, Reading.WHOLE, work);
			}

			@Override
			public <T> T skim(String topic, Function<Consumer<ByteBuffer, ByteBuffer>, T> work) {
				return Connections.this.read(consumerSettings.get(), topic, Reading.SKIMMING, work);
			}

		};
	}

	private synchronized Producer<byte[], byte[]> producer(Map<String, Object> consumerSettings) {
		if (this.closed) {
			throw new KafkaException("The application has stopped");
		}
		Map<String, Object> settings = new HashMap<>(this.producerSettings.apply(consumerSettings));
		settings.putAll(PRODUCER);
		Idle<Producer<byte[], byte[]>> known = this.producers.get(settings);
		Producer<byte[], byte[]> producer = (known != null) ? known.client()
				: new KafkaProducer<>(named(settings), new ByteArraySerializer(), new ByteArraySerializer());
		this.producers.put(settings, new Idle<>(settings, producer, Deadline.in(IDLE)));
		return producer;
	}

	private <T> T read(Map<String, Object> settings, String topic, Reading reading,
			Function<Consumer<ByteBuffer, ByteBuffer>, T> work) {
		// A consumer that changes its topic would wait for metadata each time
		Object key = List.of(new HashMap<>(settings), topic, reading);
		Consumer<ByteBuffer, ByteBuffer> consumer = Objects.requireNonNullElseGet(borrow(key),
				() -> reading.open(named(settings)));
		boolean kept = false;
		try {
			T result = work.apply(consumer);
			kept = giveBack(key, consumer);
			return result;
		}
		finally {
			if (!kept) {
				close(consumer);
			}
		}
	}

	private synchronized @Nullable Consumer<ByteBuffer, ByteBuffer> borrow(Object key) {
		for (int i = this.consumers.size() - 1; i >= 0; i--) {
			if (this.consumers.get(i).key().equals(key)) {
				return this.consumers.remove(i).client();
			}
		}
		return null;
	}

	private synchronized boolean giveBack(Object key, Consumer<ByteBuffer, ByteBuffer> consumer) {
		if (this.consumers.size() == MOST_IDLE) {
			close(this.consumers.remove(0).client());
		}
		return !this.closed && this.consumers.add(new Idle<>(key, consumer, Deadline.in(IDLE)));
	}

	private static Map<String, Object> named(Map<String, Object> settings) {
		Map<String, Object> named = new HashMap<>(settings);
		named.put(CommonClientConfigs.CLIENT_ID_CONFIG, "asyncapi-dead-letters-" + clients.incrementAndGet());
		return named;
	}

	private static void close(Consumer<?, ?> consumer) {
		// An interrupted thread could not close it
		boolean interrupted = Thread.interrupted();
		consumer.close(CloseOptions.timeout(CLOSE_TIMEOUT));
		if (interrupted) {
			Thread.currentThread().interrupt();
		}
	}

	synchronized void closeIdle() {
		this.consumers.removeIf((idle) -> idle.expire(this.closed, Connections::close));
		this.producers.values()
			.removeIf((idle) -> idle.expire(this.closed, (producer) -> producer.close(Duration.ZERO)));
	}

	@Override
	public synchronized void close() {
		this.closed = true;
		closeIdle();
	}

	private record Idle<T>(Object key, T client, Deadline until) {

		boolean expire(boolean now, java.util.function.Consumer<T> close) {
			boolean expired = now || this.until.hasPassed();
			if (expired) {
				close.accept(this.client);
			}
			return expired;
		}

	}

}
