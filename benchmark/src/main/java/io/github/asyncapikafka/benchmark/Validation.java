package io.github.asyncapikafka.benchmark;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

import io.github.asyncapikafka.testing.TestBroker;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;

import org.springframework.context.ConfigurableApplicationContext;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * Measures what {@code validate-payload} costs, on orders of 1 KB with 54 values that
 * each have a rule. CPU time is the whole process's, so the runs take turns.
 */
final class Validation extends Workload {

	private static final int COUNT = 150_000;

	private static final int UNMEASURED = COUNT / 10;

	private static final String ORDER = """
			{"id":%d,"placedAt":"2027-01-02T03:04:05Z","currency":"EUR","customer":"Ada Lovelace",\
			"total":239.88,"paid":false,"lines":[%s]}""";

	private static final String LINE = """
			{"sku":"SKU-000123","name":"A cast iron teapot","quantity":1,"price":19.99}""";

	private static final String COMPONENTS = """
			components:
			  messages:
			    order:
			      payload:
			        type: object
			        required: [id, placedAt, currency, total, lines]
			        additionalProperties: false
			        properties:
			          id: { type: integer, minimum: 0 }
			          placedAt: { type: string, format: date-time }
			          currency: { enum: [EUR, GBP, USD] }
			          customer: { type: string, maxLength: 100 }
			          total: { type: number, minimum: 0 }
			          paid: { type: boolean }
			          lines: { type: array, minItems: 1, items: { $ref: '#/components/schemas/line' } }
			  schemas:
			    line:
			      type: object
			      required: [sku, quantity, price]
			      properties:
			        sku: { type: string, pattern: '^SKU-[0-9]{6}$' }
			        name: { type: string }
			        quantity: { type: integer, minimum: 1 }
			        price: { type: number, minimum: 0 }
			""";

	private final CompletableFuture<Map<String, Double>> figures = new CompletableFuture<>();

	private final String name;

	private int calls;

	private long startNanos;

	private Duration startCpu = Duration.ZERO;

	private Validation(String name) {
		super(COUNT, 0);
		this.name = name;
	}

	@Override
	void handle(int id) {
		if (++this.calls == UNMEASURED) {
			this.startNanos = System.nanoTime();
			this.startCpu = cpu();
		}
		else if (this.calls == COUNT) {
			double measured = COUNT - UNMEASURED;
			this.figures
				.complete(Map.of("records/s, " + this.name, 1e9 * measured / (System.nanoTime() - this.startNanos),
						"CPU microseconds for each record, " + this.name,
						cpu().minus(this.startCpu).toNanos() / 1e3 / measured));
		}
	}

	private static Duration cpu() {
		return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
	}

	static void run(Brokers brokers) throws Exception {
		String topic = TestBroker.uniqueName("orders");
		brokers.create(List.of(topic), Brokers.PARTITIONS);
		String lines = (LINE + ",").repeat(11) + LINE;
		try (Producer<byte[], byte[]> producer = brokers.producer()) {
			for (int id = 0; id < COUNT; id++) {
				producer.send(new ProducerRecord<>(topic, id % Brokers.PARTITIONS, null,
						ORDER.formatted(id, lines).getBytes(UTF_8)));
			}
		}
		Table.compare("validate-payload", List.of(Contender.STARTER), Benchmark.ROUNDS, true, (contender) -> {
			Map<String, Double> figures = new HashMap<>(new Validation("off").measure(brokers, topic, false));
			figures.putAll(new Validation("on").measure(brokers, topic, true));
			return figures;
		});
	}

	private Map<String, Double> measure(Brokers brokers, String topic, boolean validate) throws Exception {
		Service service = Service.of(Contender.STARTER, topic, 0, 10, 2);
		brokers.create(service.errorTopics(), Brokers.PARTITIONS);
		Path document = service.document();
		Files.writeString(document,
				Files.readString(document)
					.replace("{ address: ", "{ messages: { order: { $ref: '#/components/messages/order' } }, address: ")
						+ COMPONENTS);
		System.gc();
		ConfigurableApplicationContext context = service.start(brokers.servers, this, Listeners.Style.TEXT,
				"asyncapi.kafka.locations=" + document.toUri(), "asyncapi.kafka.defaults.validate-payload=" + validate);
		try (context) {
			return this.figures.get(2, TimeUnit.MINUTES);
		}
	}

}
