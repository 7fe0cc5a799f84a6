package com.example.orders;

import java.time.Duration;

import io.github.asyncapikafka.cluster.ExternalTopicProvisioner;
import io.github.asyncapikafka.deadletter.DeadLetters;
import io.github.asyncapikafka.testing.NeedsBroker;
import io.github.asyncapikafka.testing.SharedBrokerConfiguration;
import io.github.asyncapikafka.testing.TestBroker;
import org.junit.jupiter.api.Test;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.annotation.Import;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/**
 * How a service tests itself: the platform's topics come from the document, and the
 * delays are short.
 */
@SpringBootTest(properties = "asyncapi.kafka.operations.billOrder.retry-delays=10ms,10ms")
@Import({ SharedBrokerConfiguration.class, ExternalTopicProvisioner.class })
@NeedsBroker
class BillingTests {

	private final Shop shop = new Shop(TestBroker.shared());

	@Autowired
	private DeadLetters deadLetters;

	@Test
	void paymentThatTimesOutIsRetried() {
		this.shop.order("slow-order", "lamp", "EUR", "slow");
		this.shop.awaitInvoice("slow-order");
		assertThat(this.shop.broker().records("billing.__.shop.orders.retry-1s"))
			.extracting((record) -> new String(record.key()))
			.containsOnlyOnce("slow-order");
	}

	@Test
	void orderInAnUnknownCurrencyIsDeadLettered() {
		this.shop.order("yen-order", "lamp", "JPY", "visa");
		await().atMost(Duration.ofSeconds(60))
			.untilAsserted(() -> assertThat(this.deadLetters.list("billOrder", 10, null).records()).singleElement()
				.satisfies((letter) -> assertThat(letter.failure().message()).contains("No exchange rate for JPY")));
	}

}
