package io.github.asyncapikafka.stored;

import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

import io.github.asyncapikafka.deadletter.DeadLetter;
import io.github.asyncapikafka.deadletter.DeadLetters;
import io.github.asyncapikafka.deadletter.Progress;
import io.github.asyncapikafka.testing.NeedsBroker;
import io.github.asyncapikafka.testing.TestBroker;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.kafka.annotation.KafkaListener;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

/**
 * An application that is upgraded from 0.1.0 goes on where that version stopped.
 */
@NeedsBroker
class StoredDataTests {

	private static final Duration PATIENCE = Duration.ofSeconds(60);

	private final TestBroker broker = TestBroker.builder().start();

	private ConfigurableApplicationContext context;

	private DeadLetters deadLetters;

	private Shop shop;

	@BeforeEach
	void upgrade() throws Exception {
		BrokerDump.read("stored/0.1.0/broker.yml").restoreTo(this.broker);
		this.context = new SpringApplicationBuilder(Shop.class).web(WebApplicationType.NONE)
			.registerShutdownHook(false)
			.properties(this.broker.springProperties())
			.properties("asyncapi.kafka.locations=classpath:stored/0.1.0/asyncapi.yml", "spring.main.banner-mode=off",
					"spring.kafka.consumer.auto-offset-reset=earliest",
					"spring.kafka.consumer.properties.heartbeat.interval.ms=200")
			.run();
		this.deadLetters = this.context.getBean(DeadLetters.class);
		this.shop = this.context.getBean(Shop.class);
		awaitDrained("billing", "orders");
		Stream.of("billing.orders.retry-0", "billing.orders.retry-1", "billing.refunds.retry-0")
			.forEach((topic) -> awaitDrained("billing.retry", topic));
	}

	@AfterEach
	void stop() {
		try (this.broker) {
			if (this.context != null) {
				this.context.close();
			}
		}
	}

	@Test
	void waitingRetriesRunOnceAndFinishedOnesDoNot() {
		this.context.close();
		assertThat(this.shop.calls).containsExactlyInAnyOrder(call("bill", "unread-order"),
				call("bill", "waiting-for-second"), call("bill", "waiting-for-third"), call("refund", "waiting-refund"),
				// Its second attempt, and then the one that is left
				call("bill", "waiting-and-doomed"), call("bill", "waiting-and-doomed"));
	}

	@Test
	void pendingLettersKeepTheirFailures() {
		assertThat(pending("bill"))
			.extracting(StoredDataTests::value, (letter) -> letter.failure().topic(),
					(letter) -> letter.failure().offset(), (letter) -> letter.failure().attempts())
			.containsExactly(tuple("pending-order-1", "orders", 4L, 3), tuple("pending-order-2", "orders", 5L, 3),
					tuple("waiting-and-doomed", "orders", 8L, 3));
		assertThat(pending("bill")).extracting(DeadLetter::failure).allSatisfy((failure) -> {
			assertThat(failure.groupId()).isEqualTo("billing");
			assertThat(failure.exception()).isEqualTo(IllegalStateException.class.getName());
			assertThat(failure.message()).contains("Declined");
		});
	}

	@Test
	void exactlyThePendingLettersAreListedAndReplayed() {
		this.shop.mended = true;
		// One at a time, since moving a cursor in the shared DLQ must not move the others
		assertReplays("refund", "pending-refund");
		assertReplays("credit", "pending-return");
		assertReplays("restock", "discarded-return", "pending-return");
		assertReplays("bill", "pending-order-1", "pending-order-2", "waiting-and-doomed");
		assertThat(this.deadLetters.backlogs()).hasSize(4).allMatch((backlog) -> backlog.pending() == 0);
	}

	private void assertReplays(String operation, String... values) {
		assertThat(pending(operation)).extracting(StoredDataTests::value).containsExactly(values);
		this.shop.calls.clear();
		Progress progress = this.deadLetters.replay(operation, DeadLetters.ALL).await(PATIENCE);
		assertThat(progress.state()).as(progress.problem()).isEqualTo(Progress.State.DONE);
		assertThat(this.shop.calls)
			.containsExactlyInAnyOrderElementsOf(Stream.of(values).map((value) -> call(operation, value)).toList());
	}

	private List<DeadLetter> pending(String operation) {
		return this.deadLetters.list(operation, 100, null).records();
	}

	private void awaitDrained(String group, String topic) {
		Map<TopicPartition, Long> end = Map.of(new TopicPartition(topic, 0), (long) this.broker.records(topic).size());
		await().atMost(PATIENCE)
			.untilAsserted(() -> assertThat(this.broker.committed(group)).containsAllEntriesOf(end));
	}

	private static String value(DeadLetter letter) {
		return new String(letter.value(), StandardCharsets.UTF_8);
	}

	/** Each stored record has its value as its key, and the same header. */
	private static Call call(String operation, String value) {
		return new Call(operation, value, value, "00ff");
	}

	record Call(String operation, String key, String value, String tag) {
	}

	@EnableAutoConfiguration
	static class Shop {

		final List<Call> calls = new CopyOnWriteArrayList<>();

		volatile boolean mended;

		@KafkaListener(topics = "orders", groupId = "billing")
		void bill(ConsumerRecord<String, String> record) {
			handle("bill", record);
		}

		@KafkaListener(topics = "refunds", groupId = "billing")
		void refund(ConsumerRecord<String, String> record) {
			handle("refund", record);
		}

		@KafkaListener(topics = "returns", groupId = "billing")
		void credit(ConsumerRecord<String, String> record) {
			handle("credit", record);
		}

		@KafkaListener(topics = "returns", groupId = "stock")
		void restock(ConsumerRecord<String, String> record) {
			handle("restock", record);
		}

		private void handle(String operation, ConsumerRecord<String, String> record) {
			this.calls.add(new Call(operation, record.key(), record.value(),
					HexFormat.of().formatHex(record.headers().lastHeader("tag").value())));
			if (record.value().endsWith("doomed") && !this.mended) {
				throw new IllegalStateException("Declined");
			}
		}

	}

}
