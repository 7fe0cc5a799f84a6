package com.example.orders;

import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;

import io.github.asyncapikafka.cluster.ExternalTopicProvisioner;
import io.github.asyncapikafka.testing.NeedsBroker;
import io.github.asyncapikafka.testing.TestBroker;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/**
 * The endpoints over real HTTP. The broker is private, since the topics' names are fixed.
 */
@NeedsBroker
class ActuatorTests {

	private static final String BILLING = "/actuator/deadletters/billOrder";

	private static final String STOCK = "/actuator/deadletters/reserveStock";

	private static final String DISCARD = "{\"action\":\"discard\"}";

	private static TestBroker broker;

	private static ConfigurableApplicationContext application;

	private static Http http;

	private final Shop shop = new Shop(broker);

	@BeforeAll
	static void startService() {
		broker = TestBroker.builder().start();
		application = start("management.endpoint.deadletters.access=unrestricted",
				"spring.jackson.default-property-inclusion=non_empty");
		http = Http.to(application);
	}

	@AfterAll
	static void stopService() {
		application.close();
		broker.close();
	}

	@BeforeEach
	void clearDeadLetters() {
		Stream.of(BILLING, STOCK).forEach((path) -> assertThat(http.post(path, DISCARD).status()).isEqualTo(200));
	}

	@Test
	void deadLetterIsListedMeasuredAndReplayed() {
		double retried = meter("retried");
		double deadLettered = meter("dead.lettered");
		this.shop.order("francs", "lamp", "CHF", "visa");
		Http.Answer list = awaitPending(BILLING, 1);
		assertThat(list.at("/records/0/key")).isEqualTo("francs");
		assertThat(list.at("/records/0/value")).contains("\"currency\":\"CHF\"");
		assertThat(list.at("/records/0/failure/originalTopic")).isEqualTo("shop.orders");
		assertThat(list.at("/records/0/failure/attempts")).isEqualTo("3");
		assertThat(list.at("/records/0/failure/message")).contains("No exchange rate for CHF");
		assertThat(http.get("/actuator/deadletters").body().at("/operations/billOrder").propertyNames())
			.contains("pending", "oldestAgeSeconds");
		assertThat(http.get("/actuator/health/asyncapi"))
			.extracting((health) -> health.at("/status"),
					(health) -> health.at("/details/deadLetters/billOrder/pending"))
			.containsExactly("UP", "1");
		assertThat(meter("retried")).isEqualTo(retried + 2);
		assertThat(meter("dead.lettered")).isEqualTo(deadLettered + 1);
		assertThat(meter("retry.lateness")).isGreaterThanOrEqualTo(2);
		assertThat(meter("dead.letters.oldest.age")).isPositive();

		http.call("PUT", "/rates/CHF?euros=1.05", "");
		assertThat(http.post(BILLING, "{\"action\":\"replay\",\"dryRun\":true}").at("/records")).isEqualTo("1");
		assertThat(meter("dead.letters.pending")).isOne();
		assertThat(this.shop.invoicedOrders()).doesNotContain("francs");

		assertThat(http.post(BILLING, "{\"action\":\"replay\",\"limit\":5,\"dryRun\":false}").at("/state"))
			.isEqualTo("done");
		assertThat(this.shop.invoicedOrders()).containsOnlyOnce("francs");
		assertThat(meter("replayed")).isOne();
		assertThat(meter("dead.letters.pending")).isZero();
		assertThat(http.get(BILLING).at("/lastAction/records")).isEqualTo("1");
		assertThat(http.get(BILLING).body().get("records")).isEmpty();
	}

	@Test
	void unreadableRecordsAreShownAsBase64AndPaged() {
		broker.send("shop.orders", null, new byte[] { (byte) 0xff, 0 },
				new RecordHeader("source", "till".getBytes(StandardCharsets.UTF_8)));
		broker.send("shop.orders", null, "not json".getBytes(StandardCharsets.UTF_8));
		// Nothing but the background count can move this meter
		await().atMost(Duration.ofSeconds(60)).until(() -> meter("dead.letters.pending") == 2);
		awaitPending(STOCK, 2);
		Http.Answer first = http.get(BILLING + "?limit=1");
		Http.Answer second = http.get(BILLING + "?limit=1&after=" + first.at("/next"));
		assertThat(
				Stream.of(first, second)
					.map((page) -> page.at("/records/0/valueEncoding") + " " + page.at("/records/0/value") + " "
							+ page.at("/records/0/headers/0/value")))
			.containsExactly("base64 /wA= till", "text not json ");
		assertThat(second.body().has("next")).isFalse();
	}

	@Test
	void platformsDlqShowsOnlyThisServicesRecords() {
		broker.send("platform.dead-letters", null, new byte[1]);
		this.shop.order("piano", "piano", "EUR", "visa");
		assertThat(awaitPending(STOCK, 1).body().get("records")).singleElement()
			.satisfies((letter) -> assertThat(letter.at("/failure/attempts").asInt()).isOne());
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
			GET    | nothing/here        |                                       | 404 | 'nothing/here'
			GET    | sendInvoice         |                                       | 404 | [billOrder, reserveStock]
			GET    | billOrder?limit=0   |                                       | 400 | at least 1
			GET    | billOrder?limit=ten |                                       | 400 | a whole number
			GET    | billOrder?after=x   |                                       | 400 | an earlier page
			POST   | nothing             | {"action":"replay"}                   | 404 | 'nothing'
			POST   | billOrder           | {}                                    | 400 | replay or discard
			POST   | billOrder           | {"action":"purge"}                    | 400 | replay or discard
			POST   | billOrder           | {"action":"discard","limit":-1}       | 400 | at least 1
			POST   | billOrder           | {"action":"discard","dryRun":"maybe"} | 400 | true or false
			POST   | billOrder           | {"action":"discard","dryrun":true}    | 400 | Unknown arguments [dryrun]
			POST   | billOrder           | {"action":"discard","key":null}       | 400 | [key] are null
			POST   | billOrder           | {"action":"discard","dryRun":null}    | 400 | [dryRun] are null
			POST   | billOrder           | {"action":"discard","limit":null}     | 400 | [limit] are null
			POST   | billOrder           | {"action":"discard","reason":"\\ud83d"} | 400 | half of a character
			POST   | billOrder           | {"action":"discard","key":"\\ud83d"}  | 400 | half of a character
			POST   | billOrder           | {"action":"discard","contains":""}    | 400 | from 1 to
			POST   | billOrder           | {"action":"discard","snapshot":"x"}   | 400 | token of a dry run
			POST   | billOrder           | {"action":"replay","principal":"x"}   | 400 | Unknown arguments [principal]
			POST   | billOrder           | {"action":"replay","rate":0}          | 400 | at least 0.1
			POST   | billOrder           | {"action":"restore","state":"pending"} | 400 | takes discarded letters
			GET    | billOrder?kye=x     |                                       | 400 | Unknown arguments [kye]
			GET    | billOrder?from=noon |                                       | 400 | an instant
			GET    | billOrder?state=new |                                       | 400 | pending, replayed or discarded
			GET    | billOrder?offsets=7 |                                       | 400 | like 0:17
			GET    | billOrder/history?key=x |                                   | 400 | left out
			GET    | billOrder?dryRun=true |                                     | 400 | left out
			GET    | billOrder/export?dryRun=maybe |                             | 400 | true or false
			GET    | billOrder/letters/0/9999 |                                  | 404 | no dead letter at 0:9999
			DELETE | billOrder           |                                       | 409 | none to stop
			""")
	void badRequestGetsAReason(String method, String path, String body, int status, String reason) {
		Http.Answer answer = http.call(method, "/actuator/deadletters/" + path, (body != null) ? body : "");
		assertThat(answer.status()).isEqualTo(status);
		assertThat(answer.at("/reason")).contains(reason);
	}

	@Test
	void deadLettersHaveNoAccessByDefault() {
		try (ConfigurableApplicationContext other = start("spring.kafka.listener.auto-startup=false",
				"management.endpoints.web.exposure.include=*")) {
			assertThat(Http.to(other).get(BILLING).status()).isEqualTo(404);
			assertThat(Http.to(other).post(BILLING, DISCARD).status()).isEqualTo(404);
		}
	}

	@Test
	void readOnlyAccessAllowsListingAlone() {
		try (ConfigurableApplicationContext other = start("spring.kafka.listener.auto-startup=false",
				"management.endpoint.deadletters.access=read-only")) {
			assertThat(Http.to(other).get(BILLING).status()).isEqualTo(200);
			assertThat(Http.to(other).post(BILLING, DISCARD).status()).isEqualTo(405);
		}
	}

	@Test
	void healthNamesADeletedDlqAndRecovers() {
		broker.deleteTopic("platform.dead-letters");
		assertThat(awaitHealth(503).body().at("/details/problems").toString()).contains("platform.dead-letters");
		assertThat(http.get(STOCK).status()).isEqualTo(503);
		assertThat(http.get("/actuator/deadletters").at("/operations/reserveStock/problem"))
			.contains("must be provisioned");
		assertThat(http.get("/actuator/health/liveness").at("/status")).isEqualTo("UP");
		broker.createTopic("platform.dead-letters", 1, Map.of("max.message.bytes", "2000000"));
		assertThat(awaitHealth(200).at("/status")).isEqualTo("UP");
	}

	@Test
	void asyncApiShowsThePlanAndItsDrift() throws Exception {
		broker.admin().createPartitions(Map.of("billing.invoices", NewPartitions.increaseTo(4))).all().get();
		JsonNode body = await().atMost(Duration.ofSeconds(60))
			.until(() -> http.get("/actuator/asyncapi").body(),
					(plan) -> plan.get("drift").toString().contains("billing.invoices"));
		assertThat(body.get("operations").findValuesAsString("id")).contains("billOrder", "reserveStock",
				"sendInvoice");
		assertThat(body.at("/live/topics/billing.invoices/partitions").asInt()).isEqualTo(4);
	}

	private static Http.Answer awaitPending(String path, int count) {
		return await().atMost(Duration.ofSeconds(60))
			.until(() -> http.get(path), (list) -> list.body().get("pending").asInt() == count);
	}

	private static Http.Answer awaitHealth(int status) {
		return await().atMost(Duration.ofSeconds(60))
			.until(() -> http.get("/actuator/health/asyncapi"), (health) -> health.status() == status);
	}

	private static double meter(String name) {
		return Double.parseDouble(http.get("/actuator/metrics/asyncapi.kafka." + name + "?tag=operation:billOrder")
			.at("/measurements/0/value"));
	}

	private static ConfigurableApplicationContext start(String... properties) {
		return new SpringApplicationBuilder(OrdersApplication.class, ExternalTopicProvisioner.class)
			.registerShutdownHook(false)
			.run(Stream
				.of(properties, broker.springProperties(),
						new String[] { "server.port=0", "asyncapi.kafka.operations.billOrder.retry-delays=10ms,10ms" })
				.flatMap(Stream::of)
				.map((property) -> "--" + property)
				.toArray(String[]::new));
	}

}
