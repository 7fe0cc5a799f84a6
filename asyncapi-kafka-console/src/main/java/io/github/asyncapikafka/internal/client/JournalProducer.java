package io.github.asyncapikafka.internal.client;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

import io.github.asyncapikafka.internal.connection.SignIn;
import io.github.asyncapikafka.internal.forward.Forwarder;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * The producer that writes the journals of one connection. It follows new credentials.
 */
final class JournalProducer {

	private static final Map<String, Object> PREFERRED = Map.ofEntries(
			Map.entry(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, false),
			Map.entry(ProducerConfig.RETRIES_CONFIG, Integer.MAX_VALUE), Map.entry(ProducerConfig.LINGER_MS_CONFIG, 0),
			Map.entry(ProducerConfig.COMPRESSION_TYPE_CONFIG, "none"),
			Map.entry(ProducerConfig.MAX_BLOCK_MS_CONFIG, 5000),
			Map.entry(ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG, 5000),
			Map.entry(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, 9000),
			// An idle journal's metadata is dropped soon, since a refresh could make the
			// broker create a deleted topic again
			Map.entry(ProducerConfig.METADATA_MAX_IDLE_CONFIG, 5000),
			Map.entry(ProducerConfig.ENABLE_METRICS_PUSH_CONFIG, false));

	private final SignIn signIn;

	private Producer<byte[], byte[]> producer;

	JournalProducer(Forwarder forwarder, Map<String, Object> connection, Map<String, Object> consumer) {
		this.signIn = new SignIn(connection);
		this.producer = open(forwarder, connection, consumer);
	}

	/** Return the producer, which is a new one if the old may no longer sign in. */
	Producer<byte[], byte[]> current(Forwarder forwarder, Map<String, Object> connection,
			Map<String, Object> consumer) {
		Producer<byte[], byte[]> renewed = this.signIn.renewed(() -> connection, this.producer.metrics(),
				() -> open(forwarder, connection, consumer));
		if (renewed != null) {
			close();
			this.producer = renewed;
		}
		return this.producer;
	}

	private static Producer<byte[], byte[]> open(Forwarder forwarder, Map<String, Object> connection,
			Map<String, Object> consumer) {
		Map<String, Object> own = new HashMap<>(PREFERRED);
		own.put(ProducerConfig.CLIENT_ID_CONFIG, ClientPool.clientId(consumer));
		Map<String, Object> settings = forwarder.customized(connection, own);
		settings.put(ProducerConfig.ACKS_CONFIG, "all");
		// This keeps the order without idempotence, which some clusters deny
		settings.put(ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION, 1);
		return new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
	}

	void close() {
		this.producer.close(Duration.ZERO);
	}

}
