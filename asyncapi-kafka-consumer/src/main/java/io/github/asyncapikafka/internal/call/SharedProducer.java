package io.github.asyncapikafka.internal.call;

import java.time.Duration;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentLinkedDeque;

import io.github.asyncapikafka.internal.forward.Forwarder;
import io.github.asyncapikafka.internal.forward.TransactionalSender;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.ProducerFactory;
import org.springframework.util.Assert;

/**
 * The producer that writes one consumer's shared transactions, with the settings of the
 * application's own. It takes bytes, so that outputs can be sent again after an abort.
 * The calls borrow a {@link HoldingProducer} each.
 */
final class SharedProducer {

	private static final long LARGE_BATCH_BYTES = 128 * 1024;

	/** The producer's buffer keeps room for at least this many large batches. */
	private static final int BUFFERED_BATCHES = 256;

	private final Deque<HoldingProducer> idle = new ConcurrentLinkedDeque<>();

	private final DefaultKafkaProducerFactory<Object, Object> factory;

	private final Forwarder.Sender ids;

	private final String id;

	private volatile @Nullable Producer<byte[], byte[]> kafka;

	/**
	 * The producer that has taken the transactional id. Only the transactions' thread
	 * uses this.
	 */
	private @Nullable Producer<byte[], byte[]> initialized;

	private volatile boolean largeBatches = true;

	private boolean closed;

	@SuppressWarnings("unchecked")
	SharedProducer(DefaultKafkaProducerFactory<?, ?> factory, Forwarder.Sender ids) {
		this.factory = (DefaultKafkaProducerFactory<Object, Object>) factory;
		this.ids = ids;
		this.id = ids.takeId(Transactions.idPrefix(factory) + "shared-");
	}

	HoldingProducer borrow() {
		HoldingProducer holding = this.idle.pollFirst();
		return (holding != null) ? holding : new HoldingProducer(this, this.factory, settings());
	}

	void giveBack(HoldingProducer holding) {
		this.idle.addFirst(holding);
	}

	private Map<String, Object> settings() {
		Map<String, Object> settings = new HashMap<>(this.factory.getConfigurationProperties());
		// Only a new producer gets past some waits, such as for the offsets of a topic
		// that was created again
		settings.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, Math.min(number(settings, ProducerConfig.MAX_BLOCK_MS_CONFIG),
				TransactionalSender.TRANSACTION_TIMEOUT_MILLIS));
		settings.put(ProducerConfig.TRANSACTIONAL_ID_CONFIG, this.id);
		settings.put(ProducerConfig.CLIENT_ID_CONFIG,
				settings.getOrDefault(ProducerConfig.CLIENT_ID_CONFIG, "producer") + "-" + this.id);
		settings.putIfAbsent(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, TransactionalSender.TRANSACTION_TIMEOUT_MILLIS);
		// All outputs are at hand when a transaction begins, so large batches need no
		// wait
		settings.put(ProducerConfig.LINGER_MS_CONFIG, 0);
		if (this.largeBatches) {
			long large = Math.min(LARGE_BATCH_BYTES, Math.min(number(settings, ProducerConfig.MAX_REQUEST_SIZE_CONFIG),
					number(settings, ProducerConfig.BUFFER_MEMORY_CONFIG) / BUFFERED_BATCHES));
			settings.put(ProducerConfig.BATCH_SIZE_CONFIG,
					(int) Math.max(large, number(settings, ProducerConfig.BATCH_SIZE_CONFIG)));
		}
		return settings;
	}

	/**
	 * Return a numeric setting of a producer, or Kafka's default for it.
	 */
	static long number(Map<String, Object> settings, String name) {
		return Long
			.parseLong(String.valueOf(settings.getOrDefault(name, ProducerConfig.configDef().defaultValues().get(name)))
				.trim());
	}

	/**
	 * Go back to the application's {@code batch.size} for good, since a topic has refused
	 * a larger batch.
	 * @return {@code false} if that was done before
	 */
	boolean giveUpLargeBatches() {
		if (!this.largeBatches) {
			return false;
		}
		this.largeBatches = false;
		discard();
		return true;
	}

	/**
	 * Return the present producer, on any thread.
	 */
	Producer<byte[], byte[]> kafka() {
		Producer<byte[], byte[]> kafka = this.kafka;
		return (kafka != null) ? kafka : create();
	}

	private synchronized Producer<byte[], byte[]> create() {
		Assert.state(!this.closed, "The producer is closed");
		Producer<byte[], byte[]> kafka = this.kafka;
		if (kafka == null) {
			Producer<byte[], byte[]> created = new KafkaProducer<>(HoldingProducer.withoutPlugins(settings()),
					new ByteArraySerializer(), new ByteArraySerializer());
			this.kafka = created;
			tell(created, ProducerFactory.Listener::producerAdded);
			return created;
		}
		return kafka;
	}

	/**
	 * Return the producer once it has ended whatever an earlier one with its id left
	 * open.
	 */
	Producer<byte[], byte[]> initialized() {
		Producer<byte[], byte[]> kafka = kafka();
		if (kafka != this.initialized) {
			kafka.initTransactions();
			this.initialized = kafka;
		}
		return kafka;
	}

	/**
	 * Return a topic's partitions, for which Kafka's producer would wait in a send.
	 */
	List<PartitionInfo> partitionsFor(String topic) {
		Producer<byte[], byte[]> kafka = kafka();
		try {
			return kafka.partitionsFor(topic);
		}
		catch (KafkaException | IllegalStateException ex) {
			if (kafka == this.kafka) {
				throw ex;
			}
			// It was replaced meanwhile, which is no failure of the call
			return partitionsFor(topic);
		}
	}

	/**
	 * Close the producer, so that the next transaction has a new one.
	 */
	void discard() {
		Producer<byte[], byte[]> kafka;
		synchronized (this) {
			kafka = this.kafka;
			this.kafka = null;
			if (kafka != null) {
				tell(kafka, ProducerFactory.Listener::producerRemoved);
			}
		}
		if (kafka != null) {
			kafka.close(Duration.ofSeconds(1));
		}
	}

	/**
	 * Tell the factory's listeners, such as the one that binds Kafka's meters.
	 */
	@SuppressWarnings("unchecked")
	private void tell(Producer<?, ?> kafka, Event event) {
		this.factory.getListeners()
			.forEach((listener) -> Plugins.notify(listener,
					() -> event.tell(listener, this.id, (Producer<Object, Object>) kafka)));
	}

	void close() {
		synchronized (this) {
			this.closed = true;
		}
		discard();
		this.idle.forEach(HoldingProducer::close);
		this.ids.releaseId(this.id);
	}

	private interface Event {

		void tell(ProducerFactory.Listener<Object, Object> listener, String id, Producer<Object, Object> producer);

	}

}
