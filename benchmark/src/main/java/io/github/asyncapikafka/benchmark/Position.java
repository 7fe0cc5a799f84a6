package io.github.asyncapikafka.benchmark;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

import org.apache.kafka.clients.producer.Producer;

import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.listener.MessageListenerContainer;

import static org.awaitility.Awaitility.await;

/**
 * What the stored position costs in key order, and how soon a partition's new owner has
 * read it.
 */
public final class Position {

	private static final Keys BACKLOG = new Keys(300_000, Brokers.PARTITIONS, Keys.USUAL.keys());

	private static final int BLOCKED_KEYS = 100_000;

	/** In this time the blocked keys outgrow a commit's metadata. */
	private static final int FAILING_SECONDS = 30;

	private static final int HEALTHY_SECONDS = 5;

	private static final int THREADS = 64;

	private static final int CALL_MILLIS = 10;

	private static final String KEY_ORDER = "asyncapi.kafka.defaults.ordering=key";

	private static final String COMMITS = "__consumer_offsets";

	private static final List<Contender> STARTER = List.of(Contender.STARTER);

	private Position() {
	}

	static void run(Brokers brokers) throws Exception {
		String topic = BACKLOG.write(brokers);
		Table.compare("10 ms, 64 threads, no failures", STARTER, 1, false,
				(contender) -> cost(brokers, topic, 0, HEALTHY_SECONDS));
		Table.compare("The same, and 1% fail and wait a minute", STARTER, 1, false,
				(contender) -> cost(brokers, topic, 100, FAILING_SECONDS));
		Table.compare("A new owner of %,d blocked keys, 256 MB heap".formatted(BLOCKED_KEYS), STARTER, 1, false,
				(contender) -> handOver(brokers));
	}

	private static Map<String, Double> cost(Brokers brokers, String topic, int failEvery, int seconds)
			throws Exception {
		Service service = Service.of(Contender.STARTER, topic, 1, Duration.ofMinutes(1).toMillis(), 1);
		brokers.create(service.errorTopics(), Brokers.PARTITIONS);
		SlowWorkload workload = new SlowWorkload(BACKLOG, CALL_MILLIS, failEvery);
		long earlierCommits = brokers.bytes(COMMITS);
		double rate;
		ConfigurableApplicationContext context = service.start(brokers.servers, workload, Listeners.Style.TEXT,
				KEY_ORDER, "asyncapi.kafka.defaults.parallelism=" + THREADS,
				"spring.kafka.listener.immediate-stop=true");
		try (context) {
			rate = workload.awaitRate(seconds);
		}
		double journal = brokers.bytes(service.group(topic) + ".journal");
		if (failEvery == 0 && journal > 0) {
			throw new IllegalStateException("The journal was written to, although nothing failed");
		}
		// Commits count whole, and of the main topic only the records that were handled
		double commits = brokers.bytes(COMMITS) - earlierCommits;
		double handled = (double) brokers.bytes(topic) * (workload.count() - workload.healthyLeft()) / workload.count();
		return Map.of(Keyed.RATE, rate, "% of the limit", 100 * rate / (THREADS * 1000.0 / CALL_MILLIS),
				"KB in the journal", journal / 1024, "KB of commits", commits / 1024,
				"% of the main topic's bytes in both", 100 * (journal + commits) / handled);
	}

	private static Map<String, Double> handOver(Brokers brokers) throws Exception {
		String topic = new Keys(BLOCKED_KEYS, 1, BLOCKED_KEYS).write(brokers);
		Service service = service(topic);
		brokers.create(service.errorTopics(), 1);
		try (ConfigurableApplicationContext context = service.start(brokers.servers, new Workload(BLOCKED_KEYS, 1),
				Listeners.Style.TEXT, KEY_ORDER)) {
			await().atMost(Duration.ofMinutes(2))
				.until(() -> !context.isRunning() || brokers.size(service.errorTopics(), 1) >= BLOCKED_KEYS);
		}
		try (Producer<byte[], byte[]> producer = brokers.producer()) {
			producer.send(Keys.record(topic, 0, "new", BLOCKED_KEYS));
		}
		try (Jvm jvm = new Jvm(List.of("-Xmx256m", "-XX:+ExitOnOutOfMemoryError"), Position.class, brokers.servers,
				topic)) {
			return jvm.figures();
		}
	}

	private static Service service(String topic) {
		return new Service(Contender.STARTER, "position", List.of(topic), 1, Duration.ofHours(1).toMillis(), 1);
	}

	/** Runs the new owner. */
	public static void main(String[] args) throws Exception {
		NewOwner workload = new NewOwner();
		try (ConfigurableApplicationContext context = service(args[1]).start(args[0], workload, Listeners.Style.TEXT,
				KEY_ORDER, "spring.kafka.listener.auto-startup=false")) {
			MessageListenerContainer container = context.getBean(KafkaListenerEndpointRegistry.class)
				.getListenerContainers()
				.iterator()
				.next();
			long started = System.nanoTime();
			container.start();
			await().atMost(Duration.ofMinutes(1))
				.pollInterval(Duration.ofMillis(5))
				.until(() -> !container.getAssignedPartitions().isEmpty());
			long assigned = System.nanoTime();
			long called = workload.firstCall.get(1, TimeUnit.MINUTES);
			try (HeapSampler heap = new HeapSampler()) {
				Map<String, Double> figures = new HashMap<>(heap.figures());
				figures.put("ms from assignment to a new record", (called - assigned) / 1e6);
				figures.put("ms from the container's start to a new record", (called - started) / 1e6);
				Jvm.report(figures);
			}
		}
		System.exit(0);
	}

	/**
	 * Notes when the new record runs. The run fails if a blocked one comes first.
	 */
	private static final class NewOwner extends Workload {

		private final CompletableFuture<Long> firstCall = new CompletableFuture<>();

		NewOwner() {
			super(0, 0);
		}

		@Override
		void handle(int id) {
			if (id == BLOCKED_KEYS) {
				this.firstCall.complete(System.nanoTime());
			}
			else {
				this.firstCall
					.completeExceptionally(new IllegalStateException("Record " + id + " ran before its delay"));
			}
		}

	}

}
