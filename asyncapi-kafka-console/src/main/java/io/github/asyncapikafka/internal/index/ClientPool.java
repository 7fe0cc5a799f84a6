package io.github.asyncapikafka.internal.index;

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

import io.github.asyncapikafka.cluster.ClusterAdmin;
import io.github.asyncapikafka.internal.forward.Forwarder;
import io.github.asyncapikafka.internal.inspection.Deadline;
import io.github.asyncapikafka.internal.journal.KafkaClients;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.producer.Producer;
import org.jspecify.annotations.Nullable;

/**
 * The clients for DLQs and journals. They connect as each operation's listener does, are
 * opened on first use, and are closed when they have been idle for a while.
 */
public final class ClientPool implements AutoCloseable {

	private static final AtomicInteger clients = new AtomicInteger();

	static final Duration IDLE = Duration.ofSeconds(30);

	/** Each may hold a fetch, and an application may have hundreds of DLQs. */
	private static final int MOST_IDLE = 8;

	private static final Duration CLOSE_TIMEOUT = Duration.ofMillis(50);

	private final List<Idle> consumers = new ArrayList<>();

	private final ClusterAdmin admin;

	private final JournalProducers producers;

	private boolean closed;

	ClientPool(ClusterAdmin admin, Forwarder forwarder) {
		this.admin = admin;
		this.producers = new JournalProducers(forwarder);
	}

	KafkaClients with(Supplier<Map<String, Object>> consumerSettings) {
		return new KafkaClients() {

			@Override
			public Admin admin() {
				return ClientPool.this.admin.beside(consumerSettings.get()).get();
			}

			@Override
			public Producer<byte[], byte[]> producer() {
				return ClientPool.this.producers.beside(consumerSettings.get());
			}

			@Override
			public <T> T read(String topic, Function<Consumer<ByteBuffer, ByteBuffer>, T> work) {
				return ClientPool.this.read(consumerSettings.get(), topic, FetchMode.WHOLE, work);
			}

			@Override
			public <T> T skim(String topic, Function<Consumer<ByteBuffer, ByteBuffer>, T> work) {
				return ClientPool.this.read(consumerSettings.get(), topic, FetchMode.SKIMMING, work);
			}

		};
	}

	private <T> T read(Map<String, Object> settings, String topic, FetchMode reading,
			Function<Consumer<ByteBuffer, ByteBuffer>, T> work) {
		// A consumer that changes its topic would wait for metadata each time
		Object key = List.of(new HashMap<>(settings), topic, reading);
		Consumer<ByteBuffer, ByteBuffer> consumer = Objects.requireNonNullElseGet(borrow(key),
				() -> reading.open(settings, clientId(settings)));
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
		return !this.closed && this.consumers.add(new Idle(key, consumer, Deadline.in(IDLE)));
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
		this.consumers.removeIf((idle) -> {
			boolean expired = this.closed || idle.until().hasPassed();
			if (expired) {
				close(idle.client());
			}
			return expired;
		});
		this.producers.closeIdle();
	}

	@Override
	public synchronized void close() {
		this.closed = true;
		this.producers.close();
		closeIdle();
	}

	private record Idle(Object key, Consumer<ByteBuffer, ByteBuffer> client, Deadline until) {

	}

}
