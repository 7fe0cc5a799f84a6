package io.github.asyncapikafka.benchmark;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

import io.github.asyncapikafka.deadletter.Selection;
import io.github.asyncapikafka.deadletter.Steering;
import io.github.asyncapikafka.deadletter.SteeringRequest;
import io.github.asyncapikafka.deadletter.WaitingPage;

import org.springframework.context.ConfigurableApplicationContext;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/**
 * Times a search by key among records that wait an hour for a retry, on an instance that
 * has just started and owns none of them. It then has their owner give them all up.
 */
public final class WaitingRecords {

	private static final int RECORDS = 100_000;

	private static final int REPEATS = 9;

	private WaitingRecords() {
	}

	static void run(Brokers brokers) throws Exception {
		String topic = new Keys(RECORDS, Brokers.PARTITIONS, RECORDS).write(brokers);
		measure(brokers, topic, "in a retry topic", "none");
		measure(brokers, topic, "in key order", "key");
	}

	private static void measure(Brokers brokers, String topic, String where, String ordering) throws Exception {
		Service service = service("waiting-" + ordering, topic);
		brokers.create(service.errorTopics(), Brokers.PARTITIONS);
		try (ConfigurableApplicationContext owner = service.start(brokers.servers, new Workload(RECORDS, 1),
				Listeners.Style.TEXT, "asyncapi.kafka.defaults.ordering=" + ordering)) {
			Steering steering = owner.getBean(Steering.class);
			await().atMost(Duration.ofMinutes(2))
				.pollInterval(Duration.ofSeconds(1))
				.until(() -> steering.waiting(topic, Selection.ALL, 1, null).waiting() == RECORDS);
			Table.compare("%,d waiting %s".formatted(RECORDS, where), List.of(Contender.STARTER), Benchmark.ROUNDS,
					false, (contender) -> {
						try (Jvm jvm = new Jvm(List.of("-Xmx256m"), WaitingRecords.class, brokers.servers,
								service.run(), topic)) {
							return jvm.figures();
						}
					});
			Table.compare("Giving them all up", List.of(Contender.STARTER), 1, false, (contender) -> {
				long started = System.nanoTime();
				steering.perform(topic, SteeringRequest.giveUp(Selection.ALL));
				await().atMost(Duration.ofMinutes(2)).until(() -> steering.history(topic).get(0).records() == RECORDS);
				double seconds = (System.nanoTime() - started) / 1e9;
				assertThat(brokers.size(List.of(service.dlq()), Brokers.PARTITIONS)).isEqualTo(RECORDS);
				return Map.of("seconds until the DLQ has all", seconds);
			});
		}
	}

	private static Service service(String run, String topic) {
		return new Service(Contender.STARTER, run, List.of(topic), 1, Duration.ofHours(1).toMillis(), 1);
	}

	/** Runs the instance that searches. */
	public static void main(String[] args) throws Exception {
		try (ConfigurableApplicationContext context = service(args[1], args[2]).start(args[0], new Workload(0, 0),
				Listeners.Style.TEXT, "spring.kafka.listener.auto-startup=false")) {
			Steering steering = context.getBean(Steering.class);
			List<Double> millis = new ArrayList<>();
			for (int search = 0; search <= REPEATS; search++) {
				Selection key = Selection.ALL.key(String.valueOf(RECORDS / (search + 2)));
				millis.add(time(() -> steering.waiting(args[2], key, 100, null)));
			}
			Jvm.report(Map.of("ms for the first search by key", millis.get(0), "ms for a later one",
					Table.percentile(millis.subList(1, millis.size()), 50)));
		}
		System.exit(0);
	}

	private static double time(Supplier<WaitingPage> search) {
		long started = System.nanoTime();
		WaitingPage page = search.get();
		double millis = (System.nanoTime() - started) / 1e6;
		assertThat(page.records()).hasSize(1);
		assertThat(page).extracting(WaitingPage::exact, WaitingPage::waiting).containsExactly(true, (long) RECORDS);
		return millis;
	}

}
