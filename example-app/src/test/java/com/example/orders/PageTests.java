package com.example.orders;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.IntStream;

import io.github.asyncapikafka.cluster.ExternalTopicProvisioner;
import io.github.asyncapikafka.testing.TestBroker;
import org.junit.jupiter.api.Test;

import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configuration.EnableWebSecurity;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.security.provisioning.InMemoryUserDetailsManager;
import org.springframework.security.web.SecurityFilterChain;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * The dead-letter page in Chromium.
 */
class PageTests {

	private static final String CONFIRM = "dialog button:first-child:enabled";

	/** It clashes with Netty's, and the tests have both servers. */
	private static final String TOMCAT_MANAGEMENT = "org.springframework.boot.tomcat.autoconfigure.actuate.web.server.TomcatReactiveManagementContextAutoConfiguration";

	@Test
	void incidentIsWorkedThroughBehindALoginOnSpringMvc() throws IOException {
		try (Browser browser = new Browser();
				TestBroker broker = TestBroker.builder().start();
				ConfigurableApplicationContext application = service(broker).sources(Security.class).run()) {
			Shop shop = new Shop(broker);
			IntStream.range(0, 12).forEach((i) -> shop.order("order-" + i, "lamp", "SEK", "visa"));
			broker.send("shop.orders", "<b>junk</b>".getBytes(StandardCharsets.UTF_8), new byte[] { (byte) 0xff, 0 });
			browser.open(Http.to(application).base() + "/actuator/deadletters?operation=billOrder");
			browser.type("#username", "ada");
			browser.type("#password", "lovelace");
			browser.click("button");
			browser.awaitText("Flowing", "13 pending letters, 2 causes", "<b>junk</b>");
			browser.screenshot("page");

			browser.click(".causes tr:nth-child(2) [aria-label^=Discard]");
			browser.type("dialog [name=reason]", "Not an order");
			browser.click(CONFIRM);
			browser.awaitText("Discard by ada, 1 of 1 letter", "12 pending letters, 1 cause");

			application.getBean(ExchangeRates.class).put("SEK", BigDecimal.ONE);
			browser.click(".causes [aria-label^=Replay]");
			browser.awaitText("Replay 12 letters");
			browser.type("dialog [name=rate]", "0.1");
			browser.click(CONFIRM);
			browser.click("[aria-label='Stop billOrder']");
			browser.awaitText("stopped");
			browser.click(".tabs a:last-child");
			browser.awaitText("Not an order");

			browser.open(Http.to(application).base() + "/actuator/deadletters?operation=billOrder&state=discarded");
			browser.click(".letters tbody a");
			browser.awaitText("000000  ff 00", "Not an order");
			browser.click("[aria-label='Restore this letter']");
			browser.click(CONFIRM);
			browser.awaitText("Restore by ada, 1 of 1 letter");
		}
	}

	@Test
	void tickedLetterIsReplayedOnWebFluxWithAManagementPortAndAnotherBasePath() throws IOException {
		try (Browser browser = new Browser();
				TestBroker broker = TestBroker.builder().start();
				ConfigurableApplicationContext application = service(broker)
					.properties("spring.main.web-application-type=reactive",
							"spring.autoconfigure.exclude=" + TOMCAT_MANAGEMENT, "management.server.port=0",
							"management.server.address=127.0.0.1", "management.endpoints.web.base-path=/ops")
					.run()) {
			Shop shop = new Shop(broker);
			List.of("first", "second").forEach((id) -> shop.order(id, "lamp", "SEK", "visa"));
			String page = "http://127.0.0.1:" + application.getEnvironment().getProperty("local.management.port")
					+ "/ops/deadletters";
			browser.open(page);
			browser.awaitText("billOrder", "reserveStock", "2 pending");
			Http form = new Http(page, List.of("Content-Type", "text/plain"));
			assertThat(form.send("POST", "/billOrder?action=discard", "").statusCode()).isEqualTo(415);
			assertThat(form.get("").at("/operations/billOrder/pending")).isEqualTo("2");

			application.getBean(ExchangeRates.class).put("SEK", BigDecimal.ONE);
			browser.click("h2 a");
			browser.type("[name=key]", "second");
			browser.click(".search button");
			browser.awaitText("1 pending letter, 1 cause");
			browser.click(".letters tbody input");
			browser.click(".ticked button");
			browser.click(CONFIRM);
			browser.awaitText("1 succeeded, 0 failed", "No pending letter matches");
			assertThat(shop.invoicedOrders()).containsExactly("second");
		}
	}

	private static SpringApplicationBuilder service(TestBroker broker) {
		return new SpringApplicationBuilder(OrdersApplication.class, ExternalTopicProvisioner.class)
			.registerShutdownHook(false)
			.properties(broker.springProperties())
			.properties("server.port=0", "management.endpoint.deadletters.access=unrestricted",
					"asyncapi.kafka.operations.billOrder.retry-delays=10ms,10ms");
	}

	/** Spring Boot's defaults. No component, so that other tests do not find it. */
	@EnableWebSecurity
	static class Security {

		@Bean
		SecurityFilterChain filters(HttpSecurity http) {
			return http.authorizeHttpRequests((requests) -> requests.anyRequest().authenticated())
				.formLogin(Customizer.withDefaults())
				.httpBasic(Customizer.withDefaults())
				.build();
		}

		@Bean
		UserDetailsService users() {
			return new InMemoryUserDetailsManager(User.withUsername("ada").password("{noop}lovelace").build());
		}

	}

}
