package com.example.orders;

import java.io.ByteArrayInputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;

import io.github.asyncapikafka.cluster.ExternalTopicProvisioner;
import io.github.asyncapikafka.testing.NeedsBroker;
import io.github.asyncapikafka.testing.TestBroker;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

import org.springframework.boot.actuate.audit.AuditEventRepository;
import org.springframework.boot.actuate.audit.InMemoryAuditEventRepository;
import org.springframework.boot.actuate.endpoint.SanitizingFunction;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.http.HttpMethod;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configuration.EnableWebSecurity;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.security.provisioning.InMemoryUserDetailsManager;
import org.springframework.security.web.SecurityFilterChain;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static org.awaitility.Awaitility.await;

/**
 * An incident over HTTP behind Spring Security: who acted, and what they may see.
 */
@ExtendWith(OutputCaptureExtension.class)
@NeedsBroker
class SecuredDeadLettersTests {

	private static final String BILLING = "/actuator/deadletters/billOrder";

	private static TestBroker broker;

	private static ConfigurableApplicationContext application;

	private static Http ada;

	@BeforeAll
	static void startService() {
		broker = TestBroker.builder().start();
		application = new SpringApplicationBuilder(OrdersApplication.class, ExternalTopicProvisioner.class,
				Security.class)
			.registerShutdownHook(false)
			.properties(broker.springProperties())
			.properties("server.port=0", "server.http2.enabled=true", "asyncapi.kafka.dead-letters.editing=true",
					"asyncapi.kafka.dead-letters.editing-roles=EDITOR",
					"management.endpoint.deadletters.access=unrestricted",
					"asyncapi.kafka.operations.billOrder.retry-delays=10ms,10ms")
			.run();
		ada = Http.to(application).as("ada", "lovelace");
	}

	@AfterAll
	static void stopService() {
		application.close();
		broker.close();
	}

	@BeforeEach
	void clearDeadLetters() {
		assertThat(ada.post(BILLING, "{\"action\":\"discard\"}").status()).isEqualTo(200);
	}

	@Test
	void actionNamesItsPrincipalInTheJournalTheLogAndAnAuditEvent(CapturedOutput output) {
		Shop shop = new Shop(broker);
		Stream.of("yen-1", "yen-2").forEach((id) -> shop.order(id, "lamp", "JPY", "visa"));
		broker.send("shop.orders", bytes("junk"), bytes("not json"));
		awaitPending(3);
		Http.Answer causes = ada.get(BILLING + "/causes");
		assertThat(List.of(causes.at("/causes/0/count"), causes.at("/causes/1/count"))).containsExactly("2", "1");
		assertThat(causes.at("/causes/0/place")).contains("ExchangeRates.java");
		ObjectNode request = ((ObjectNode) causes.body().at("/causes/0/selection")).put("action", "discard")
			.put("dryRun", true);
		String reason = "Asked for\nERROR a forged line \"<b>\"";
		String discard = JsonMapper.shared()
			.createObjectNode()
			.put("action", "discard")
			.put("snapshot", ada.post(BILLING, request.toString()).at("/snapshot"))
			.put("reason", reason)
			.toString();
		assertThat(Http.to(application).post(BILLING, discard).status()).isEqualTo(401);

		assertThat(ada.post(BILLING, discard).at("/records")).isEqualTo("2");
		Http.Answer history = ada.get(BILLING + "/history");
		assertThat(Stream.of("principal", "reason", "records", "selection/exception")
			.map((field) -> history.at("/actions/0/" + field)))
			.containsExactly("ada", reason, "2", "java.lang.IllegalStateException");
		assertThat(application.getBean(AuditEventRepository.class).find("ada", null, "DEAD_LETTERS_DISCARD")).last()
			.satisfies((event) -> assertThat(event.getData()).contains(entry("operation", "billOrder"),
					entry("records", 2L), entry("reason", reason)));
		assertThat(output).contains("for 'ada'", "Asked for<U+000A>ERROR").doesNotContain("\nERROR a forged");

		assertThat(ada.post(BILLING, "{\"action\":\"restore\",\"key\":\"yen-2\"}").at("/records")).isEqualTo("1");
		Http.Answer restored = ada.get(BILLING + "?key=yen-2");
		assertThat(restored.body().get("records")).hasSize(1);
		assertThat(ada
			.get(BILLING + "/letters/" + restored.at("/records/0/partition") + "/" + restored.at("/records/0/offset"))
			.body()
			.get("actions")
			.findValuesAsString("action")).containsExactly("discard", "restore");
	}

	@Test
	void whatIsMaskedCannotBeListedSearchedOrExported() {
		broker.send("shop.orders", bytes("iban-DE89370400"), bytes("card 4111111111111111 expired"),
				new RecordHeader("Authorization", bytes("opensesame")),
				new RecordHeader("relay", bytes("Bearer opensesame")), new RecordHeader("tenant", bytes("north")));
		awaitPending(1);
		Stream.of("", "/causes", "/export")
			.forEach((view) -> assertThat(ada.send("GET", BILLING + view, "").body()).contains("Exception")
				.doesNotContain("4111", "DE89", "opensesame"));
		assertThat(ada.get(BILLING + "?contains=expired").body().at("/records/0").findValuesAsString("value"))
			.containsExactly("card #### expired", "******", "******", "north");
		Stream.of("?contains=4111", "?key=iban-DE89370400")
			.forEach((search) -> assertThat(ada.get(BILLING + search).body().get("records")).isEmpty());
		assertThat(ada.post(BILLING, "{\"action\":\"discard\",\"contains\":\"4111\",\"dryRun\":true}").at("/records"))
			.isEqualTo("0");
	}

	@Test
	void exportHasTheExactBytesOnALineEach() {
		byte[] binary = { (byte) 0xff, 0, '\n' };
		String text = "two\nlines \u2028 \u00e5";
		broker.send("shop.orders", binary, binary);
		broker.send("shop.orders", null, bytes(text));
		awaitPending(2);
		HttpResponse<String> export = ada.send("GET", BILLING + "/export", "");
		assertThat(export.headers().firstValue("Content-Type")).contains("application/x-ndjson");
		assertThat(export.body().lines().map((line) -> JsonMapper.shared().readTree(line).get("value").asString()))
			.containsExactlyInAnyOrder(Base64.getEncoder().encodeToString(binary), text);
		assertThat(ada.send("GET", BILLING + "/export?key=%2FwAK", "").body()).hasLineCount(1);
		assertThat(ada.send("GET", BILLING + "/export?key=nobody", "").body()).isEmpty();
	}

	@Test
	void readingActingAndEditingAreDifferentRoles(CapturedOutput output) {
		broker.send("shop.orders", bytes("comma"), bytes("{\"amount\":12,50}"));
		awaitPending(1);
		Http rita = Http.to(application).as("rita", "reads");
		Http eddy = Http.to(application).as("eddy", "edits");
		Http.Answer list = rita.get(BILLING);
		String position = list.at("/records/0/partition") + ":" + list.at("/records/0/offset");
		String letter = BILLING + "/letters/" + position.replace(':', '/');
		String mended = """
				{"id":"mended","sku":"lamp","amount":12.50,"currency":"EUR","card":"4111111111111111"}""";
		ObjectNode edit = JsonMapper.shared()
			.createObjectNode()
			.put("action", "replay")
			.put("offsets", position)
			.put("reason", "A comma")
			.put("value", mended);
		assertThat(Stream.of(rita, ada, eddy).map((user) -> user.get(letter).at("/editable"))).containsExactly("false",
				"false", "true");
		assertThat(rita.send("POST", BILLING, "{\"action\":\"replay\"}").statusCode()).isEqualTo(403);
		assertThat(ada.post(BILLING, edit.toString()).status()).isEqualTo(403);
		assertThat(Stream
			.of(edit.deepCopy().putNull("value"), edit.deepCopy().put("valueEncoding", "base64"),
					edit.deepCopy().put("reason", " "))
			.map((wrong) -> eddy.post(BILLING, wrong.toString()).status())).containsOnly(400);

		Http.Answer done = eddy.post(BILLING, edit.toString());
		assertThat(Stream.of("/succeeded", "/edited").map(done::at)).containsExactly("1", "true");
		assertThat(Stream.of("/value", "/lastAction/principal", "/actions/0/originalValue", "/actions/0/value")
			.map(rita.get(letter)::at)).containsExactly("{\"amount\":12,50}", "eddy", "{\"amount\":12,50}",
					mended.replace("4111111111111111", "####"));
		assertThat(output + rita.send("GET", BILLING + "/history", "").body()
				+ application.getBean(AuditEventRepository.class).find("eddy", null, null))
			.contains("with another value")
			.doesNotContain("4111111111111111");

		Http.Answer newest = rita.get(BILLING + "/history?limit=1");
		assertThat(newest.at("/next")).isEqualTo(done.at("/id"));
		assertThat(Stream.of("/preceding", "/actions/0/action")
			.map(rita.get(BILLING + "/history?after=" + newest.at("/next"))::at)).containsExactly("1", "discard");
		assertThat(rita.get(BILLING + "/history/" + done.at("/id")).at("/principal")).isEqualTo("eddy");
		assertThat(ada.call("DELETE", BILLING + "?id=" + done.at("/id"), "").status()).isEqualTo(409);
	}

	@Test
	void queryBesideAStreamedBodyIsRefusedOverHttp2() throws Exception {
		broker.send("shop.orders", bytes("kept"), bytes("not json"));
		awaitPending(1);
		HttpClient client = HttpClient.newHttpClient();
		HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(ada.base() + BILLING))
			.headers(ada.headers().toArray(String[]::new));
		// A request without a body upgrades the connection
		client.send(request.build(), HttpResponse.BodyHandlers.ofString());
		HttpResponse<String> response = client.send(request.uri(URI.create(ada.base() + BILLING + "?dryRun=true"))
			.POST(HttpRequest.BodyPublishers
				.ofInputStream(() -> new ByteArrayInputStream(bytes("{\"action\":\"discard\"}"))))
			.build(), HttpResponse.BodyHandlers.ofString());
		assertThat(response).extracting(HttpResponse::version, HttpResponse::statusCode)
			.containsExactly(HttpClient.Version.HTTP_2, 400);
		assertThat(ada.get(BILLING).at("/pending")).isEqualTo("1");
	}

	private static void awaitPending(int count) {
		await().atMost(Duration.ofSeconds(60)).until(() -> ada.get(BILLING).body().get("pending").asInt() == count);
	}

	private static byte[] bytes(String text) {
		return text.getBytes(StandardCharsets.UTF_8);
	}

	/** No component, so that the other tests' applications do not find it. */
	@EnableWebSecurity
	static class Security {

		@Bean
		SecurityFilterChain filters(HttpSecurity http) {
			return http
				.authorizeHttpRequests(
						(requests) -> requests.requestMatchers(HttpMethod.GET, "/actuator/deadletters/**")
							.hasRole("READER")
							.requestMatchers("/actuator/deadletters/**")
							.hasRole("OPERATOR")
							.anyRequest()
							.authenticated())
				.httpBasic(Customizer.withDefaults())
				.csrf((csrf) -> csrf.disable())
				.build();
		}

		@Bean
		UserDetailsService users() {
			return new InMemoryUserDetailsManager(
					User.withUsername("ada").password("{noop}lovelace").roles("READER", "OPERATOR").build(),
					User.withUsername("rita").password("{noop}reads").roles("READER").build(),
					User.withUsername("eddy").password("{noop}edits").roles("READER", "OPERATOR", "EDITOR").build());
		}

		@Bean
		AuditEventRepository auditEvents() {
			return new InMemoryAuditEventRepository();
		}

		@Bean
		SanitizingFunction cards() {
			return (data) -> data.withValue(data.getValue().toString().replaceAll("\\d{16}", "####"));
		}

		@Bean
		SanitizingFunction accounts() {
			return SanitizingFunction.sanitizeValue().ifValueStringMatches("iban-.*");
		}

	}

}
