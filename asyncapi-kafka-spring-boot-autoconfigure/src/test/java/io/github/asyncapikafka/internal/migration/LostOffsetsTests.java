package io.github.asyncapikafka.internal.migration;

import java.time.Duration;
import java.util.List;
import java.util.Set;

import io.github.asyncapikafka.deadletter.DeadLetters;
import io.github.asyncapikafka.deadletter.Selection;
import io.github.asyncapikafka.internal.wire.HeaderValues;
import io.github.asyncapikafka.support.Billing;
import io.github.asyncapikafka.support.Calls;
import io.github.asyncapikafka.support.Former;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.testing.NeedsBroker;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.listener.ListenerExecutionFailedException;
import org.springframework.kafka.retrytopic.RetryTopicHeaders;
import org.springframework.kafka.support.KafkaHeaders;

import static io.github.asyncapikafka.support.Scenario.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Finished retries stay finished, and waiting ones run, when their group's offsets are
 * gone.
 */
@ExtendWith(OutputCaptureExtension.class)
@NeedsBroker
class LostOffsetsTests {

	@AutoClose
	private final Scenario app = new Scenario();

	@ParameterizedTest
	@ValueSource(
			strings = { "spring.kafka.listener.ack-mode=batch", "spring.kafka.producer.transaction-id-prefix=lost-" })
	void afterExpiryRetriesThatWereDueGoToTheDlqAndTheOthersRun(String setting) throws Exception {
		finishTwoRetries("billing", Billing.class);
		this.app.broker.admin().deleteConsumerGroups(List.of(this.app.name("billing.retry"))).all().get();
		// The first start notices the loss, and the next must still know of it
		this.app.with("auto-startup=false").start(Billing.class).close();
		enqueue("waiting", System.currentTimeMillis());
		DeadLetters deadLetters = this.app.with("auto-startup=true", setting)
			.start(Billing.class)
			.getBean(DeadLetters.class);
		this.app.awaitCommitted("billing.retry", 3);
		assertThat(this.app.calls.of("billing")).hasSize(5).containsOnlyOnce("waiting");
		eventually().untilAsserted(() -> assertThat(
				deadLetters.list("bill", Selection.ALL.exception("UnknownOutcomeException"), 10, null).records())
			.extracting((letter) -> Scenario.text(letter.value()))
			.containsExactly("flaky 1", "flaky 2"));
		assertThat(deadLetters.list("bill", 1, null).records().get(0).failure().message()).contains("unknown",
				"Cannot handle this one");
	}

	@Test
	void retryThatIsNotDueYetCannotHaveRun() throws Exception {
		finishTwoRetries("billing", Billing.class);
		this.app.broker.admin().deleteConsumerGroups(List.of(this.app.name("billing.retry"))).all().get();
		enqueue("waiting", System.currentTimeMillis() + Duration.ofMinutes(30).toMillis());
		this.app.start(Billing.class);
		this.app.awaitCommitted("billing.retry", 2);
		assertThat(this.app.values("bill.dlq")).containsExactly("flaky 1", "flaky 2");
	}

	@Test
	void retryThatFellDueWhileNoInstanceRanIsNotInDoubt() {
		ConfigurableApplicationContext first = this.app.billing("1h").start(Billing.class);
		this.app.send("orders", "flaky");
		this.app.awaitCommitted("billing", 1);
		first.close();
		ConsumerRecord<byte[], byte[]> waiting = this.app.awaitRecords("bill.retry-0", 1).get(0);
		eventually().until(() -> System.currentTimeMillis() > waiting.timestamp() + 10);
		this.app.billing("10ms").start(Billing.class);
		assertThat(this.app.calls.await("billing", 2)).containsExactly("flaky", "flaky");
	}

	@Test
	void renamedGroupGoesOnWhereTheFormerStopped() {
		finishTwoRetries("former", Former.class);
		enqueue("waiting", 0);
		this.app.billing("10ms").with("spring.kafka.consumer.auto-offset-reset=latest").start(Billing.class);
		this.app.awaitCommitted("billing.retry", 3);
		assertThat(this.app.calls.of("billing")).containsExactly("waiting");
		assertThat(this.app.values("bill.dlq")).isEmpty();
	}

	@Test
	void operationThatMovesIntoAGroupWithOtherRetriesGoesOnWhereItStopped() {
		this.app.operation("refund", "refunds", "billing", "10ms").start(Refunds.class).close();
		finishTwoRetries("former", Former.class);
		enqueue("waiting", 0);
		this.app.billing("10ms")
			.with("spring.kafka.consumer.auto-offset-reset=latest")
			.start(Billing.class, Refunds.class);
		this.app.awaitCommitted("billing.retry", 3);
		assertThat(this.app.calls.of("billing")).containsExactly("waiting");
	}

	@Test
	void retryTopicWhoseOffsetsAloneHaveExpiredIsInDoubt() throws Exception {
		this.app.operation("refund", "refunds", "billing", "10ms").start(Refunds.class).close();
		finishTwoRetries("billing", Billing.class);
		// A group that lives on loses the offsets of the topics that it does not read
		this.app.broker.admin()
			.deleteConsumerGroupOffsets(this.app.name("billing.retry"),
					Set.of(new TopicPartition(this.app.name("bill.retry-0"), 0)))
			.all()
			.get();
		this.app.start(Billing.class, Refunds.class);
		this.app.awaitCommitted("billing.retry", 2);
		assertThat(this.app.calls.of("billing")).hasSize(4);
		assertThat(this.app.values("bill.dlq")).containsExactly("flaky 1", "flaky 2");
	}

	@Test
	void errorTopicsAreReportedAsLeftBehindOnlyIfTheirRecordsSaySo(CapturedOutput output) {
		String orders = this.app.name("orders");
		String billing = this.app.name("billing");
		String former = this.app.name("former");
		List<String> foreign = List.of(fill(billing + ".__.a-neighbour.dlq", "theirs", "a-neighbour", ""),
				fill(billing + ".__.a-spring.dlq", billing, "a-spring",
						ListenerExecutionFailedException.class.getName()),
				fill(billing + ".__.a-stranger.dlq", "", "", ""));
		List<String> left = List.of(fill(former + ".__." + orders + ".dlq", former, orders, ""),
				fill(former + ".__." + orders + ".retry-0", former, orders, ""),
				fill(billing + ".__.old-orders.dlq", billing, "old-orders", ""));
		this.app.receive("bill", "orders", "billing",
				"x-error-topics: { addressTemplate: '${groupId}.__.${channel.address}.${suffix}', retryTopics: 1, retry: {}, dlq: {} }")
			.start(Billing.class);
		eventually().untilAsserted(() -> assertThat(output).contains(left.get(0) + "' holds 1 dead letter",
				left.get(1) + "' holds 1 waiting retries", left.get(2) + "' holds 1 dead letter"));
		// The warnings come in the order of the topics' names
		assertThat(output).doesNotContain(foreign.stream().map((topic) -> topic + "' holds").toList())
			.doesNotContain("delete the topic");
	}

	/** Create a topic with one failed record. */
	private String fill(String topic, String group, String origin, String trace) {
		this.app.broker.createTopics(topic);
		this.app.broker.producer()
			.send(new ProducerRecord<>(topic, 0, new byte[1], new byte[1],
					List.of(HeaderValues.of(KafkaHeaders.ORIGINAL_CONSUMER_GROUP, group),
							HeaderValues.of(KafkaHeaders.ORIGINAL_TOPIC, origin),
							HeaderValues.of(KafkaHeaders.EXCEPTION_STACKTRACE, trace))));
		this.app.broker.producer().flush();
		return topic;
	}

	@Test
	void applicationsOwnListenerInTheRetryGroupIsRefused() {
		assertThatThrownBy(() -> this.app.billing("10ms").start(Billing.class, RetryReader.class))
			.hasStackTraceContaining("would take the retries of operation 'bill' away");
	}

	private void finishTwoRetries(String group, Class<?> listener) {
		ConfigurableApplicationContext first = this.app.operation("bill", "orders", group, "10ms").start(listener);
		this.app.send("orders", "flaky 1", "flaky 2");
		this.app.awaitCommitted(group + ".retry", 2);
		first.close();
	}

	/** Adds a retry with the headers that the starter gave an earlier one. */
	private void enqueue(String value, long time) {
		Headers headers = new RecordHeaders(this.app.awaitRecords("bill.retry-0", 1).get(0).headers().toArray())
			.remove(RetryTopicHeaders.DEFAULT_HEADER_BACKOFF_TIMESTAMP);
		this.app.broker.producer()
			.send(new ProducerRecord<>(this.app.name("bill.retry-0"), 0,
					Math.max(time, System.currentTimeMillis() - 1000), null, Scenario.bytes(value), headers));
		this.app.broker.producer().flush();
	}

	record Refunds(Calls calls) {

		@KafkaListener(topics = "${p}.refunds", groupId = "${p}.billing", autoStartup = "false")
		void refund(String order) {
			this.calls.note("refunds", order);
		}

	}

	record RetryReader(Calls calls) {

		@KafkaListener(topics = "${p}.bill.retry-0", groupId = "${p}.billing.retry")
		void read(String retry) {
			this.calls.note("retries", retry);
		}

	}

}
