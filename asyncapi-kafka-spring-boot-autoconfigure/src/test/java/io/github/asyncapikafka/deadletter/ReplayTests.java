package io.github.asyncapikafka.deadletter;

import java.net.ConnectException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import io.github.asyncapikafka.retry.ReplayHeaders;
import io.github.asyncapikafka.support.Billing;
import io.github.asyncapikafka.support.Calls;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.testing.NeedsBroker;
import io.github.asyncapikafka.testing.TestBroker;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.support.Acknowledgment;

import static io.github.asyncapikafka.deadletter.Desk.act;
import static io.github.asyncapikafka.deadletter.Desk.bury;
import static io.github.asyncapikafka.deadletter.Desk.buryFrom;
import static io.github.asyncapikafka.deadletter.Desk.finish;
import static io.github.asyncapikafka.deadletter.Desk.pending;
import static io.github.asyncapikafka.deadletter.Desk.replayAll;
import static io.github.asyncapikafka.support.Scenario.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

@ExtendWith(OutputCaptureExtension.class)
@NeedsBroker
class ReplayTests {

	private static final String[] HUNDRED = IntStream.range(0, 100).mapToObj((i) -> "r" + i).toArray(String[]::new);

	@AutoClose
	private final Scenario scenario = new Scenario();

	private final Calls calls = this.scenario.calls;

	private ConfigurableApplicationContext context;

	@Test
	void reachesOnlyItsOwnListenerAndOnlyOnce(CapturedOutput output) {
		this.scenario.billing().operation("ship", "orders", "shipping");
		DeadLetters deadLetters = start(Billing.class, Shipping.class);
		this.scenario.send("orders", "flaky");
		this.scenario.awaitRecords("bill.dlq", 1);
		this.scenario.awaitRecords("ship.dlq", 1);
		assertThat(replayAll(deadLetters, "bill")).isOne();
		assertThat(replayAll(deadLetters, "bill")).isZero();
		assertThat(this.calls.of("billing")).hasSize(2);
		assertThat(this.calls.of("shipping")).hasSize(1);
		assertThat(this.scenario.values("orders")).hasSize(1);
		assertThat(pending(deadLetters, "ship")).containsExactly("flaky");
		assertThat(output).contains("Replayed 1 of 1 dead letters of operation 'bill'", "[partition 0: 0-0]");
	}

	@ParameterizedTest
	@ValueSource(ints = { 0, 2 })
	void recordThatFailsAgainHasAllItsAttemptsAndReturnsOnce(int retries) {
		this.scenario.billing(Collections.nCopies(retries, "10ms").toArray(String[]::new));
		DeadLetters deadLetters = start(Billing.class);
		this.scenario.send("orders", "good", "bad");
		this.scenario.awaitRecords("bill.dlq", 1);
		assertThat(replayAll(deadLetters, "bill")).isOne();
		this.scenario.awaitRecords("bill.dlq", 2);
		assertThat(this.calls.times("billing", "bad")).hasSize(2 * (retries + 1));
		assertThat(deadLetters.list("bill", 10, null).records()).singleElement()
			.extracting("offset", "failure.offset", "failure.attempts")
			.containsExactly(1L, 1L, retries + 1);
		Progress again = finish(deadLetters.replay("bill", 1));
		assertThat(again).extracting("succeeded", "failed").containsExactly(0L, 1L);
		this.scenario.awaitRecords("bill.dlq", 3);
		LetterHistory history = deadLetters.find("bill", 0, 2);
		ConsumerRecord<byte[], byte[]> firstCopy = this.scenario
			.awaitRecords((retries > 0) ? "bill.retry-0" : "bill.dlq", 3)
			.get(0);
		Instant produced = Instant.ofEpochMilli(this.scenario.awaitRecords("orders", 2).get(1).timestamp());
		assertThat(history.letter()).extracting("past.replays", "past.previous", "attempts", "recordTime")
			.containsExactly(2, "0:1", 3 * (retries + 1), produced);
		assertThat(history.letter().past().firstFailure()).isEqualTo(ReplayHeaders.read(firstCopy).firstFailure())
			.isBetween(produced.minusMillis(5), Instant.ofEpochMilli(firstCopy.timestamp() + 5));
		assertThat(history.actions()).extracting(DeadLetterAction::kind)
			.containsExactly(DeadLetterAction.Kind.REPLAY, DeadLetterAction.Kind.REPLAY);
	}

	@Test
	void operationsOnASharedDlqKeepTheirOwnRecordsAndPositions() {
		String shared = "x-error-topics: { addressTemplate: '${groupId}.${suffix}', dlq: { x-address: "
				+ this.scenario.name("dlq") + " } }";
		this.scenario.broker.createTopics(this.scenario.name("dlq"));
		this.scenario.receive("bill", "orders", "billing", shared)
			.receive("refund", "refunds", "billing", shared)
			.receive("ship", "orders", "shipping", shared);
		DeadLetters deadLetters = start(Billing.class, Refunds.class, Shipping.class);
		for (String round : List.of("1", "2")) {
			buryFrom(this.scenario, "dlq", "refunds", "billing", "refund" + round);
			buryFrom(this.scenario, "dlq", "orders", "billing", "bill" + round);
			buryFrom(this.scenario, "dlq", "orders", "shipping", "ship" + round);
			buryFrom(this.scenario, "dlq", "orders", "stranger", "foreign");
			this.scenario.send("dlq", "nobody's");
		}
		assertThat(replayAll(deadLetters, "bill")).isEqualTo(2);
		assertThat(finish(deadLetters.discard("refund", 1)).records()).isOne();
		this.context.close();
		DeadLetters restarted = start(Billing.class, Refunds.class, Shipping.class);
		assertThat(restarted.backlogs()).extracting(Backlog::pending).containsExactly(0L, 1L, 2L);
		assertThat(replayAll(restarted, "refund")).isOne();
		assertThat(pending(restarted, "bill")).isEmpty();
		assertThat(pending(restarted, "ship")).containsExactly("ship1", "ship2");
		assertThat(this.calls.of("billing")).containsExactly("bill1", "bill2");
		assertThat(this.calls.of("refunds")).containsExactly("refund2");
		assertThat(this.calls.of("shipping")).isEmpty();
	}

	@Test
	void operationWithoutAGroupUsesItsListeners() {
		this.scenario.operation("bill", "orders", null);
		DeadLetters deadLetters = start(Billing.class);
		bury(this.scenario, "a");
		assertThat(replayAll(deadLetters, "bill")).isOne();
		assertThat(pending(deadLetters, "bill")).isEmpty();
	}

	@ParameterizedTest
	@MethodSource
	void servesEveryKindOfListener(Class<?> listener, String setting) {
		this.scenario.billing().with(setting);
		DeadLetters deadLetters = start(listener);
		bury(this.scenario, "bad1", "a", "nack", "b", "bad2");
		assertThat(replayAll(deadLetters, "bill")).isEqualTo(5);
		assertThat(this.calls.of("billing")).containsExactlyInAnyOrder("bad1", "a", "nack", "b", "bad2");
		assertThat(pending(deadLetters, "bill")).containsExactlyInAnyOrder("bad1", "bad2");
	}

	static Stream<Arguments> servesEveryKindOfListener() {
		return Stream.of(Arguments.of(Manual.class, "spring.kafka.listener.ack-mode=manual"),
				Arguments.of(Manual.class, "spring.kafka.listener.ack-mode=manual_immediate"),
				Arguments.of(Async.class, "spring.kafka.listener.concurrency=2"),
				Arguments.of(Billing.class, "spring.kafka.consumer.properties.group.instance.id=static"));
	}

	@Test
	void journalFollowsEachManualAcknowledgment() {
		this.scenario.billing().with("spring.kafka.listener.ack-mode=manual");
		DeadLetters deadLetters = start(Stalling.class);
		bury(this.scenario, "a", "b", "stall");
		DeadLetterAction replay = deadLetters.replay("bill", DeadLetters.ALL);
		eventually().until(() -> pending(deadLetters, "bill").equals(List.of("stall")));
		assertThat(replay.progress().records()).isEqualTo(2);
		this.calls.note("go on", "");
		assertThat(finish(replay).records()).isEqualTo(3);
	}

	@Test
	void letterIsPendingUntilItsNextCopyIsAcknowledged() {
		this.scenario.billing("1h");
		DeadLetters deadLetters = start(Billing.class);
		String retry = this.scenario.name("bill.retry-0");
		this.scenario.broker.deleteTopic(retry);
		bury(this.scenario, "a", "bad", "b");
		DeadLetterAction replay = deadLetters.replay("bill", DeadLetters.ALL);
		this.calls.await("billing", 3);
		eventually().until(() -> pending(deadLetters, "bill").equals(List.of("bad")));
		assertThat(replay.progress()).extracting("state", "records", "total")
			.containsExactly(Progress.State.RUNNING, 2L, 3L);
		assertThatThrownBy(() -> deadLetters.discard("bill", 1)).hasMessageContaining("is running");
		this.scenario.broker.createTopics(retry);
		assertThat(finish(replay).state()).isEqualTo(Progress.State.DONE);
		assertThat(this.scenario.values("bill.retry-0")).containsExactly("bad");
	}

	@Test
	void shutdownKeepsWhatWasNotReplayedAndRepeatsNothing() {
		this.scenario.billing();
		DeadLetterAction replay = startSlowReplay();
		this.context.close();
		assertThat(replay.progress().state()).isEqualTo(Progress.State.STOPPED);
		assertThat(replayAll(start(Billing.class), "bill")).isEqualTo(100 - replay.progress().records());
		assertThat(this.calls.of("billing")).containsExactly(HUNDRED);
	}

	@Test
	void pausedListenerEndsAReplayAndRefusesTheNext() {
		this.scenario.billing();
		DeadLetterAction replay = startSlowReplay();
		this.context.getBean(KafkaListenerEndpointRegistry.class).getListenerContainer("billing").pause();
		assertThat(finish(replay).problem()).contains("is paused or stopped");
		assertThatThrownBy(() -> this.context.getBean(DeadLetters.class).replay("bill", 1))
			.hasMessageContaining("is paused or stopped");
		assertThat(pending(this.context.getBean(DeadLetters.class), "bill")).isNotEmpty()
			.hasSize(100 - this.calls.of("billing").size());
	}

	@Test
	void errorInTheListenerFailsTheReplayAndKeepsTheRecord() {
		this.scenario.billing();
		DeadLetters deadLetters = start(Slow.class);
		bury(this.scenario, "a", "error", "b");
		assertThat(finish(deadLetters.replay("bill", DeadLetters.ALL)).state()).isEqualTo(Progress.State.FAILED);
		assertThat(pending(deadLetters, "bill")).containsExactly("error", "b");
	}

	@Test
	void stopsAfterTwentyFailuresInARowUnlessToldOtherwise() {
		this.scenario.billing();
		DeadLetters deadLetters = start(Billing.class);
		// Failures with successes between them are no run, however late their copies are
		// acknowledged
		this.scenario.sendAll("bill.dlq", 300, (i) -> (i < 100 && i % 2 == 1) ? "good" + i : "bad" + i);
		Progress stopped = finish(deadLetters.replay("bill", DeadLetters.ALL));
		assertThat(stopped).extracting("state", "succeeded", "failed")
			.containsExactly(Progress.State.STOPPED, 50L, 70L);
		assertThat(stopped.problem()).contains("20 failures in a row");
		assertThat(this.calls.of("billing")).hasSize(120);
		assertThat(act(deadLetters, ActionRequest.of(DeadLetterAction.Kind.REPLAY, Selection.ALL).stopAfterFailures(0))
			.failed()).isEqualTo(250);
	}

	@Test
	void rateIsNeverExceeded() {
		this.scenario.billing();
		DeadLetters deadLetters = start(Billing.class);
		bury(this.scenario, HUNDRED);
		assertThat(
				act(deadLetters, ActionRequest.of(DeadLetterAction.Kind.REPLAY, Selection.ALL).rate(100.0)).succeeded())
			.isEqualTo(100);
		assertThat(this.calls.times("billing", "r99").get(0) - this.calls.times("billing", "r0").get(0))
			.isGreaterThan(900);
	}

	@Test
	void waitsForAnOutageAndCountsNoFailure() {
		AtomicBoolean down = new AtomicBoolean(true);
		DeadLetters deadLetters = this.scenario.billing().start((record) -> {
			if (down.get()) {
				throw new ConnectException("Connection refused");
			}
		}).getBean(DeadLetters.class);
		bury(this.scenario, HUNDRED);
		DeadLetterAction replay = deadLetters.start("bill",
				ActionRequest.of(DeadLetterAction.Kind.REPLAY, Selection.ALL).stopAfterFailures(2));
		this.calls.await("billing", 6);
		down.set(false);
		assertThat(finish(replay)).extracting("state", "succeeded", "failed")
			.containsExactly(Progress.State.DONE, 100L, 0L);
	}

	@Test
	void needsOnlyThePlannedRightsAndCallsNoListenerWithoutThem() {
		try (TestBroker broker = TestBroker.builder().sasl("app").start(); Scenario secured = new Scenario(broker)) {
			broker.createTopics(secured.name("orders"), secured.name("bill.dlq"));
			broker.grant("app", ResourceType.TOPIC, secured.name("orders"), AclOperation.READ);
			broker.grant("app", ResourceType.TOPIC, secured.name("bill.dlq"), AclOperation.READ, AclOperation.WRITE);
			broker.grant("app", ResourceType.GROUP, secured.name("billing"), AclOperation.READ);
			broker.grant("app", ResourceType.GROUP, secured.name("billing.dlq"), AclOperation.READ);
			DeadLetters deadLetters = secured.billing()
				.with(broker.springProperties("app"))
				.with("spring.kafka.admin.auto-create=false")
				.start(Billing.class)
				.getBean(DeadLetters.class);
			bury(secured, "a", "b", "c");
			String journal = secured.name("bill.journal");
			assertThat(pending(deadLetters, "bill")).hasSize(3);
			assertThatThrownBy(() -> deadLetters.replay("bill", 1)).hasMessageContainingAll("Apply the current plan",
					"--create --topic " + journal, "cleanup.policy=compact");
			broker.createTopic(journal, 1, Map.of("cleanup.policy", "compact"));
			broker.grant("app", ResourceType.TOPIC, journal, AclOperation.READ, AclOperation.WRITE);
			assertThat(finish(deadLetters.discard("bill", 1)).records()).isOne();
			assertThat(finish(deadLetters.replay("bill", 1)).records()).isOne();
			broker.revoke("app", ResourceType.TOPIC, journal, AclOperation.WRITE);
			assertThatThrownBy(() -> deadLetters.replay("bill", 1)).hasMessageContainingAll("Read and Write", journal);
			assertThat(secured.calls.of("billing")).containsExactly("b");
			assertThat(pending(deadLetters, "bill")).containsExactly("c");
		}
	}

	private DeadLetterAction startSlowReplay() {
		DeadLetters deadLetters = start(Slow.class);
		bury(this.scenario, HUNDRED);
		DeadLetterAction replay = deadLetters.replay("bill", DeadLetters.ALL);
		this.calls.await("billing", 2);
		return replay;
	}

	private DeadLetters start(Class<?>... listeners) {
		this.context = this.scenario.start(listeners);
		return this.context.getBean(DeadLetters.class);
	}

	record Shipping(Calls calls) {

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.shipping")
		void ship(String order) {
			this.calls.handle("shipping", order);
		}

	}

	record Refunds(Calls calls) {

		@KafkaListener(topics = "${p}.refunds", groupId = "${p}.billing")
		void refund(String order) {
			this.calls.handle("refunds", order);
		}

	}

	record Slow(Calls calls) {

		@KafkaListener(id = "billing", topics = "${p}.orders", groupId = "${p}.billing")
		void bill(String order) throws InterruptedException {
			if (order.equals("error")) {
				throw new NoClassDefFoundError();
			}
			this.calls.handle("billing", order);
			Thread.sleep(100);
		}

	}

	record Manual(Calls calls) {

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing")
		void bill(String order, Acknowledgment acknowledgment) {
			if (order.equals("nack") && this.calls.of("nacked").isEmpty()) {
				this.calls.note("nacked", order);
				acknowledgment.nack(Duration.ofMillis(10));
				return;
			}
			this.calls.handle("billing", order);
			acknowledgment.acknowledge();
		}

	}

	record Async(Calls calls) {

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing")
		CompletableFuture<Void> bill(String order) {
			return CompletableFuture.runAsync(() -> this.calls.handle("billing", order),
					CompletableFuture.delayedExecutor(50, TimeUnit.MILLISECONDS));
		}

	}

	record Stalling(Calls calls) {

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing")
		void bill(String order, Acknowledgment acknowledgment) {
			if (order.equals("stall")) {
				this.calls.await("go on", 1);
			}
			acknowledgment.acknowledge();
		}

	}

}
