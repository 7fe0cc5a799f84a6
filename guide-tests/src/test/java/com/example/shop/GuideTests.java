package com.example.shop;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;

import com.sun.net.httpserver.HttpServer;
import io.github.asyncapikafka.deadletter.DeadLetters;
import io.github.asyncapikafka.deadletter.Selection;
import io.github.asyncapikafka.guide.Block;
import io.github.asyncapikafka.testing.NeedsBroker;
import io.micrometer.core.instrument.MeterRegistry;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.MethodOrderer.MethodName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.http.HttpStatusCode;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.test.EmbeddedKafkaBroker;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.web.client.HttpClientErrorException;
import org.springframework.web.client.HttpServerErrorException;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assumptions.assumeThat;
import static org.mockito.BDDMockito.willThrow;

/**
 * Checks what the guide says of each of its listeners. It inherits the guide's own tests,
 * and with them the application and its broker.
 * <p>
 * The tests run in the order of their names. Those that stub the carrier come first,
 * since Mockito cannot stub a mock while a listener is calling it. The one that stops the
 * listeners comes last.
 */
@NeedsBroker
@DirtiesContext
@TestMethodOrder(MethodName.class)
class GuideTests extends ShopTests {

	@Autowired
	private EmbeddedKafkaBroker broker;

	@Autowired
	private JdbcTemplate jdbc;

	@Autowired
	private MeterRegistry meters;

	@Autowired
	private KafkaListenerEndpointRegistry listeners;

	@Test
	void carriersAnswerDecidesTheVerdict() {
		List<Integer> statuses = List.of(400, 401, 409, 500, 503);
		for (int status : statuses) {
			Order order = new Order("status-" + status, "status-" + status, 100, "EUR");
			HttpStatusCode code = HttpStatusCode.valueOf(status);
			willThrow(code.is4xxClientError() ? HttpClientErrorException.create(code, "", null, null, null)
					: HttpServerErrorException.create(code, "", null, null, null))
				.given(this.carrier)
				.book(order);
		}
		statuses.forEach((status) -> send("status-" + status, "status-" + status, 100));
		await().untilAsserted(() -> {
			assertThat(letters("shipOrder", "status-400")).hasSize(1);
			assertThat(gauge("unavailable.records", "shipOrder")).isEqualTo(2);
		});
		assertThat(awaitValues("shipping.__.shop.orders.retry-5s", "status-", 2)).satisfiesExactlyInAnyOrder(
				(value) -> assertThat(value).contains("status-409"),
				(value) -> assertThat(value).contains("status-500"));
	}

	@Test
	void payloadThatBreaksItsSchemaIsNotBilled() {
		send("negative", "negative", -500);
		await().untilAsserted(() -> assertThat(letters("billOrder", "negative")).singleElement()
			.satisfies((letter) -> assertThat(letter.failure().message()).contains("/cents breaks minimum: 0")));
	}

	@Test
	void paymentWaitsBehindAnEarlierOneOfItsCustomer() {
		this.jdbc.update("insert into wallets values ('poor', 1000), ('rich', 1000)");
		send("too-much", "poor", 1500);
		send("affordable", "poor", 100);
		send("other", "rich", 100);
		await().until(() -> gauge("blocked.keys", "payOrder") == 1 && cents("rich") == 900);
		assertThat(gauge("blocked.records", "payOrder")).isEqualTo(1);
		assertThat(cents("poor")).isEqualTo(1000);
	}

	@Test
	void salesLoseOnlyTheBadOrderOfABatch() {
		IntStream.range(0, 20).forEach((index) -> send("sale-" + index, "sales", (index != 13) ? 100 : -100));
		await().untilAsserted(() -> {
			assertThat(this.jdbc.queryForList("select id from sales where id like 'sale-%'")).hasSize(19);
			assertThat(letters("storeSales", "sales")).singleElement()
				.satisfies((letter) -> assertThat(letter.value()).asString().contains("sale-13"));
		});
	}

	@Test
	void wholeGuideRunsInTransactionsUpToTheIncident() throws Exception {
		this.kafka.send("shop.orders", "kronor", new Order("kronor", "kronor", 100, "SEK"));
		await().until(() -> !letters("billOrder", "kronor").isEmpty());
		this.listeners.stop();
		send("last-1", "last", 100);
		send("last-2", "last", -100);
		send("last-3", "last", 100);
		Queue<String> parcels = new ConcurrentLinkedQueue<>();
		HttpServer carrier = carrier(parcels);
		try (ConfigurableApplicationContext shop = launch(carrier)) {
			assertThat(shop.getBean(KafkaTemplate.class).isTransactional()).isTrue();
			assertThat(awaitValues("billing.invoices", "last-", 3)).containsExactly(
					"{\"order\":\"last-1\",\"cents\":100}", "{\"order\":\"last-2\",\"cents\":-100}",
					"{\"order\":\"last-3\",\"cents\":100}");
			// Had the database not rolled back, "last-1" would fail as a duplicate
			assertThat(awaitValues("sales.__.shop.orders.dlq", "last-", 1)).singleElement()
				.asString()
				.contains("last-2");
			await().until(() -> parcels.stream().anyMatch((parcel) -> parcel.contains("last-3")));
			assertThat(runIncidentScript(shop)).contains("No exchange rate for SEK",
					"\"reason\":\"The SEK rate is back\"");
			await().until(() -> shop.getBean(DeadLetters.class)
				.list("billOrder", Selection.ALL.message("SEK"), 1, null)
				.records()
				.isEmpty());
		}
		finally {
			carrier.stop(0);
		}
	}

	private static HttpServer carrier(Queue<String> parcels) throws IOException {
		HttpServer carrier = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
		carrier.createContext("/parcels", (exchange) -> {
			parcels.add(new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8));
			exchange.sendResponseHeaders(204, -1);
			exchange.close();
		});
		carrier.start();
		return carrier;
	}

	private ConfigurableApplicationContext launch(HttpServer carrier) {
		LocalShopApplication.main(new String[] { "--spring.profiles.include=transactions", "--HOSTNAME=test",
				"--spring.kafka.bootstrap-servers=" + this.broker.getBrokersAsString(),
				"--carrier.url=http://127.0.0.1:" + carrier.getAddress().getPort() });
		return ShopApplication.started;
	}

	/**
	 * Run the commands that open the page about an incident, and return what they print.
	 */
	private static String runIncidentScript(ConfigurableApplicationContext shop) throws Exception {
		assumeThat(new ProcessBuilder("sh", "-c", "command -v curl && command -v jq").start().waitFor())
			.as("curl and jq are on the PATH")
			.isZero();
		String script = Block.in(Path.of("../docs/guide/incident.md"))
			.get(0)
			.code()
			.replace("localhost:8080", "127.0.0.1:" + shop.getEnvironment().getProperty("local.server.port"));
		ProcessBuilder shell = new ProcessBuilder("sh", "-ec", script).redirectErrorStream(true);
		shell.environment().put("no_proxy", "127.0.0.1");
		return new String(shell.start().getInputStream().readAllBytes(), StandardCharsets.UTF_8);
	}

	private void send(String id, String customer, long cents) {
		this.kafka.send("shop.orders", customer, new Order(id, customer, cents, "EUR")).join();
	}

	private long cents(String customer) {
		return this.jdbc.queryForObject("select cents from wallets where customer = ?", Long.class, customer);
	}

	private double gauge(String name, String operation) {
		return this.meters.get("asyncapi.kafka." + name).tag("operation", operation).gauge().value();
	}

	/**
	 * Read a topic's committed values that contain a text, until there are enough.
	 */
	private List<String> awaitValues(String topic, String text, int count) {
		Map<String, Object> settings = Map.of("bootstrap.servers", this.broker.getBrokersAsString(),
				"auto.offset.reset", "earliest", "isolation.level", "read_committed", "fetch.max.wait.ms", 20);
		try (Consumer<String, String> reader = new KafkaConsumer<>(settings, new StringDeserializer(),
				new StringDeserializer())) {
			reader.assign(reader.partitionsFor(topic)
				.stream()
				.map((partition) -> new TopicPartition(topic, partition.partition()))
				.toList());
			List<String> values = new ArrayList<>();
			await().pollInSameThread().until(() -> {
				reader.poll(Duration.ofMillis(20)).forEach((record) -> values.add(record.value()));
				values.removeIf((value) -> !value.contains(text));
				return values.size() >= count;
			});
			return values;
		}
	}

	private static ConditionFactory await() {
		return Awaitility.await().pollInterval(Duration.ofMillis(20)).atMost(Duration.ofSeconds(60));
	}

}
