package io.github.asyncapikafka.benchmark;

import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.web.client.HttpClientErrorException;
import org.springframework.web.client.HttpServerErrorException;

import static org.awaitility.Awaitility.await;

/**
 * Lets a listener's dependency struggle for longer than its whole chain, while a backlog
 * waits. The contenders mostly wait, so every case runs at the same time.
 */
final class Downtime extends Workload {

	private static final double SECONDS = 20;

	private static final int CALLS_A_SECOND = 10;

	private static final List<Contender> CONTENDERS = List.of(Contender.STARTER, Contender.DEFAULTS,
			Contender.BLOCKING);

	private final Trouble trouble;

	private final Service service;

	private final Map<String, Double> figures = new HashMap<>();

	private int refused;

	private int handledMeanwhile;

	private int second;

	private int callsInSecond;

	private Downtime(Trouble trouble, Service service) {
		super(trouble.records, 0);
		this.trouble = trouble;
		this.service = service;
	}

	@Override
	synchronized void handle(int id) {
		started();
		boolean down = seconds() < SECONDS;
		RuntimeException refusal = switch (this.trouble) {
			case TOTAL, PARTIAL -> (down && (this.trouble == Trouble.TOTAL || id % 10 >= 3))
					? new UncheckedIOException(new ConnectException("Connection refused")) : null;
			case GATEWAY -> down ? new HttpServerErrorException(HttpStatus.SERVICE_UNAVAILABLE) : null;
			case THROTTLED -> throttle();
		};
		if (refusal != null) {
			this.refused++;
			throw refusal;
		}
		this.handledMeanwhile += down ? 1 : 0;
		done(id);
	}

	private RuntimeException throttle() {
		int second = (int) seconds();
		this.callsInSecond = (second == this.second) ? this.callsInSecond + 1 : 1;
		this.second = second;
		HttpHeaders headers = new HttpHeaders();
		headers.set(HttpHeaders.RETRY_AFTER, "1");
		return (this.callsInSecond <= CALLS_A_SECOND) ? null : HttpClientErrorException
			.create(HttpStatus.TOO_MANY_REQUESTS, "Too Many Requests", headers, new byte[0], null);
	}

	static void run(Brokers brokers) throws Exception {
		List<Downtime> runs = new ArrayList<>();
		for (Trouble trouble : Trouble.values()) {
			String topic = brokers.backlog(trouble.records, 1024);
			CONTENDERS
				.forEach((contender) -> runs.add(new Downtime(trouble, Service.of(contender, topic, 3, 1000, 2))));
		}
		brokers.create(runs.stream().flatMap((run) -> run.service.errorTopics().stream()).toList(), Brokers.PARTITIONS);
		measure(brokers, runs);
		for (Trouble trouble : Trouble.values()) {
			Table.compare(trouble.title, CONTENDERS, 1, false,
					(contender) -> runs.stream()
						.filter((run) -> run.trouble == trouble && run.service.contender() == contender)
						.findFirst()
						.orElseThrow().figures);
		}
	}

	private static void measure(Brokers brokers, List<Downtime> runs) throws Exception {
		List<ConfigurableApplicationContext> contexts = new ArrayList<>();
		try {
			for (Downtime run : runs) {
				contexts.add(run.service.start(brokers.servers, run, Listeners.Style.TEXT,
						"spring.kafka.listener.auto-startup=false"));
			}
			contexts.forEach((context) -> context.getBean(KafkaListenerEndpointRegistry.class)
				.getListenerContainers()
				.forEach(MessageListenerContainer::start));
			List<Downtime> open = new ArrayList<>(runs);
			await().atMost(Duration.ofMinutes(3)).pollInterval(Duration.ofMillis(100)).until(() -> {
				for (Downtime run : List.copyOf(open)) {
					if (run.hasEnded(brokers)) {
						open.remove(run);
					}
				}
				return open.isEmpty();
			});
		}
		finally {
			contexts.parallelStream().forEach(ConfigurableApplicationContext::close);
		}
	}

	/**
	 * Return whether every record is handled or in the DLQ, and if so note the figures.
	 */
	private boolean hasEnded(Brokers brokers) throws Exception {
		boolean throttled = this.trouble == Trouble.THROTTLED;
		if (!throttled && seconds() < SECONDS) {
			return false;
		}
		double seconds = seconds();
		long deadLetters = brokers.size(List.of(this.service.dlq()), Brokers.PARTITIONS);
		synchronized (this) {
			if (deadLetters < healthyLeft()) {
				return false;
			}
			this.figures.put("dead letters", (double) deadLetters);
			this.figures.put("refused calls", (double) this.refused);
			if (throttled) {
				this.figures.put("s until no record waits", seconds);
			}
			else {
				this.figures.put("s from recovery until no record waits", seconds - SECONDS);
			}
			if (this.trouble == Trouble.PARTIAL) {
				this.figures.put("records handled while it was down", (double) this.handledMeanwhile);
			}
			return true;
		}
	}

	private enum Trouble {

		TOTAL(1000, "1,000 records, connections refused for 20 s"),

		PARTIAL(1000, "The same, and 30% of the records do not need it"),

		GATEWAY(1000, "1,000 records, 503 for 20 s"),

		THROTTLED(200, "200 records, 429 above 10 calls a second");

		private final int records;

		private final String title;

		Trouble(int records, String title) {
			this.records = records;
			this.title = title;
		}

	}

}
