package io.github.asyncapikafka.internal.index;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

import io.github.asyncapikafka.internal.connection.Connection;
import io.github.asyncapikafka.internal.connection.SignIn;
import io.github.asyncapikafka.internal.forward.Forwarder;
import io.github.asyncapikafka.internal.inspection.Deadline;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * The producers that write journals, one for each connection. They are opened on first
 * use, and follow new credentials.
 */
final class JournalProducers {

	private static final Map<String, Object> PREFERRED = Map.ofEntries(
			Map.entry(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, false),
			Map.entry(ProducerConfig.RETRIES_CONFIG, Integer.MAX_VALUE), Map.entry(ProducerConfig.LINGER_MS_CONFIG, 0),
			Map.entry(ProducerConfig.COMPRESSION_TYPE_CONFIG, "none"),
			Map.entry(ProducerConfig.MAX_BLOCK_MS_CONFIG, 5000),
			Map.entry(ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG, 5000),
			Map.entry(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, 9000),
			// Forget an idle journal soon: each refresh could re-create one that was
			// deleted
			Map.entry(ProducerConfig.METADATA_MAX_IDLE_CONFIG, 5000),
			Map.entry(ProducerConfig.ENABLE_METRICS_PUSH_CONFIG, false));

	private final Map<Connection, Open> open = new HashMap<>();

	private final Forwarder forwarder;

	private boolean closed;

	JournalProducers(Forwarder forwarder) {
		this.forwarder = forwarder;
	}

	synchronized Producer<byte[], byte[]> beside(Map<String, Object> consumer) {
		if (this.closed) {
			throw new KafkaException("The application has stopped");
		}
		Map<String, Object> connection = this.forwarder.connection(consumer);
		Open known = this.open.computeIfAbsent(Connection.of(connection),
				(key) -> new Open(new SignIn(connection), create(connection, consumer)));
		Producer<byte[], byte[]> renewed = known.signIn.renewed(() -> connection, known.producer.metrics(),
				() -> create(connection, consumer));
		if (renewed != null) {
			known.producer.close(Duration.ZERO);
			known.producer = renewed;
		}
		known.needed = Deadline.in(ClientPool.IDLE);
		return known.producer;
	}

	private Producer<byte[], byte[]> create(Map<String, Object> connection, Map<String, Object> consumer) {
		Map<String, Object> own = new HashMap<>(PREFERRED);
		own.put(ProducerConfig.CLIENT_ID_CONFIG, ClientPool.clientId(consumer));
		Map<String, Object> settings = this.forwarder.customized(connection, own);
		settings.put(ProducerConfig.ACKS_CONFIG, "all");
		// This keeps the order without idempotence, which some clusters deny
		settings.put(ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION, 1);
		return new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
	}

	synchronized void closeIdle() {
		this.open.values().removeIf((known) -> {
			boolean idle = this.closed || known.needed.hasPassed();
			if (idle) {
				known.producer.close(Duration.ZERO);
			}
			return idle;
		});
	}

	synchronized void close() {
		this.closed = true;
		closeIdle();
	}

	private static final class Open {

		private final SignIn signIn;

		private Producer<byte[], byte[]> producer;

		private Deadline needed = Deadline.in(ClientPool.IDLE);

		Open(SignIn signIn, Producer<byte[], byte[]> producer) {
			this.signIn = signIn;
			this.producer = producer;
		}

	}

}
