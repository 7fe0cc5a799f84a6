package io.github.asyncapikafka.internal.client;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;

import io.github.asyncapikafka.internal.connection.Connection;
import io.github.asyncapikafka.internal.forward.Forwarder;
import io.github.asyncapikafka.internal.inspection.Deadline;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.KafkaException;

/**
 * Keeps the clients for DLQs and journals. They are opened on first use, and closed when
 * they have been idle for a while.
 */
public final class ClientPool {

	private static final AtomicInteger clients = new AtomicInteger();

	private static final Duration IDLE = Duration.ofSeconds(30);

	/** Each idle consumer may hold a fetch, and there may be hundreds of DLQs. */
	private static final int MOST_IDLE = 8;

	private static final Duration CLOSE_TIMEOUT = Duration.ofMillis(50);

	/** The consumers that nobody has borrowed, the longest idle first. */
	private final List<Pooled<Consumer<ByteBuffer, ByteBuffer>>> consumers = new ArrayList<>();

	/** The producers, each of which any number of threads may be using. */
	private final List<Pooled<JournalProducer>> producers = new ArrayList<>();

	private final Forwarder forwarder;

	private boolean closed;

	public ClientPool(Forwarder forwarder) {
		this.forwarder = forwarder;
	}

	synchronized Producer<byte[], byte[]> producer(Map<String, Object> consumer) {
		if (this.closed) {
			throw new KafkaException("The application has stopped");
		}
		Map<String, Object> connection = this.forwarder.connection(consumer);
		Connection key = Connection.of(connection);
		JournalProducer producer = take(this.producers, key)
			.orElseGet(() -> new JournalProducer(this.forwarder, connection, consumer));
		this.producers.add(new Pooled<>(key, producer, Deadline.in(IDLE), producer::close));
		return producer.current(this.forwarder, connection, consumer);
	}

	void borrow(Map<String, Object> settings, String topic, Reading reading,
			java.util.function.Consumer<Consumer<ByteBuffer, ByteBuffer>> work) {
		// A consumer that changes its topic would wait for metadata each time
		Object key = List.of(new HashMap<>(settings), topic, reading);
		Consumer<ByteBuffer, ByteBuffer> consumer = take(this.consumers, key)
			.orElseGet(() -> DirectConsumers.open(settings, reading));
		boolean kept = false;
		try {
			work.accept(consumer);
			kept = giveBack(new Pooled<>(key, consumer, Deadline.in(IDLE), () -> close(consumer)));
		}
		finally {
			if (!kept) {
				close(consumer);
			}
		}
	}

	private synchronized <C> Optional<C> take(List<Pooled<C>> pool, Object key) {
		for (int i = pool.size() - 1; i >= 0; i--) {
			if (pool.get(i).key().equals(key)) {
				return Optional.of(pool.remove(i).client());
			}
		}
		return Optional.empty();
	}

	private synchronized boolean giveBack(Pooled<Consumer<ByteBuffer, ByteBuffer>> consumer) {
		if (this.consumers.size() == MOST_IDLE) {
			this.consumers.remove(0).close().run();
		}
		return !this.closed && this.consumers.add(consumer);
	}

	/** Quotas tell services apart by the beginning of a client's id. */
	static String clientId(Map<String, Object> consumer) {
		Object application = consumer.get(CommonClientConfigs.CLIENT_ID_CONFIG);
		return ((application != null) ? application + "-" : "") + "asyncapi-dead-letters-" + clients.incrementAndGet();
	}

	private static void close(Consumer<?, ?> consumer) {
		// An interrupted thread could not close it
		boolean interrupted = Thread.interrupted();
		consumer.close(CloseOptions.timeout(CLOSE_TIMEOUT));
		if (interrupted) {
			Thread.currentThread().interrupt();
		}
	}

	public synchronized void closeIdle() {
		for (List<? extends Pooled<?>> pool : List.of(this.consumers, this.producers)) {
			while (!pool.isEmpty() && (this.closed || pool.get(0).until().hasPassed())) {
				pool.remove(0).close().run();
			}
		}
	}

	public synchronized void close() {
		this.closed = true;
		closeIdle();
	}

	private record Pooled<C>(Object key, C client, Deadline until, Runnable close) {

	}

}
