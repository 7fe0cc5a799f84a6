package io.github.asyncapikafka.internal.consumer;

import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

import io.github.asyncapikafka.internal.wire.HeaderValues;
import io.github.asyncapikafka.support.Billing;
import io.github.asyncapikafka.support.Calls;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.testing.NeedsBroker;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.listener.ConsumerAwareRebalanceListener;
import org.springframework.kafka.listener.ConsumerSeekAware;

import static org.assertj.core.api.Assertions.assertThat;

@NeedsBroker
class WaitingRetriesTests {

	private final Scenario app = new Scenario();

	@AfterEach
	void close() {
		this.app.close();
	}

	@Test
	void retriesAreNeverEarly() {
		this.app.errorTopics("{ partitions: 3 }").billing("200ms", "700ms").start(Billing.class);
		this.app.awaitMembers("billing.retry", 1);
		String[] orders = IntStream.range(0, 40).mapToObj((i) -> "bad " + i).toArray(String[]::new);
		this.app.send("orders", orders);
		this.app.awaitRecords("bill.dlq", orders.length);
		for (String order : orders) {
			List<Long> times = this.app.calls.times("billing", order);
			assertThat(times).hasSize(3);
			assertThat(times.get(1) - times.get(0)).isGreaterThanOrEqualTo(200);
			assertThat(times.get(2) - times.get(1)).isGreaterThanOrEqualTo(700);
		}
	}

	@Test
	void delayOfTwoDaysIsHonouredAndHoldsUpNoOtherPartition() {
		this.app.errorTopics("{ partitions: 3 }").billing("50ms", "48h").start(Billing.class);
		long now = System.currentTimeMillis();
		// More than a partition may keep in memory, so that it is paused
		for (int i = 0; i < 12; i++) {
			enqueue(0, now - Duration.ofHours(25).toMillis(), "waiting" + " ".repeat(500_000));
		}
		enqueue(1, now - Duration.ofHours(48).toMillis() + 1000, "due");
		assertThat(this.app.calls.await("billing", 1)).containsExactly("due");
		assertThat(this.app.calls.times("billing", "due").get(0)).isGreaterThanOrEqualTo(now + 1000);
		this.app.send("orders", "bad");
		ConsumerRecord<byte[], byte[]> waiting = this.app.awaitRecords("bill.retry-1", 14)
			.stream()
			.filter((record) -> record.key() != null)
			.findAny()
			.orElseThrow();
		assertThat(HeaderValues.number(waiting.headers(), "retry_topic-backoff-timestamp"))
			.isGreaterThan(now + Duration.ofHours(48).toMillis());
		this.app.send("orders", "flaky");
		this.app.awaitCommitted("billing.retry", 3);
		assertThat(this.app.calls.of("billing")).containsExactly("due", "bad", "bad", "flaky", "flaky");
	}

	@ParameterizedTest
	@ValueSource(strings = { "classic", "consumer" })
	void retriesSurviveFirstDeploymentRebalanceAndRestart(String protocol) {
		this.app.broker.createTopic(this.app.name("bill.retry-0"), 2);
		this.app.send("bill.retry-0", "from before the first deployment");
		this.app.groupProtocol(protocol)
			.errorTopics("{ partitions: 2 }")
			.billing("3s")
			.with("spring.kafka.consumer.auto-offset-reset=latest");
		ConfigurableApplicationContext first = this.app.start(Billing.class);
		Scenario.eventually().until(() -> !this.app.broker.committed(this.app.name("billing")).isEmpty());
		this.app.send("orders", IntStream.range(0, 10).mapToObj((i) -> "flaky " + i).toArray(String[]::new));
		this.app.awaitCommitted("billing", 10);
		ConfigurableApplicationContext second = this.app.start(Billing.class);
		this.app.awaitMembers("billing.retry", 2);
		first.close();
		second.close();
		this.app.start(Billing.class);
		this.app.awaitCommitted("billing.retry", 11);
		assertThat(this.app.calls.of("billing")).hasSize(21).containsOnlyOnce("from before the first deployment");
		List<Long> times = this.app.calls.times("billing", "flaky 9");
		assertThat(times.get(1) - times.get(0)).isGreaterThanOrEqualTo(3000);
	}

	@ParameterizedTest
	@ValueSource(classes = { SeekAware.class, SeekingOnAssignment.class })
	void seeksMeantForTheMainTopicSkipNoRetries(Class<?> listener) {
		this.app.broker.createTopics(this.app.name("orders"), this.app.name("bill.retry-0"));
		this.app.send("orders", "skipped");
		this.app.send("bill.retry-0", "waiting");
		this.app.billing("50ms").start(listener);
		this.app.calls.await("sought", 1);
		this.app.send("orders", "new");
		assertThat(this.app.calls.await("billing", 2)).containsExactlyInAnyOrder("waiting", "new");
	}

	@Test
	void forwardsThatWaitedForARecreatedRetryTopicAreAllRetried() {
		String retry = this.app.name("bill.retry-0");
		this.app.broker.createTopics(retry, this.app.name("bill.dlq"));
		this.app.errorTopics("{ x-ownership: external }").billing("10ms").start(Billing.class);
		this.app.send("orders", "flaky 1", "flaky 2");
		this.app.awaitCommitted("billing.retry", 2);
		this.app.broker.deleteTopic(retry);
		this.app.send("orders", "flaky 3", "flaky 4", "flaky 5");
		Scenario.eventually().until(() -> !this.app.problems().isEmpty());
		this.app.broker.createTopics(retry);
		assertThat(this.app.calls.await("billing", 10)).hasSize(10);
		this.app.awaitCommitted("billing.retry", 3);
	}

	private void enqueue(int partition, long timestamp, String value) {
		this.app.broker.producer()
			.send(new ProducerRecord<>(this.app.name("bill.retry-1"), partition, timestamp, null,
					Scenario.bytes(value)));
		this.app.broker.producer().flush();
	}

	record SeekAware(Calls calls) implements ConsumerSeekAware {

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing")
		void bill(String order) {
			this.calls.handle("billing", order);
		}

		@Override
		public void onPartitionsAssigned(Map<TopicPartition, Long> assignments, ConsumerSeekCallback callback) {
			assignments.keySet().forEach((partition) -> callback.seek(partition.topic(), partition.partition(), 1));
			this.calls.note("sought", "");
		}

	}

	record SeekingOnAssignment(Calls calls) implements ConsumerAwareRebalanceListener {

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing")
		void bill(String order) {
			this.calls.handle("billing", order);
		}

		@Override
		public void onPartitionsAssigned(Consumer<?, ?> consumer, Collection<TopicPartition> partitions) {
			consumer.seekToEnd(partitions);
			partitions.forEach(consumer::position);
			if (partitions.stream().anyMatch((partition) -> partition.topic().endsWith("orders"))) {
				this.calls.note("sought", "");
			}
		}

	}

}
