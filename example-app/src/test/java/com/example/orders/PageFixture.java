package com.example.orders;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import io.github.asyncapikafka.cluster.ExternalTopicProvisioner;
import io.github.asyncapikafka.testing.TestBroker;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;

import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * A browser and a broker that a class's tests share. A test fails if the page has thrown,
 * or has broken its content security policy.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class PageFixture {

	static final String PAGE = "/actuator/deadletters";

	static final String CONFIRM = "dialog button:first-child:enabled";

	Browser browser;

	TestBroker broker;

	Shop shop;

	@BeforeAll
	void startBrowserAndBroker() throws IOException {
		this.browser = new Browser();
		this.broker = TestBroker.builder().start();
		this.shop = new Shop(this.broker);
	}

	@AfterEach
	void pageHasLoggedNoError() {
		this.browser.reset();
		assertThat(this.browser.errors()).isEmpty();
	}

	@AfterAll
	void stopBrowserAndBroker() {
		if (this.browser != null) {
			this.browser.close();
		}
		if (this.broker != null) {
			this.broker.close();
		}
	}

	/** Start an instance of the example. A property may replace one of those here. */
	ConfigurableApplicationContext start(List<Class<?>> sources, String... properties) {
		return new SpringApplicationBuilder(OrdersApplication.class, ExternalTopicProvisioner.class)
			.sources(sources.toArray(Class[]::new))
			.registerShutdownHook(false)
			.properties(this.broker.springProperties())
			.properties("server.port=0", "server.shutdown=immediate",
					"management.endpoint.deadletters.access=unrestricted",
					"asyncapi.kafka.operations.billOrder.retry-delays=10ms,10ms")
			.run(Stream.of(properties).map((property) -> "--" + property).toArray(String[]::new));
	}

	static String page(ApplicationContext application) {
		return Http.to(application).base() + PAGE;
	}

	/** Place orders in a currency, whose keys are the currency and a number from 0. */
	void orders(String currency, int count) {
		IntStream.range(0, count).forEach((i) -> this.shop.order(currency + "-" + i, "lamp", currency, "visa"));
	}

	static void awaitPending(ApplicationContext application, int count) {
		Browser.eventually()
			.untilAsserted(() -> assertThat(Http.to(application).get(PAGE).at("/operations/billOrder/pending"))
				.isEqualTo(String.valueOf(count)));
	}

	/** Press a button, and confirm with a reason if the action takes one. */
	void act(String label, String reason) {
		this.browser.click("[aria-label^='" + label + "']");
		if (!reason.isEmpty()) {
			this.browser.type("dialog [name=reason]", reason);
		}
		this.browser.click(CONFIRM);
		this.browser.awaitCount("dialog", 0);
	}

	static byte[] bytes(String text) {
		return text.getBytes(StandardCharsets.UTF_8);
	}

}
