package io.github.asyncapikafka.cluster;

import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;

import io.github.asyncapikafka.actuate.AsyncApiHealthIndicator;
import io.github.asyncapikafka.deadletter.DeadLetters;
import io.github.asyncapikafka.testing.NeedsBroker;
import io.github.asyncapikafka.testing.TestBroker;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.listener.MessageListenerContainer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

@ExtendWith(OutputCaptureExtension.class)
class UnreachableBrokerTests {

	private final String address = TestBroker.unusedAddress();

	private final ApplicationContextRunner runner = new Shop().channel("partitions: 1")
		.on("spring.kafka.bootstrap-servers=" + this.address);

	@Test
	void isNeverCalledAMissingTopic(CapturedOutput output) {
		assertThat(Shop.refusal(this.runner.withPropertyValues("asyncapi.kafka.startup.timeout=1s"),
				BrokerUnreachableException.class))
			.hasMessageContainingAll(this.address, "asyncapi.kafka.startup.timeout",
					"asyncapi.kafka.startup.enabled=false")
			.hasMessageNotContaining("missing")
			.hasMessageNotContaining("provisioned");
		assertThat(output).doesNotContain("Could not configure topics");
	}

	@Test
	void withTheCheckOffAnApplicationStartsWithAllItsBeans() {
		new Shop().errorTopics(Shop.OWNED_CHAIN)
			.on("spring.kafka.bootstrap-servers=" + this.address, "asyncapi.kafka.startup.enabled=false")
			.withBean(Shop.Billing.class)
			.run((context) -> {
				assertThat(context).hasSingleBean(DeadLetters.class).hasSingleBean(StartupCheck.class);
				assertThat(context.getBean(KafkaListenerEndpointRegistry.class).getListenerContainers()).isNotEmpty()
					.allMatch(MessageListenerContainer::isRunning);
				assertThat(context.getBean(AsyncApiHealthIndicator.class).health().getStatus())
					.isEqualTo(Status.UNKNOWN);
			});
	}

	@Test
	void closingTheContextEndsTheWait() {
		AtomicReference<ConfigurableApplicationContext> starting = new AtomicReference<>();
		CompletableFuture<Void> start = CompletableFuture.runAsync(() -> this.runner
			.withPropertyValues("asyncapi.kafka.startup.timeout=1h")
			.withInitializer(starting::set)
			.run((context) -> assertThat(context).getFailure().hasRootCauseInstanceOf(CancellationException.class)));
		await().atMost(Duration.ofSeconds(30)).until(UnreachableBrokerTests::isWaiting);
		starting.get().close();
		assertThat(start).succeedsWithin(Duration.ofSeconds(30));
		await().until(() -> !isWaiting());
	}

	@Test
	@NeedsBroker
	void aBrokerThatComesUpInTimeIsWaitedFor(CapturedOutput output) {
		try (TestBroker broker = TestBroker.builder().start()) {
			Shop shop = new Shop().channel("partitions: 1");
			broker.stop(0);
			CompletableFuture<Void> start = CompletableFuture.runAsync(() -> shop.on(broker)
				.withPropertyValues("asyncapi.kafka.startup.timeout=2m")
				.run((context) -> assertThat(context).hasNotFailed()));
			await().atMost(Duration.ofSeconds(30)).until(() -> output.toString().contains("Waiting up to"));
			broker.start(0);
			assertThat(start).succeedsWithin(Duration.ofSeconds(60));
			assertThat(broker.topics()).contains(shop.orders);
		}
	}

	private static boolean isWaiting() {
		return Thread.getAllStackTraces()
			.keySet()
			.stream()
			.anyMatch((thread) -> thread.getName().equals("asyncapi-kafka-startup"));
	}

}
