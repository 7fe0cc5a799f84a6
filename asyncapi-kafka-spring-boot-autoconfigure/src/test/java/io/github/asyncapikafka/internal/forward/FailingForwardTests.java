package io.github.asyncapikafka.internal.forward;

import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import io.github.asyncapikafka.support.Assignments;
import io.github.asyncapikafka.support.Billing;
import io.github.asyncapikafka.support.Calls;
import io.github.asyncapikafka.support.FailedForwards;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.testing.NeedsBroker;
import io.github.asyncapikafka.testing.TestBroker;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.kafka.annotation.KafkaListener;

import static org.assertj.core.api.Assertions.assertThat;

@ExtendWith(OutputCaptureExtension.class)
@NeedsBroker
class FailingForwardTests {

	@Test
	void deletedDlqHoldsItsPartitionAndNoOther(CapturedOutput output) {
		try (Scenario app = new Scenario()) {
			app.broker.createTopics(app.name("bill.dlq"));
			app.channel("orders", "{ partitions: 2 }")
				.errorTopics("{ x-ownership: external }")
				.billing()
				.with("spring.kafka.consumer.properties.max.poll.interval.ms=2500",
						"spring.kafka.listener.poll-timeout=200ms")
				.start(Billing.class, FailedForwards.class, Assignments.class);
			app.broker.deleteTopic(app.name("bill.dlq"));
			send(app, 0, "good", "bad");
			awaitProblem(app, "the topic is missing");
			// With back-off these take longer than a consumer may stay away from its
			// group
			app.calls.await("forwardFailed", 7);
			send(app, 0, "held");
			send(app, 1, "free");
			app.awaitCommitted("billing", 2);
			assertThat(app.calls.of("billing")).containsExactly("good", "bad", "free");
			app.broker.createTopics(app.name("bill.dlq"));
			assertRecovers(app, 4, "good", "bad", "free", "held");
			assertThat(app.calls.of("assigned")).hasSize(1);
			assertThat(output).containsOnlyOnce("Forwarding to " + app.name("bill.dlq") + " is failing")
				.containsOnlyOnce("Forwarding to " + app.name("bill.dlq") + " works again");
		}
	}

	@Test
	void forwardsWaitForReplicasAndForTheBroker() {
		try (TestBroker broker = TestBroker.builder()
			.brokers(2)
			.property("offsets.topic.replication.factor", "2")
			.start(); Scenario app = new Scenario(broker)) {
			Gated listener = app.errorTopics("{ partitions: 1, topicConfiguration: { min.insync.replicas: 2 } }")
				.billing()
				.start(Gated.class)
				.getBean(Gated.class);
			app.send("orders", "good");
			app.awaitCommitted("billing", 1);
			broker.stop(1);
			app.send("orders", "bad");
			awaitProblem(app, "fewer replicas are in sync");
			assertThat(app.committed("billing")).isEqualTo(1);
			broker.start(1);
			assertRecovers(app, 2, "good", "bad");

			app.send("orders", "bad once the brokers are gone");
			app.calls.await("gate", 1);
			broker.stop(0);
			broker.stop(1);
			listener.gate.complete(null);
			awaitProblem(app, "the broker");
			broker.start(1);
			broker.start(0);
			Scenario.eventually().ignoreExceptions().until(() -> app.committed("billing") == 3);
			assertThat(app.values("bill.dlq")).contains("bad once the brokers are gone");
			Scenario.eventually().until(app::problems, List::isEmpty);
		}
	}

	@Test
	void stormGetsIntoATopicThatTakesLessThanOneBatch() {
		try (Scenario app = new Scenario()) {
			app.errorTopics("{ partitions: 1, topicConfiguration: { max.message.bytes: 5000 } }")
				.billing()
				.start(Billing.class);
			send(app, 0, IntStream.range(0, 2000).mapToObj((i) -> "bad " + i).toArray(String[]::new));
			app.awaitCommitted("billing", 2000);
			assertThat(app.values("bill.dlq")).hasSize(2000).doesNotHaveDuplicates();
		}
	}

	@Test
	void recordThatNeverFitsHoldsOnlyItsOwnPartition() {
		try (Scenario app = new Scenario()) {
			app.channel("orders", "{ partitions: 2 }")
				.errorTopics("{ partitions: 1, topicConfiguration: { max.message.bytes: 5000 } }")
				.billing()
				.start(Billing.class);
			send(app, 0,
					Stream.generate(UUID::randomUUID)
						.limit(1000)
						.map(UUID::toString)
						.collect(Collectors.joining("", "bad", "")));
			awaitProblem(app, "max.message.bytes must be raised");
			send(app, 1, "bad");
			assertThat(app.awaitValues("bill.dlq", 1)).containsExactly("bad");
			app.awaitCommitted("billing", 1);
			assertThat(app.problems()).hasSize(1);
			app.broker.configure(app.name("bill.dlq"), "max.message.bytes", "100000");
			app.awaitCommitted("billing", 2);
			Scenario.eventually().until(app::problems, List::isEmpty);
		}
	}

	@Test
	void brokerThatAutoCreatesIsNotAskedForADeletedDlq() {
		try (TestBroker broker = TestBroker.builder().property("auto.create.topics.enable", "true").start();
				Scenario app = new Scenario(broker)) {
			broker.createTopics(app.name("bill.dlq"));
			app.errorTopics("{ x-ownership: external }")
				.billing()
				.with("asyncapi.kafka.startup.allow-auto-create=true")
				.start(Billing.class, FailedForwards.class);
			broker.deleteTopic(app.name("bill.dlq"));
			app.send("orders", "bad");
			app.calls.await("forwardFailed", 4);
			assertThat(broker.topics()).doesNotContain(app.name("bill.dlq"));
			broker.createTopics(app.name("bill.dlq"));
			assertRecovers(app, 1, "bad");
		}
	}

	static void awaitProblem(Scenario app, String reason) {
		Scenario.eventually()
			.untilAsserted(
					() -> assertThat(app.problems()).singleElement().asString().contains(app.name("bill.dlq"), reason));
	}

	static void assertRecovers(Scenario app, int committed, String... calls) {
		app.awaitCommitted("billing", committed);
		assertThat(app.values("bill.dlq")).containsExactly("bad");
		assertThat(app.calls.of("billing")).containsExactly(calls);
		Scenario.eventually().until(app::problems, List::isEmpty);
	}

	private static void send(Scenario app, int partition, String... values) {
		Stream.of(values)
			.forEach((value) -> app.broker.producer()
				.send(new ProducerRecord<>(app.name("orders"), partition, null, Scenario.bytes(value))));
		app.broker.producer().flush();
	}

	static class Gated {

		final CompletableFuture<Void> gate = new CompletableFuture<>();

		private final Calls calls;

		Gated(Calls calls) {
			this.calls = calls;
		}

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing")
		void bill(String order) {
			if (order.contains("once")) {
				this.calls.note("gate", order);
				this.gate.join();
			}
			this.calls.handle("billing", order);
		}

	}

}
