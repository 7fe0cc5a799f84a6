package io.github.asyncapikafka.internal.migration;

import java.time.Duration;
import java.time.Instant;
import java.util.List;

import io.github.asyncapikafka.deadletter.ActionRequest;
import io.github.asyncapikafka.deadletter.DeadLetterAction;
import io.github.asyncapikafka.deadletter.DeadLetters;
import io.github.asyncapikafka.deadletter.Selection;
import io.github.asyncapikafka.internal.wire.HeaderValues;
import io.github.asyncapikafka.support.Calls;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.testing.NeedsBroker;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.Deserializer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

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
		leave("of another topic", Instant.now(), "refunds", "billing");

		start("x-retryGroups: '${groupId}-${suffix}',");
		this.shop.send("orders", "garbled", "bad-throws", "bad-last");
		this.shop.awaitCommitted("billing-dlt", 8);
		assertThat(this.shop.calls.of("handler")).containsExactly("bad-inline", "of the old version", "bad-throws",
				"bad-last");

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
		assertThat(this.shop.calls.of("handler")).hasSize(6).endsWith("bad-last", "bad-last", "while stopped");
		assertThat(this.shop.values("orders-dlt")).hasSize(10);
	}

	private ConfigurableApplicationContext start(String groups) {
		return this.shop.receive("bill", "orders", "billing",
				"x-error-topics: { addressTemplate: '${channel.topic}-${suffix}', retryTopics: 1, x-retryDelays: [10ms],"
						+ " retrySuffixes: [retry], retry: { partitions: 1 }, %s dlq: { x-address: %s } }"
							.formatted(groups, this.shop.name("orders-dlt")))
			.with("spring.kafka.consumer.value-deserializer=" + Orders.class.getName())
			.start(Billing.class);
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

	record Billing(Calls calls) {

		@KafkaListener(id = "bill", topics = "${p}.orders", groupId = "${p}.billing")
		void bill(String order) {
			throw new IllegalStateException("Declined " + order);
		}

		@DltHandler
		void dead(String order, @Header(KafkaHeaders.EXCEPTION_MESSAGE) String reason) {
			this.calls.note("handler", order);
			if (order.equals("bad-throws")) {
				throw new IllegalStateException("No");
			}
		}

	}

}
