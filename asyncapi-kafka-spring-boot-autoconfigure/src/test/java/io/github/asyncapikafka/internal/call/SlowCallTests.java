package io.github.asyncapikafka.internal.call;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;

import io.github.asyncapikafka.support.Calls;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.support.Scripted;
import io.github.asyncapikafka.testing.NeedsBroker;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.common.GroupState;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.ContainerCustomizer;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.util.Assert;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * A rebalance during a call that takes longer than the container's
 * {@code shutdownTimeout}.
 */
@NeedsBroker
class SlowCallTests {

	private static volatile CompletableFuture<Void> slowCall;

	private final Scenario app = new Scenario();

	SlowCallTests() {
		slowCall = new CompletableFuture<>();
	}

	@AfterEach
	void close() {
		slowCall.complete(null);
		this.app.close();
	}

	@ParameterizedTest
	@ValueSource(classes = { Blocking.class, Asynchronous.class })
	void rebalanceWaitsForTheCallAndTheKeyKeepsItsOrder(Class<?> listener) throws Exception {
		this.app.channel("orders", "{ partitions: 2 }")
			.billing("1h")
			.with("asyncapi.kafka.defaults.ordering=key",
					"asyncapi.kafka.defaults.parallelism=" + ((listener == Blocking.class) ? 4 : 1))
			.start(listener, ShortShutdown.class);
		List.of("slow", "5", "6").forEach((value) -> this.app.sendTo("orders", 0, "a", value));
		this.app.calls.await("began", 1);
		this.app.start(listener, ShortShutdown.class);
		Scenario.eventually()
			.during(Duration.ofSeconds(1))
			.until(() -> group("billing").groupState() == GroupState.PREPARING_REBALANCE);
		slowCall.complete(null);
		this.app.awaitCommitted("billing", 3);
		assertThat(this.app.calls.of("began")).containsExactly("slow", "5", "6");
		assertThat(this.app.calls.of("written")).containsExactly("slow", "5", "6");
	}

	@Test
	void retryThatWaitsForItsKeyGoesWithItsPartition() throws Exception {
		this.app.errorTopics("{ partitions: 2 }").billing("500ms").with("asyncapi.kafka.defaults.parallelism=2");
		ConfigurableApplicationContext first = this.app.start((record) -> {
			Assert.state(record.value().equals("slow") || Scripted.attempt(record) > 1, "Declined");
			if (record.value().equals("slow")) {
				slowCall.join();
			}
		});
		List.of("flaky", "slow").forEach((value) -> this.app.sendTo("orders", 0, "a", value));
		Scenario.eventually().until(SlowCallTests::someThreadWaitsForAKey);
		this.app.start((record) -> {
		});
		// The retries' group does not wait for the main topic's call
		this.app.awaitMembers("billing.retry", 2);
		slowCall.complete(null);
		this.app.awaitCommitted("billing", 2);
		this.app.awaitCommitted("billing.retry", 1);
		first.close();
		assertThat(this.app.calls.of("billing")).containsExactly("flaky", "slow", "flaky");
	}

	private static boolean someThreadWaitsForAKey() {
		return Thread.getAllStackTraces()
			.values()
			.stream()
			.flatMap(Arrays::stream)
			.anyMatch((frame) -> frame.getClassName().equals(Parallelism.class.getName()));
	}

	private ConsumerGroupDescription group(String name) throws Exception {
		String id = this.app.name(name);
		return this.app.broker.admin().describeConsumerGroups(List.of(id)).all().get().get(id);
	}

	private static CompletableFuture<Void> write(Calls calls, String value) {
		calls.note("began", value);
		return (value.equals("slow") ? slowCall : CompletableFuture.completedFuture(null))
			.thenRun(() -> calls.note("written", value));
	}

	record Blocking(Calls calls) {

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing")
		void bill(String order) {
			write(this.calls, order).join();
		}

	}

	record Asynchronous(Calls calls) {

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing")
		CompletableFuture<Void> bill(String order) {
			return write(this.calls, order);
		}

	}

	static class ShortShutdown {

		@Bean
		ContainerCustomizer<Object, Object, ConcurrentMessageListenerContainer<Object, Object>> shutdown() {
			return (container) -> container.getContainerProperties().setShutdownTimeout(200);
		}

	}

}
