package io.github.asyncapikafka.internal.container;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

import io.github.asyncapikafka.support.Assignments;
import io.github.asyncapikafka.support.Billing;
import io.github.asyncapikafka.support.Calls;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.testing.NeedsBroker;
import io.micrometer.observation.ObservationRegistry;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.listener.adapter.RecordFilterStrategy;
import org.springframework.kafka.support.Acknowledgment;
import org.springframework.kafka.support.micrometer.KafkaRecordReceiverContext;
import org.springframework.messaging.handler.annotation.SendTo;
import org.springframework.util.Assert;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * A record is finished when its outcome says so, whatever else happens to its poll.
 */
@NeedsBroker
class SettlingTests {

	private static final String INTERVAL = "spring.kafka.consumer.properties.max.poll.interval.ms=";

	@AutoClose
	private final Scenario app = new Scenario();

	@ParameterizedTest
	@ValueSource(strings = { "classic", "consumer" })
	void slowFailuresOfOnePollAreEachForwardedOnce(String protocol) {
		this.app.broker.createTopics(this.app.name("orders"));
		this.app.sendAll("orders", 20, (i) -> "order " + i);
		this.app.groupProtocol(protocol).billing().with(INTERVAL + 1500).start((record) -> {
			Thread.sleep(150);
			throw new IllegalStateException();
		}, Assignments.class);
		this.app.awaitCommitted("billing", 20);
		assertThat(this.app.calls.of("billing")).hasSize(20);
		assertThat(this.app.values("bill.dlq")).hasSize(20);
		assertThat(this.app.calls.of("assigned").stream().filter((partitions) -> !partitions.equals("[]"))).hasSize(1);
	}

	@Test
	void retriesThatFallDueTogetherAreEachTriedOnce() {
		this.app.broker.createTopics(this.app.name("bill.retry-0"));
		this.app.sendAll("bill.retry-0", 1000, (i) -> ((i % 10 == 0) ? "bad " : "good ") + i);
		this.app.billing("10ms").with(INTERVAL + 1500).start((record) -> {
			Thread.sleep(4);
			Assert.state(record.value().startsWith("good"), "Declined");
		});
		this.app.awaitCommitted("billing.retry", 1000);
		assertThat(this.app.calls.of("billing")).hasSize(1000);
		assertThat(this.app.values("bill.dlq")).hasSize(100);
	}

	@ParameterizedTest
	@ValueSource(classes = { Replying.class, ReplyingLater.class })
	void recordWhoseReplyIsNotSentHasFailed(Class<?> listener) {
		this.app.broker.createTopic(this.app.name("replies"), 1, Map.of("max.message.bytes", "1000"));
		this.app.billing().start(listener);
		this.app.send("orders", "good", "unserializable", "unbuildable");
		this.app.awaitCommitted("billing", 3);
		this.app.send("orders", "refused");
		this.app.awaitCommitted("billing", 4);
		assertThat(this.app.values("replies")).containsExactly("good");
		assertThat(this.app.values("bill.dlq")).containsExactlyInAnyOrder("unserializable", "unbuildable", "refused");
	}

	@Test
	void pauseWithinAPollAndAThrowingObservationSkipNothing() {
		this.app.broker.createTopics(this.app.name("orders"));
		this.app.send("orders", "first", "second", "third", "fourth");
		this.app.billing()
			.with("auto-startup=false", "spring.kafka.listener.observation-enabled=true")
			.start((record) -> {
				if (record.offset() == 0) {
					this.app.container("billing").pause();
				}
			}, ObservationThatThrowsOnce.class);
		this.app.container("billing").start();
		Scenario.eventually().until(this.app.container("billing")::isContainerPaused);
		assertThat(this.app.calls.of("billing")).containsExactly("first");
		this.app.container("billing").resume();
		this.app.awaitCommitted("billing", 4);
		assertThat(this.app.calls.of("billing")).containsExactly("first", "second", "third", "fourth");
		assertThat(this.app.values("bill.dlq")).isEmpty();
	}

	@Test
	void commitFollowsASeekBackOverAFailure() {
		this.app.broker.createTopics(this.app.name("orders"));
		this.app.sendAll("orders", 1001, String::valueOf);
		this.app.billing().start(Seeking.class);
		this.app.calls.await("paused", 1);
		this.app.awaitRecords("bill.dlq", 1);
		this.app.awaitCommitted("billing", 11);
		assertThat(this.app.calls.of("billing")).endsWith("9", "1000", "10");
	}

	@ParameterizedTest
	@CsvSource({ "false, 3000", "true, 3000", "true, 1000" })
	void recreatedRetryTopicIsReadFromItsBeginning(boolean paused, int before) {
		String retry = this.app.name("bill.retry-0");
		this.app.broker.createTopics(retry, this.app.name("bill.dlq"));
		this.app.errorTopics("{ x-ownership: external }").billing("10ms").start((record) -> {
		});
		this.app.sendAll("bill.retry-0", before, (i) -> "old " + i);
		this.app.awaitCommitted("billing.retry", before);
		// These wait in memory when their topic goes
		for (int i = 0; i < 10; i++) {
			this.app.broker.producer()
				.send(new ProducerRecord<>(retry, 0, System.currentTimeMillis() + 3000, null, Scenario.bytes("old")));
		}
		this.app.broker.producer().flush();
		MessageListenerContainer container = this.app.container("billing");
		if (paused) {
			container.pause();
			Scenario.eventually().until(container::isContainerPaused);
		}
		this.app.broker.deleteTopic(retry);
		this.app.broker.createTopics(retry);
		this.app.sendAll("bill.retry-0", 3010, (i) -> "new " + i);
		container.resume();
		Scenario.eventually()
			.untilAsserted(() -> assertThat(this.app.calls.of("billing")).filteredOn((value) -> value.startsWith("new"))
				.hasSize(3010)
				.doesNotHaveDuplicates());
		this.app.awaitCommitted("billing.retry", 3010);
	}

	@Test
	void recreatedMainTopicIsReadFromItsBeginningWhateverTheResetSays() {
		this.app.broker.createTopics(this.app.name("orders"));
		this.app.channel("orders", "{}").billing().with("spring.kafka.consumer.auto-offset-reset=latest");
		this.app.start(Billing.class);
		Scenario.eventually().until(() -> !this.app.broker.committed(this.app.name("billing")).isEmpty());
		this.app.sendAll("orders", 10, (i) -> "old " + i);
		this.app.awaitCommitted("billing", 10);
		this.app.broker.deleteTopic(this.app.name("orders"));
		this.app.broker.createTopics(this.app.name("orders"));
		this.app.send("orders", "new");
		assertThat(this.app.calls.await("billing", 11)).endsWith("new");
	}

	@Test
	void recordsFinishedBehindAnUnfinishedOneDoNotRunAgainAfterARestart() {
		this.app.broker.createTopics(this.app.name("bill.dlq"));
		ConfigurableApplicationContext first = this.app.errorTopics("{ x-ownership: external }")
			.billing()
			.with("auto-startup=false")
			.start(Billing.class);
		this.app.broker.deleteTopic(this.app.name("bill.dlq"));
		this.app.send("orders", "good 1", "bad", "good 2", "good 3");
		this.app.container("billing").start();
		this.app.calls.await("billing", 4);
		first.close();
		assertThat(this.app.committed("billing")).isOne();
		this.app.broker.createTopics(this.app.name("bill.dlq"));
		this.app.with("auto-startup=true").start(Billing.class);
		this.app.awaitCommitted("billing", 4);
		assertThat(this.app.calls.of("billing")).containsExactly("good 1", "bad", "good 2", "good 3", "bad");
	}

	@Test
	void filteredRecordNeedsNoAcknowledgment() {
		this.app.billing().with("spring.kafka.listener.ack-mode=manual").start(Filtering.class);
		this.app.send("orders", "good", "skip");
		this.app.awaitCommitted("billing", 2);
		assertThat(this.app.calls.of("billing")).containsExactly("good");
	}

	static Iterable<Object> replies(String order) {
		return switch (order) {
			case "unserializable" -> List.of(42);
			case "unbuildable" -> () -> {
				throw new IllegalStateException();
			};
			case "refused" -> List.of("x".repeat(2000));
			default -> List.of(order);
		};
	}

	static class Replying {

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing")
		@SendTo("${p}.replies")
		Iterable<Object> bill(String order) {
			return replies(order);
		}

	}

	static class ReplyingLater {

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing")
		@SendTo("${p}.replies")
		CompletableFuture<Iterable<Object>> bill(String order) {
			return CompletableFuture.supplyAsync(() -> replies(order));
		}

	}

	static class ObservationThatThrowsOnce {

		@Bean
		ObservationRegistry observationRegistry() {
			AtomicBoolean thrown = new AtomicBoolean();
			ObservationRegistry registry = ObservationRegistry.create();
			registry.observationConfig().observationHandler((context) -> {
				Assert.state(!(context instanceof KafkaRecordReceiverContext received
						&& received.getRecord().offset() == 2 && thrown.compareAndSet(false, true)), "Cannot observe");
				return true;
			});
			return registry;
		}

	}

	record Seeking(Calls calls) {

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing")
		void bill(ConsumerRecord<String, String> record, Consumer<?, ?> consumer) {
			TopicPartition partition = new TopicPartition(record.topic(), record.partition());
			this.calls.note("billing", record.value());
			switch (record.value()) {
				case "9" -> consumer.seek(partition, 1000);
				case "1000" -> {
					consumer.seek(partition, 10);
					throw new IllegalStateException();
				}
				case "10" -> {
					consumer.pause(List.of(partition));
					this.calls.note("paused", "");
				}
				default -> {
				}
			}
		}

	}

	record Filtering(Calls calls) {

		@Bean
		static RecordFilterStrategy<Object, Object> filter() {
			return (record) -> record.value().equals("skip");
		}

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing")
		void bill(String order, Acknowledgment acknowledgment) {
			this.calls.note("billing", order);
			acknowledgment.acknowledge();
		}

	}

}
