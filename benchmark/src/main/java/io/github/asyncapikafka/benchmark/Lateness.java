package io.github.asyncapikafka.benchmark;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

import io.github.asyncapikafka.testing.TestBroker;
import org.apache.kafka.clients.producer.Producer;

import org.springframework.context.ConfigurableApplicationContext;

import static org.awaitility.Awaitility.await;

/**
 * Sends failing records at random intervals, and times each retry from the failure before
 * it.
 */
final class Lateness extends Workload {

	private final long gapMillis;

	private final Map<Integer, List<Long>> calls = new ConcurrentHashMap<>();

	private Lateness(int count, long gapMillis) {
		super(count, 1);
		this.gapMillis = gapMillis;
	}

	@Override
	void handle(int id) {
		this.calls.computeIfAbsent(id, (key) -> new CopyOnWriteArrayList<>()).add(System.nanoTime());
		super.handle(id);
	}

	static void run(Brokers brokers) throws Exception {
		// The defaults fall ever further behind from about two failures a second
		Table.compare("Retry lateness, a failure every 700 ms",
				List.of(Contender.STARTER, Contender.DEFAULTS, Contender.TUNED), Benchmark.ROUNDS, false,
				(contender) -> new Lateness(20, 700).measure(brokers, contender));
		Table.compare("Retry lateness, a failure every 5 ms", List.of(Contender.STARTER), Benchmark.ROUNDS, false,
				(contender) -> new Lateness(1000, 5).measure(brokers, contender));
	}

	private Map<String, Double> measure(Brokers brokers, Contender contender) throws Exception {
		String topic = TestBroker.uniqueName("orders");
		Service service = Service.of(contender, topic, 3, 200, 5);
		brokers.create(List.of(topic), Brokers.PARTITIONS);
		brokers.create(service.errorTopics(), Brokers.PARTITIONS);
		try (ConfigurableApplicationContext context = service.start(brokers.servers, this, Listeners.Style.TEXT);
				Producer<byte[], byte[]> producer = brokers.producer()) {
			Service.awaitAssignment(context);
			Random random = new Random(1);
			for (int id = 0; id < count(); id++) {
				producer.send(Payloads.record(topic, id, 1024));
				// Even gaps would fall into step with the consumers' fetches
				Thread.sleep(random.nextLong(2 * this.gapMillis + 1));
			}
			await().atMost(Duration.ofMinutes(2))
				.until(() -> brokers.size(List.of(service.dlq()), Brokers.PARTITIONS) >= count());
		}
		audit(brokers, service.group(topic), List.of(service.dlq()), 1024);
		Map<String, Double> figures = new HashMap<>();
		for (int retry = 0; retry < service.retries(); retry++) {
			List<Double> late = new ArrayList<>();
			for (List<Long> times : this.calls.values()) {
				late.add((times.get(retry + 1) - times.get(retry)) / 1e6 - service.delay(retry));
			}
			figures.put("p99 ms at %,5d ms".formatted(service.delay(retry)), Table.percentile(late, 99));
			if (contender == Contender.STARTER && Collections.min(late) < 0) {
				throw new IllegalStateException("A retry ran " + -Collections.min(late) + " ms early");
			}
		}
		return figures;
	}

}
