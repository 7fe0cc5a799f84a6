package io.github.asyncapikafka.internal.call;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import io.github.asyncapikafka.retry.ListenerBindingException;
import io.github.asyncapikafka.support.Calls;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.testing.NeedsBroker;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Mono;

import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.KafkaHandler;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.ContainerCustomizer;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.ContainerProperties.AckMode;
import org.springframework.kafka.listener.KafkaListenerErrorHandler;
import org.springframework.kafka.support.Acknowledgment;
import org.springframework.kafka.support.KafkaUtils;
import org.springframework.util.Assert;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Every way of acknowledging, in one application for each group protocol. The DLQs are
 * missing at first, which shows what is committed before a forward is acknowledged.
 */
@NeedsBroker
class AcknowledgmentTests {

	private static final List<String> MODES = List.of("record", "batch", "time", "count", "count_time", "manual",
			"manual_immediate", "async-acks", "async-commits", "auto-commit", "future", "mono", "handlers", "nack");

	private static final String[] ORDERS = { "good", "bad 1", "good 2", "bad 3", "good 4", "bad 5" };

	private final Scenario app = new Scenario();

	@AfterEach
	void close() {
		this.app.close();
	}

	@ParameterizedTest
	@ValueSource(strings = { "classic", "consumer" })
	void noModeCommitsPastARecordThatIsNotForwardedYet(String protocol) {
		this.app.groupProtocol(protocol).errorTopics("{ x-ownership: external }");
		MODES.forEach((mode) -> this.app.operation(mode, "orders", mode));
		String[] dlqs = MODES.stream().map((mode) -> this.app.name(mode + ".dlq")).toArray(String[]::new);
		this.app.broker.createTopics(dlqs);
		this.app.with("spring.kafka.listener.poll-timeout=200ms").start(Modes.class, Handlers.class);
		Stream.of(dlqs).forEach(this.app.broker::deleteTopic);
		this.app.send("orders", ORDERS);
		MODES.forEach((mode) -> this.app.calls.await(mode, ORDERS.length));
		Scenario.eventually().until(this.app::problems, (problems) -> problems.size() == MODES.size());
		MODES.forEach((mode) -> this.app.awaitCommitted(mode, 1));
		this.app.broker.createTopics(dlqs);
		for (String mode : MODES) {
			this.app.awaitCommitted(mode, ORDERS.length);
			assertThat(this.app.values(mode + ".dlq")).as(mode).containsExactlyInAnyOrder("bad 1", "bad 3", "bad 5");
			assertThat(this.app.calls.of(mode)).as(mode).containsExactlyInAnyOrder(ORDERS);
		}
	}

	@Test
	void failureDoesNotCommitAnEarlierRecordThatIsStillInHand() {
		Deferred listener = this.app.billing()
			.with("spring.kafka.listener.ack-mode=manual", "spring.kafka.listener.poll-timeout=100ms")
			.start(Deferred.class)
			.getBean(Deferred.class);
		this.app.send("orders", "good", "bad");
		this.app.awaitRecords("bill.dlq", 1);
		this.app.send("orders", "bad too");
		this.app.awaitRecords("bill.dlq", 2);
		assertThat(this.app.committed("billing")).isZero();
		listener.inHand.join().acknowledge();
		this.app.awaitCommitted("billing", 3);
	}

	@ParameterizedTest
	@ValueSource(strings = { "classic", "consumer" })
	void concurrentFuturesThatFailOutOfOrderAreEachRetriedOnce(String protocol) {
		this.app.groupProtocol(protocol)
			.channel("orders", "{ partitions: 3 }")
			.errorTopics("{ partitions: 3 }")
			.billing("20ms")
			.start(Concurrent.class);
		Stream.of("billing", "billing.retry").forEach((group) -> this.app.awaitMembers(group, 3));
		List<String> orders = IntStream.range(0, 90)
			.mapToObj((i) -> List.of("good ", "flaky ", "bad ").get(i % 3) + i)
			.toList();
		orders.forEach((order) -> this.app.broker.producer()
			.send(new ProducerRecord<>(this.app.name("orders"), Scenario.bytes(order), Scenario.bytes(order))));
		this.app.awaitCommitted("billing", 90);
		this.app.awaitCommitted("billing.retry", 60);
		assertThat(this.app.values("bill.dlq"))
			.containsExactlyInAnyOrderElementsOf(orders.stream().filter((order) -> order.startsWith("bad")).toList());
		assertThat(this.app.calls.of("billing")).hasSize(150);
	}

	@Test
	void failedFutureThatTheListenersErrorHandlerAcceptsIsCommitted() {
		this.app.billing().start(Forgiving.class);
		this.app.send("orders", "bad but forgiven", "bad", "good");
		this.app.awaitCommitted("billing", 3);
		assertThat(this.app.values("bill.dlq")).containsExactly("bad");
	}

	@Test
	void voidHandlerBesideAsynchronousOnesIsRefused() {
		assertThatThrownBy(() -> this.app.billing().start(MixedHandlers.class)).rootCause()
			.isInstanceOf(ListenerBindingException.class)
			.hasMessageContaining("text returns void beside asynchronous handlers");
	}

	/** Later records complete first. */
	static CompletableFuture<Void> later(Calls calls, String listener, String order) {
		return CompletableFuture.runAsync(() -> calls.handle(listener, order), CompletableFuture
			.delayedExecutor(60 - order.charAt(order.length() - 1) % 8 * 8, TimeUnit.MILLISECONDS));
	}

	static class Modes {

		private final AtomicBoolean nacked = new AtomicBoolean();

		private final Calls calls;

		Modes(Calls calls) {
			this.calls = calls;
		}

		@Bean
		static ContainerCustomizer<Object, Object, ConcurrentMessageListenerContainer<Object, Object>> byGroup() {
			return (container) -> {
				ContainerProperties properties = container.getContainerProperties();
				String mode = container.getGroupId().split("\\.")[1];
				properties.setAckCount(2);
				properties.setAckTime(100);
				properties.setAsyncAcks(mode.equals("async-acks"));
				properties.setSyncCommits(!mode.equals("async-commits"));
				properties.setAckMode(switch (mode) {
					case "async-acks", "nack" -> AckMode.MANUAL;
					case "async-commits", "auto-commit", "future", "mono", "handlers" -> AckMode.BATCH;
					default -> AckMode.valueOf(mode.toUpperCase(Locale.ROOT));
				});
			};
		}

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.record")
		@KafkaListener(topics = "${p}.orders", groupId = "${p}.batch")
		@KafkaListener(topics = "${p}.orders", groupId = "${p}.time")
		@KafkaListener(topics = "${p}.orders", groupId = "${p}.count")
		@KafkaListener(topics = "${p}.orders", groupId = "${p}.count_time")
		@KafkaListener(topics = "${p}.orders", groupId = "${p}.async-commits")
		@KafkaListener(topics = "${p}.orders", groupId = "${p}.auto-commit",
				properties = { "enable.auto.commit=true", "auto.commit.interval.ms=10" })
		void automatic(String order) {
			this.calls.handle(mode(), order);
		}

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.manual")
		@KafkaListener(topics = "${p}.orders", groupId = "${p}.manual_immediate")
		@KafkaListener(topics = "${p}.orders", groupId = "${p}.async-acks")
		void acknowledgeFirst(String order, Acknowledgment acknowledgment) {
			acknowledgment.acknowledge();
			this.calls.handle(mode(), order);
		}

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.nack")
		void nackOnce(String order, Acknowledgment acknowledgment) {
			if (order.equals("good 2") && this.nacked.compareAndSet(false, true)) {
				acknowledgment.nack(Duration.ofMillis(10));
				return;
			}
			this.calls.handle("nack", order);
			acknowledgment.acknowledge();
		}

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.future")
		CompletableFuture<Void> future(String order) {
			if (order.equals("bad 5")) {
				this.calls.handle("future", order);
			}
			return later(this.calls, "future", order);
		}

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.mono")
		Mono<Void> mono(String order) {
			return Mono.fromFuture(later(this.calls, "mono", order));
		}

		private static String mode() {
			return KafkaUtils.getConsumerGroupId().split("\\.")[1];
		}

	}

	@KafkaListener(topics = "${p}.orders", groupId = "${p}.handlers")
	record Handlers(Calls calls) {

		@KafkaHandler
		CompletableFuture<Void> text(String order) {
			return later(this.calls, "handlers", order);
		}

	}

	@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing")
	static class MixedHandlers {

		@KafkaHandler
		void text(String order) {
		}

		@KafkaHandler
		CompletableFuture<Void> number(Integer order) {
			return CompletableFuture.completedFuture(null);
		}

	}

	static class Deferred {

		final CompletableFuture<Acknowledgment> inHand = new CompletableFuture<>();

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing")
		void bill(String order, Acknowledgment acknowledgment) {
			Assert.state(order.equals("good"), "Cannot handle this one");
			this.inHand.complete(acknowledgment);
		}

	}

	record Concurrent(Calls calls) {

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing", concurrency = "3")
		CompletableFuture<Void> bill(String order) {
			return later(this.calls, "billing", order);
		}

	}

	record Forgiving(Calls calls) {

		@Bean
		static KafkaListenerErrorHandler forgive() {
			return (message, exception) -> {
				if (message.getPayload().toString().endsWith("forgiven")) {
					return null;
				}
				throw exception;
			};
		}

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing", errorHandler = "forgive")
		CompletableFuture<Void> bill(String order) {
			return later(this.calls, "billing", order);
		}

	}

}
