package io.github.asyncapikafka.benchmark;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.LongUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

import io.github.asyncapikafka.deadletter.ActionRequest;
import io.github.asyncapikafka.deadletter.Backlog;
import io.github.asyncapikafka.deadletter.DeadLetterAction;
import io.github.asyncapikafka.deadletter.DeadLetterPage;
import io.github.asyncapikafka.deadletter.DeadLetters;
import io.github.asyncapikafka.deadletter.Selection;

import org.springframework.context.ConfigurableApplicationContext;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Times the first exact list of a new instance, whose DLQ has 100 pending letters among
 * settled ones. The letters are those of {@link Incident}.
 */
public final class SettledLetters {

	private static final int PENDING = 100;

	private SettledLetters() {
	}

	static void run(Brokers brokers) throws Exception {
		String topic = brokers.backlog(0, 200);
		for (int settled : List.of(1000, 1_000_000)) {
			Service service = Service.of(Contender.STARTER, topic, 0, 10, 2);
			brokers.create(service.errorTopics(), Brokers.PARTITIONS);
			Incident.bury(brokers, service, settled + PENDING);
			long each = (settled + PENDING) / Brokers.PARTITIONS;
			measure(brokers, service, "%,d settled, and the newest pending".formatted(settled),
					(row) -> each - 1 - row);
			if (settled > 1000) {
				measure(brokers, service, "%,d settled, and the pending spread evenly".formatted(settled),
						(row) -> row * each * Brokers.PARTITIONS / (PENDING + Brokers.PARTITIONS));
			}
		}
	}

	/**
	 * Leave only some letters pending, and start new instances.
	 * @param offsets gives the offset of each partition's first pending letter, its
	 * second, and so on
	 */
	private static void measure(Brokers brokers, Service service, String title, LongUnaryOperator offsets)
			throws Exception {
		String operation = service.topics().get(0);
		String pending = IntStream.range(0, PENDING)
			.mapToObj((i) -> i % Brokers.PARTITIONS + ":" + offsets.applyAsLong(i / Brokers.PARTITIONS))
			.collect(Collectors.joining(","));
		try (ConfigurableApplicationContext context = service.start(brokers.servers, new Workload(0, 0),
				Listeners.Style.TEXT)) {
			DeadLetters deadLetters = context.getBean(DeadLetters.class);
			deadLetters.discard(operation, DeadLetters.ALL).await(Duration.ofMinutes(1));
			deadLetters
				.start(operation, ActionRequest.of(DeadLetterAction.Kind.RESTORE, Selection.ALL.offsets(pending)))
				.await(Duration.ofMinutes(1));
		}
		Table.compare(title, List.of(Contender.STARTER), Benchmark.ROUNDS, false, (contender) -> {
			try (Jvm jvm = new Jvm(List.of("-Xmx256m"), SettledLetters.class, brokers.servers, service.run(),
					operation)) {
				return jvm.figures();
			}
		});
	}

	public static void main(String[] args) throws Exception {
		Service service = new Service(Contender.STARTER, args[1], List.of(args[2]), 0, 10, 2);
		try (ConfigurableApplicationContext context = service.start(args[0], new Workload(0, 0),
				Listeners.Style.TEXT)) {
			long started = System.nanoTime();
			DeadLetterPage page = context.getBean(DeadLetters.class).list(args[2], PENDING, null);
			double millis = (System.nanoTime() - started) / 1e6;
			assertThat(page.records()).hasSize(PENDING);
			assertThat(page.backlog()).extracting(Backlog::exact, Backlog::pending)
				.containsExactly(true, (long) PENDING);
			Jvm.report(Map.of("ms from the start to an exact list", millis));
		}
		System.exit(0);
	}

}
