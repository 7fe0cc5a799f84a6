package io.github.asyncapikafka.benchmark;

import static org.awaitility.Awaitility.await;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

import org.springframework.context.ConfigurableApplicationContext;

/**
 * Takes a listener's dependency away for longer than its whole chain, while a backlog
 * waits.
 */
final class Downtime extends Workload {

	private static final int COUNT = 3000;

	private static final double SECONDS = 20;

	private final AtomicInteger refused = new AtomicInteger();

	private Downtime() {
		super(COUNT, 0);
	}

	@Override
	void handle(int id) {
		started();
		if (seconds() < SECONDS) {
			this.refused.incrementAndGet();
			throw new UncheckedIOException(new ConnectException("Connection refused"));
		}
		done(id);
	}

	static void run(Brokers brokers) throws Exception {
		Table.compare("3,000 records, 20 s down, retries after 1, 2 and 4 s",
				List.of(Contender.STARTER, Contender.DEFAULTS, Contender.TUNED), 1, false,
				(contender) -> new Downtime().measure(brokers, contender));
	}

	private Map<String, Double> measure(Brokers brokers, Contender contender) throws Exception {
		String topic = brokers.backlog(COUNT, 1024);
		Service service = Service.of(contender, topic, 3, 1000, 2);
		brokers.create(service.errorTopics(), Brokers.PARTITIONS);
		List<String> dlq = List.of(service.dlq());
		try (ConfigurableApplicationContext context = service.start(brokers.servers, this, Listeners.Style.TEXT)) {
			await().atMost(Duration.ofMinutes(2))
				.pollInterval(Duration.ofMillis(20))
				.until(() -> !context.isRunning()
						|| (seconds() > SECONDS && brokers.size(dlq, Brokers.PARTITIONS) >= healthyLeft()));
			return Map.of("dead letters", (double) brokers.size(dlq, Brokers.PARTITIONS), "calls while it was down",
					this.refused.doubleValue(), "ms from recovery until no record waits", 1000 * (seconds() - SECONDS));
		}
	}

}
