package io.github.asyncapikafka.benchmark;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

import io.github.asyncapikafka.actuate.AsyncApiHealthIndicator;
import io.github.asyncapikafka.cluster.StartupCheck;
import io.github.asyncapikafka.deadletter.DeadLetterPage;
import io.github.asyncapikafka.deadletter.DeadLetters;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.ConfigurableApplicationContext;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/**
 * Times what operators and platform teams call. Spring Kafka has nothing to compare with.
 */
public final class Operating {

	private static final List<Contender> STARTER = List.of(Contender.STARTER);

	private static final int DEAD_LETTERS = 100_000;

	private Operating() {
	}

	static void run(Brokers brokers) throws Exception {
		Table.compare("The plan, in a new JVM", STARTER, Benchmark.ROUNDS, false,
				(contender) -> Map.of("ms for   200 operations", plan(200), "ms for 2,000 operations", plan(2000)));
		String topic = brokers.backlog(DEAD_LETTERS, 1024);
		Table.compare("100,000 dead letters", STARTER, Benchmark.ROUNDS, true,
				(contender) -> deadLetters(brokers, topic));
		Service wide = service(200);
		brokers.create(wide.topics(), 1);
		brokers.create(wide.errorTopics(), 1);
		Table.compare("1,000 topics", STARTER, Benchmark.ROUNDS, true, (contender) -> check(brokers, wide));
	}

	public static void main(String[] args) {
		SpringApplication.run(Service.Application.class, args);
	}

	private static Service service(int operations) {
		return new Service(Contender.STARTER, "wide",
				IntStream.range(0, operations).mapToObj((i) -> "orders-" + i).toList(), 3, 1000, 2);
	}

	private static double plan(int operations) throws Exception {
		String document = "--asyncapi.kafka.locations=" + service(operations).document().toUri();
		return millis(() -> {
			try (Jvm jvm = new Jvm(List.of("-Xmx256m"), Operating.class, document,
					"--asyncapi.kafka.plan.format=json")) {
				assertThat(jvm.readAll()).contains("orders-" + (operations - 1) + ".wide.dlq");
			}
		});
	}

	private static Map<String, Double> check(Brokers brokers, Service service) throws Exception {
		try (ConfigurableApplicationContext context = service.builder(brokers.servers).run()) {
			StartupCheck check = context.getBean(StartupCheck.class);
			check.stop();
			double started = millis(check::start);
			HealthIndicator health = context.getBean(AsyncApiHealthIndicator.class);
			List<Double> calls = new ArrayList<>();
			while (calls.size() < 200) {
				calls.add(millis(() -> assertThat(health.health().getStatus().getCode()).isEqualTo("UP")));
			}
			return Map.of("ms for the startup check", started, "ms for the slowest of 200 health calls",
					Collections.max(calls));
		}
	}

	private static Map<String, Double> deadLetters(Brokers brokers, String topic) throws Exception {
		Service service = Service.of(Contender.STARTER, topic, 0, 10, 2);
		brokers.create(service.errorTopics(), Brokers.PARTITIONS);
		try (ConfigurableApplicationContext context = service.start(brokers.servers, new Workload(DEAD_LETTERS, 1),
				Listeners.Style.TEXT)) {
			await().atMost(Duration.ofMinutes(1))
				.until(() -> context.isRunning()
						&& brokers.size(service.errorTopics(), Brokers.PARTITIONS) >= DEAD_LETTERS);
		}
		Workload recovered = new Workload(DEAD_LETTERS, 0);
		try (ConfigurableApplicationContext context = service.start(brokers.servers, recovered, Listeners.Style.TEXT)) {
			DeadLetters letters = context.getBean(DeadLetters.class);
			Map<String, Double> figures = Map.of("ms to list the first 100",
					millis(() -> assertThat(letters.list(topic, 100, null).records()).hasSize(100)),
					"ms to page through all", millis(() -> assertThat(listAll(letters, topic)).isEqualTo(DEAD_LETTERS)),
					"ms to replay all",
					millis(() -> letters.replay(topic, DeadLetters.ALL).await(Duration.ofMinutes(2))));
			recovered.audit(brokers, service.group(topic), List.of(), 1024);
			return figures;
		}
	}

	private static int listAll(DeadLetters letters, String operation) {
		int count = 0;
		String after = null;
		do {
			DeadLetterPage page = letters.list(operation, 1000, after);
			count += page.records().size();
			after = page.next();
		}
		while (after != null);
		return count;
	}

	private static double millis(Step step) throws Exception {
		long start = System.nanoTime();
		step.run();
		return (System.nanoTime() - start) / 1e6;
	}

	private interface Step {

		void run() throws Exception;

	}

}
