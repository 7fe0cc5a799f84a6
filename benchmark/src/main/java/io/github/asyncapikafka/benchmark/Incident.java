package io.github.asyncapikafka.benchmark;

import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import io.github.asyncapikafka.actuate.AsyncApiHealthIndicator;
import io.github.asyncapikafka.deadletter.ActionRequest;
import io.github.asyncapikafka.deadletter.CauseReport;
import io.github.asyncapikafka.deadletter.DeadLetterAction;
import io.github.asyncapikafka.deadletter.DeadLetterPage;
import io.github.asyncapikafka.deadletter.DeadLetters;
import io.github.asyncapikafka.deadletter.Selection;
import io.github.asyncapikafka.internal.wire.HeaderValues;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;

import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.kafka.listener.ListenerExecutionFailedException;
import org.springframework.kafka.retrytopic.RetryTopicHeaders;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.util.function.ThrowingConsumer;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Times an operator's steps in a 256 MB heap, on a DLQ with three interleaved causes.
 * Each letter has a value of 200 bytes, and the starter's headers with a trace.
 */
public final class Incident {

	private static final List<String> CAUSES = List.of("shop.NoRateException", "shop.DeclinedException",
			"shop.OutOfStockException");

	private static final int BYTES = 200;

	private static final int ACTIONS = 1000;

	private static final int REPEATS = 9;

	private final Map<String, Double> figures = new HashMap<>();

	private final String servers;

	private final Service service;

	private final String operation;

	private final int letters;

	private final AtomicIntegerArray calls;

	private Incident(String servers, Service service, int letters) {
		this.servers = servers;
		this.service = service;
		this.operation = service.topics().get(0);
		this.letters = letters;
		this.calls = new AtomicIntegerArray(letters);
	}

	static void run(Brokers brokers) throws Exception {
		String topic = brokers.backlog(0, BYTES);
		for (int letters : List.of(100_000, 1_000_000)) {
			Table.compare("%,d pending letters".formatted(letters), List.of(Contender.STARTER), Benchmark.ROUNDS, false,
					(contender) -> {
						Service service = Service.of(contender, topic, 0, 10, 2);
						brokers.create(service.errorTopics(), Brokers.PARTITIONS);
						bury(brokers, service, letters);
						try (Jvm jvm = new Jvm(List.of("-Xmx256m", "-XX:+ExitOnOutOfMemoryError"), Incident.class,
								brokers.servers, service.run(), topic, "" + letters)) {
							return jvm.figures();
						}
						finally {
							brokers.admin.deleteTopics(service.errorTopics()).all().get();
						}
					});
		}
	}

	static void bury(Brokers brokers, Service service, int letters) {
		String topic = service.topics().get(0);
		String frames = "\tat shop.Billing.bill(Billing.java:31)\n".repeat(5);
		try (Producer<byte[], byte[]> producer = brokers.producer()) {
			for (int id = 0; id < letters; id++) {
				String cause = CAUSES.get(cause(id));
				String message = "Order " + id + " cannot be billed";
				ProducerRecord<byte[], byte[]> letter = Payloads.record(service.dlq(), id, BYTES);
				Stream
					.of(HeaderValues.of(KafkaHeaders.ORIGINAL_TOPIC, topic),
							HeaderValues.of(KafkaHeaders.ORIGINAL_PARTITION, 0),
							HeaderValues.of(KafkaHeaders.ORIGINAL_OFFSET, (long) id),
							HeaderValues.of(KafkaHeaders.ORIGINAL_TIMESTAMP, 1L),
							HeaderValues.of(KafkaHeaders.ORIGINAL_TIMESTAMP_TYPE, "CreateTime"),
							HeaderValues.of(KafkaHeaders.ORIGINAL_CONSUMER_GROUP, service.group(topic)),
							HeaderValues.ofTime(RetryTopicHeaders.DEFAULT_HEADER_ORIGINAL_TIMESTAMP, 1),
							HeaderValues.of(KafkaHeaders.EXCEPTION_FQCN,
									ListenerExecutionFailedException.class.getName()),
							HeaderValues.of(KafkaHeaders.EXCEPTION_CAUSE_FQCN, cause),
							HeaderValues.of(KafkaHeaders.EXCEPTION_MESSAGE, message),
							HeaderValues.of(KafkaHeaders.EXCEPTION_STACKTRACE, cause + ": " + message + "\n" + frames),
							HeaderValues.of(RetryTopicHeaders.DEFAULT_HEADER_ATTEMPTS, 2),
							HeaderValues.ofTime(RetryTopicHeaders.DEFAULT_HEADER_BACKOFF_TIMESTAMP, 1))
					.forEach(letter.headers()::add);
				producer.send(letter);
			}
		}
	}

	/** Interleaves the causes within each partition. */
	private static int cause(int id) {
		return id / Brokers.PARTITIONS % CAUSES.size();
	}

	public static void main(String[] args) throws Exception {
		Incident incident = new Incident(args[0], new Service(Contender.STARTER, args[1], List.of(args[2]), 0, 10, 2),
				Integer.parseInt(args[3]));
		incident.withApplication(incident::look);
		incident.withApplication((context) -> incident.listAfterRestart(context, "before any action"));
		incident.withApplication(incident::act);
		incident.withApplication((context) -> incident.listAfterRestart(context, "after 1,000 actions"));
		Jvm.report(incident.figures);
		System.exit(0);
	}

	private void look(ApplicationContext context) throws Exception {
		DeadLetters deadLetters = context.getBean(DeadLetters.class);
		CompletableFuture<Double> first = CompletableFuture.supplyAsync(() -> millis(() -> causes(deadLetters)));
		double slowest = 0;
		while (!first.isDone()) {
			slowest = Math.max(slowest, millis(() -> {
				context.getBean(AsyncApiHealthIndicator.class).health();
				context.getBean(MeterRegistry.class).getMeters().forEach(Meter::measure);
			}));
			Thread.sleep(100);
		}
		this.figures.put("ms for the slowest health call and scrape during the scan", slowest);
		this.figures.put("ms for causes, the first time in a new JVM", first.get());
		this.figures.put("ms for causes, after", median(() -> causes(deadLetters)));
		this.figures.put("ms for a search by key, after", median(() -> search(deadLetters)));
		this.figures.put("ms for a search in every message", millis(
				() -> assertThat(deadLetters.causes(this.operation, Selection.ALL.message("Order 7 cannot")).causes())
					.singleElement()
					.extracting(CauseReport.Cause::count)
					.isEqualTo(1L)));
		this.figures.put("records a second in an export of all", 1000.0 * this.letters / millis(
				() -> assertThat(deadLetters.export(this.operation, Selection.ALL).count()).isEqualTo(this.letters)));
		for (int percent : List.of(0, 50, 99)) {
			String after = "0-%d_1-%1$d_2-%1$d".formatted((long) this.letters * percent / 100 / Brokers.PARTITIONS);
			this.figures.put("ms for a page of 100 at %2d%% of the list".formatted(percent),
					median(() -> assertThat(deadLetters.list(this.operation, 100, after).records()).hasSize(100)));
		}
	}

	private void listAfterRestart(ApplicationContext context, String when) {
		this.figures.put("ms for a search by key after a restart, " + when,
				millis(() -> search(context.getBean(DeadLetters.class))));
	}

	private void act(ApplicationContext context) {
		DeadLetters deadLetters = context.getBean(DeadLetters.class);
		causes(deadLetters);
		int single = this.letters / 2 / 9 * 9 + Brokers.PARTITIONS;
		this.figures.put("ms to replay one record, creating the journal",
				millis(() -> assertThat(act(deadLetters, DeadLetterAction.Kind.REPLAY, Selection.ALL.key("" + single)))
					.isOne()));
		long selected = IntStream.range(0, this.letters).filter((id) -> cause(id) == 0).count();
		this.figures.put("records a second in the replay of one cause", 1000 * selected / millis(
				() -> assertThat(act(deadLetters, DeadLetterAction.Kind.REPLAY, Selection.ALL.exception(CAUSES.get(0))))
					.isEqualTo(selected)));
		assertThat(IntStream.range(0, this.letters)
			.filter((id) -> this.calls.get(id) != ((cause(id) == 0 || id == single) ? 1 : 0))
			.count()).as("letters that were lost, repeated or not selected").isZero();
		for (int i = 0; i < ACTIONS; i++) {
			assertThat(act(deadLetters, DeadLetterAction.Kind.DISCARD,
					Selection.ALL.offsets("0:" + (CAUSES.size() * 10 * i + 2))))
				.isOne();
		}
	}

	private long act(DeadLetters deadLetters, DeadLetterAction.Kind kind, Selection selection) {
		return deadLetters.start(this.operation, ActionRequest.of(kind, selection))
			.await(Duration.ofMinutes(2))
			.records();
	}

	private void causes(DeadLetters deadLetters) {
		CauseReport report;
		do {
			report = deadLetters.causes(this.operation, Selection.ALL);
		}
		while (!report.backlog().exact());
		assertThat(report.causes().stream().mapToLong(CauseReport.Cause::count).sum()).isEqualTo(this.letters);
	}

	private void search(DeadLetters deadLetters) {
		DeadLetterPage page;
		do {
			page = deadLetters.list(this.operation, Selection.ALL.key("" + (this.letters / 9 * 9 - 1)), 100, null);
		}
		while (!page.backlog().exact());
		assertThat(page.records()).hasSize(1);
	}

	private void withApplication(ThrowingConsumer<ApplicationContext> steps) throws IOException {
		Workload counting = new Workload(0, 0) {

			@Override
			void handle(int id) {
				Incident.this.calls.incrementAndGet(id);
			}

		};
		try (ConfigurableApplicationContext context = this.service.start(this.servers, counting,
				Listeners.Style.TEXT)) {
			steps.accept(context);
		}
	}

	private static double median(Runnable step) {
		return Table.percentile(Stream.generate(() -> millis(step)).limit(REPEATS).toList(), 50);
	}

	private static double millis(Runnable step) {
		long start = System.nanoTime();
		step.run();
		return (System.nanoTime() - start) / 1e6;
	}

}
