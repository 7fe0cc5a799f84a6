package com.example.orders;

import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;

import io.github.asyncapikafka.cluster.ExternalTopicProvisioner;
import io.github.asyncapikafka.testing.TestBroker;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;

import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * A browser and a broker that a class's tests share. A test fails if the page has thrown,
 * or has broken its content security policy.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class PageFixture extends PageSteps {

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

}
