package io.github.asyncapikafka.benchmark;

import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import io.github.asyncapikafka.testing.TestBroker;
import org.apache.kafka.clients.producer.Producer;

import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.listener.MessageListenerContainer;

import static org.awaitility.Awaitility.await;

/**
 * One key waits for a retry with 100,000 records behind it, among as many of other keys.
 * The application is restarted, and then the key is released.
 */
final class Blocked extends Workload {

	private static final int COUNT = 200_000;

	private volatile boolean failing = true;

	private volatile long lastCall;

	private Blocked() {
		super(COUNT + 1, 0);
	}

	@Override
	void handle(int id) {
		started();
		if (id == 0 && this.failing) {
			throw new IllegalStateException("Not yet");
		}
		done(id);
		this.lastCall = System.nanoTime();
	}

	static void run(Brokers brokers) throws Exception {
		Table.compare("100,000 records behind one key", List.of(Contender.STARTER), Benchmark.ROUNDS, true,
				(contender) -> new Blocked().measure(brokers));
	}

	private Map<String, Double> measure(Brokers brokers) throws Exception {
		String topic = TestBroker.uniqueName("orders");
		Service service = Service.of(Contender.STARTER, topic, 40, 500, 1);
		brokers.create(Stream.concat(Stream.of(topic), service.errorTopics().stream()).toList(), 1);
		Map<String, Double> figures = new HashMap<>();
		send(brokers, topic, 0, COUNT);
		try (ConfigurableApplicationContext context = start(brokers, service)) {
			awaitLeft(context, COUNT / 2 + 1);
			figures.put("records/s of the other keys", COUNT / 2 / seconds());
		}
		send(brokers, topic, COUNT + 1, COUNT + 2);
		try (ConfigurableApplicationContext context = start(brokers, service)) {
			MessageListenerContainer container = context.getBean(KafkaListenerEndpointRegistry.class)
				.getListenerContainers()
				.stream()
				.filter((each) -> service.group(topic).equals(each.getGroupId()))
				.findFirst()
				.orElseThrow();
			await().pollInterval(Duration.ofMillis(5)).until(() -> !container.getAssignedPartitions().isEmpty());
			long assigned = System.nanoTime();
			awaitLeft(context, COUNT / 2);
			figures.put("ms from assignment to a new record", (this.lastCall - assigned) / 1e6);
			this.failing = false;
			await().pollInterval(Duration.ofMillis(5)).until(() -> healthyLeft() < COUNT / 2);
			long released = System.nanoTime();
			awaitLeft(context, 0);
			figures.put("records/s of the released key", COUNT / 2 / ((this.lastCall - released) / 1e9));
		}
		return figures;
	}

	private static void send(Brokers brokers, String topic, int from, int to) {
		try (Producer<byte[], byte[]> producer = brokers.producer()) {
			IntStream.range(from, to)
				.forEach((id) -> producer
					.send(Keys.record(topic, 0, (id % 2 == 0) ? "blocked" : String.valueOf(id), Math.min(id, COUNT))));
		}
	}

	private ConfigurableApplicationContext start(Brokers brokers, Service service) throws IOException {
		return service.start(brokers.servers, this, Listeners.Style.TEXT, "asyncapi.kafka.defaults.ordering=key");
	}

	private void awaitLeft(ConfigurableApplicationContext context, int count) {
		await().atMost(Duration.ofMinutes(1))
			.pollInterval(Duration.ofMillis(5))
			.until(() -> !context.isRunning() || healthyLeft() <= count);
	}

}
