package io.github.asyncapikafka.internal.migration;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

import io.github.asyncapikafka.deadletter.ActionRequest;
import io.github.asyncapikafka.deadletter.DeadLetterAction;
import io.github.asyncapikafka.deadletter.DeadLetters;
import io.github.asyncapikafka.deadletter.Selection;
import io.github.asyncapikafka.deadletter.Steering;
import io.github.asyncapikafka.deadletter.SteeringRequest;
import io.github.asyncapikafka.internal.wire.HeaderValues;
import io.github.asyncapikafka.support.Calls;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.testing.NeedsBroker;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.Deserializer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.kafka.annotation.DltHandler;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.messaging.handler.annotation.Header;

import static io.github.asyncapikafka.support.Scenario.eventually;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * With {@code x-retryGroups}, a {@code @DltHandler} is called from Spring Kafka's group
 * for the DLT.
 */
@NeedsBroker
class DltGroupTests {

	@AutoClose
	private final Scenario shop = new Scenario();

	@Test
	void handlerGetsEachLetterOfItsOperationThatNobodyHasHandled() throws Exception {
		this.shop.broker.createTopic(this.shop.name("orders-dlt"), 1);
		leave("of last week", Instant.now().minus(Duration.ofDays(8)), "orders", "billing");
		ConfigurableApplicationContext withoutKey = start("");
		this.shop.send("orders", "bad-inline");
		this.shop.awaitCommitted("billing.retry", 1);
		withoutKey.close();
		leave("of the old version", Instant.now(), "orders", "billing");
		leave("of another service", Instant.now(), "orders", "shipping");
		leave("with an upstream origin", Instant.now(), "carts", "checkout");

		start("x-retryGroups: '${groupId}-${suffix}',");
		this.shop.send("orders", "garbled", "bad-throws", "bad-last");
		this.shop.awaitCommitted("billing-dlt", 8);
		assertThat(this.shop.calls.of("handler")).containsExactly("bad-inline", "of the old version",
				"with an upstream origin", "bad-throws", "bad-last");

		this.shop.bean(DeadLetters.class)
			.start("bill", ActionRequest.of(DeadLetterAction.Kind.REPLAY, Selection.ALL.message("bad-last")))
			.await(Duration.ofSeconds(60));
		this.shop.awaitCommitted("billing-dlt", 9);
		MessageListenerContainer container = this.shop.container("bill");
		container.pause();
		eventually().until(container::isContainerPaused);
		container.stop();
		leave("while stopped", Instant.now(), "orders", "billing");
		container.start();
		container.resume();
		this.shop.awaitCommitted("billing-dlt", 10);
		assertThat(this.shop.calls.of("handler")).hasSize(7).endsWith("bad-last", "bad-last", "while stopped");
		assertThat(this.shop.values("orders-dlt")).hasSize(10);
	}

	@Test
	void handlerThatOutlastsThePollIntervalIsAStallAndRunsOnce() {
		this.shop.broker.createTopic(this.shop.name("orders-dlt"), 1);
		this.shop.with("spring.kafka.consumer.properties.max.poll.interval.ms=2000");
		CountDownLatch release = start("x-retryGroups: '${groupId}-${suffix}',").getBean(Billing.class).release;
		this.shop.send("orders", "bad-slow", "bad-next");
		this.shop.awaitProblem("The @DltHandler of listener");
		String group = this.shop.name("billing-dlt");
		eventually().until(() -> this.shop.broker.admin()
			.describeConsumerGroups(List.of(group))
			.all()
			.get()
			.get(group)
			.members()
			.isEmpty());
		release.countDown();
		this.shop.awaitCommitted("billing-dlt", 2);
		assertThat(this.shop.calls.of("handler")).containsExactly("bad-slow", "bad-next");
		eventually().until(() -> this.shop.problems().isEmpty());
	}

	@Test
	void pauseIsConfirmedWhereTheMainGroupReadsTheDlt() {
		this.shop.broker.createTopic(this.shop.name("orders-dlt"), 1);
		start("x-retryGroups: '${groupId}',");
		this.shop.send("orders", "bad-1");
		this.shop.calls.await("handler", 1);
		this.shop.awaitMembers("billing", 3);
		assertThat(this.shop.bean(Steering.class).perform("bill", SteeringRequest.pause()).unconfirmed()).isEmpty();
	}

	@ParameterizedTest
	@ValueSource(strings = { "", "x-retryGroups: '${groupId}-${suffix}'," })
	@ExtendWith(OutputCaptureExtension.class)
	void resultThatFailsLaterIsLoggedWithoutThePayload(String groups, CapturedOutput output) {
		this.shop.broker.createTopic(this.shop.name("orders-dlt"), 1);
		start(groups, LaterBilling.class);
		this.shop.send("orders", "card-4111");
		this.shop.awaitCommitted(groups.isEmpty() ? "billing.retry" : "billing-dlt", 1);
		assertThat(output).contains("The @DltHandler of operation 'bill' failed", "No store")
			.doesNotContain("card-4111");
	}

	private ConfigurableApplicationContext start(String groups) {
		return start(groups, Billing.class);
	}

	private ConfigurableApplicationContext start(String groups, Class<?> listener) {
		return this.shop.receive("bill", "orders", "billing",
				"x-error-topics: { addressTemplate: '${channel.topic}-${suffix}', retryTopics: 1, x-retryDelays: [10ms],"
						+ " retrySuffixes: [retry], retry: { partitions: 1 }, %s dlq: { x-address: %s } }"
							.formatted(groups, this.shop.name("orders-dlt")))
			.with("spring.kafka.consumer.value-deserializer=" + Orders.class.getName())
			.start(listener);
	}

	/** Write a letter that is not the starter's. */
	private void leave(String value, Instant time, String topic, String group) throws Exception {
		this.shop.broker.producer()
			.send(new ProducerRecord<>(this.shop.name("orders-dlt"), 0, time.toEpochMilli(), null,
					Scenario.bytes(value),
					List.of(HeaderValues.of(KafkaHeaders.ORIGINAL_TOPIC, this.shop.name(topic)),
							HeaderValues.of(KafkaHeaders.ORIGINAL_CONSUMER_GROUP, this.shop.name(group)),
							HeaderValues.of(KafkaHeaders.EXCEPTION_MESSAGE, "Declined"))))
			.get();
	}

	public static class Orders implements Deserializer<String> {

		@Override
		public String deserialize(String topic, byte[] data) {
			if (Scenario.text(data).equals("garbled")) {
				throw new SerializationException("Garbled");
			}
			return Scenario.text(data);
		}

	}

	static class LaterBilling {

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing")
		void bill(String order) {
			throw new IllegalStateException("Declined");
		}

		@DltHandler
		CompletableFuture<Void> dead(String order) {
			return CompletableFuture.runAsync(() -> {
				throw new IllegalStateException("No store");
			}, CompletableFuture.delayedExecutor(300, TimeUnit.MILLISECONDS));
		}

	}

	static class Billing {

		private final CountDownLatch release = new CountDownLatch(1);

		private final Calls calls;

		Billing(Calls calls) {
			this.calls = calls;
		}

		@KafkaListener(id = "bill", topics = "${p}.orders", groupId = "${p}.billing")
		void bill(String order) {
			throw new IllegalStateException("Declined " + order);
		}

		@DltHandler
		void dead(String order, @Header(KafkaHeaders.EXCEPTION_MESSAGE) String reason) throws InterruptedException {
			this.calls.note("handler", order);
			if (order.equals("bad-slow")) {
				this.release.await();
			}
			if (order.equals("bad-throws")) {
				throw new IllegalStateException("No");
			}
		}

	}

}
