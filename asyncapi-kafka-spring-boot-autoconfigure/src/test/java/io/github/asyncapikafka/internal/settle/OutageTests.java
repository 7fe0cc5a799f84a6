package io.github.asyncapikafka.internal.settle;

import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

import io.github.asyncapikafka.actuate.AsyncApiHealthIndicator;
import io.github.asyncapikafka.deadletter.DeadLetterAction;
import io.github.asyncapikafka.deadletter.DeadLetters;
import io.github.asyncapikafka.retry.OutageEndedEvent;
import io.github.asyncapikafka.retry.OutageStartedEvent;
import io.github.asyncapikafka.support.Calls;
import io.github.asyncapikafka.support.PickyDeserializer;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.support.Scripted;
import io.github.asyncapikafka.support.SimulatedDependency;
import io.github.asyncapikafka.testing.NeedsBroker;
import io.micrometer.core.instrument.MeterRegistry;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.boot.health.contributor.Status;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.EventListener;
import org.springframework.util.Assert;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Records that find something unavailable. {@link RealOutageTests} has real clients and
 * servers, and {@code PacingTests} has the rates.
 */
@Execution(ExecutionMode.CONCURRENT)
@NeedsBroker
class OutageTests {

	@AutoClose
	private final Scenario app = new Scenario();

	private final SimulatedDependency dependency = new SimulatedDependency();

	private final Scripted.Script script = (record) -> {
		this.dependency.call(record.value());
		Assert.state(!record.value().startsWith("bad"), "Declined");
	};

	@Test
	void outageIsReportedOnceAndUntriedRecordsKeepEachKeysOrder() {
		this.dependency.down = true;
		ListenerMode.RECORDS.start(this.app.billing("10ms"), (record) -> {
			this.app.calls.note("tried", record.value());
			this.script.run(record);
		}, Events.class);
		IntStream.range(0, 300).forEach((i) -> this.app.sendTo("orders", 0, "key " + i % 10, i % 10 + " " + i));
		Scenario.eventually()
			.untilAsserted(() -> assertThat(health().get("outages")).asString()
				.contains("bill=", "since=", "java.net.ConnectException: Connection refused", "waiting=300"));
		assertThat(this.app.bean(AsyncApiHealthIndicator.class).health().getStatus()).isEqualTo(Status.UP);
		assertThat(gauge("outage")).isOne();
		this.dependency.down = false;
		this.app.awaitCommitted("billing", 300);
		assertThat(this.app.calls.of("done")).hasSize(300).doesNotHaveDuplicates();
		assertThat(this.app.calls.of("done")
			.stream()
			.filter((value) -> this.app.calls.times("tried", value).size() == 1)
			.collect(Collectors.groupingBy((value) -> value.charAt(0),
					Collectors.mapping((value) -> Integer.valueOf(value.substring(2)), Collectors.toList())))
			.values()).hasSize(10).allSatisfy((numbers) -> assertThat(numbers).isSorted());
		assertNoAttemptWasSpent();
		assertThat(gauge("outage")).isZero();
		assertThat(this.app.calls.await("event", 2)).containsExactly("bill started", "bill recovered true");
	}

	@ParameterizedTest
	@EnumSource
	void partialAndFlappingOutagesSpendNoAttemptAcrossARestart(ListenerMode mode) {
		AtomicInteger calls = new AtomicInteger();
		Scripted.Script script = (record) -> {
			// For later records, a dependency comes and goes three times
			boolean flaps = record.value().startsWith("later") && calls.incrementAndGet() % 12 < 4 && calls.get() < 30;
			if (flaps || record.value().startsWith("shard")) {
				this.dependency.call(flaps ? "unreachable" : record.value());
			}
		};
		this.dependency.down = true;
		ConfigurableApplicationContext first = mode.start(this.app.billing("10ms"), script);
		this.app.sendAll("orders", 100, (i) -> ((i % 10 < 7) ? "shard " : "other ") + i);
		assertThat(this.app.calls.await("done", 30)).allMatch((value) -> value.startsWith("other"));
		first.close();
		mode.start(this.app, script);
		this.dependency.down = false;
		this.app.sendAll("orders", 20, (i) -> "later " + i);
		this.app.awaitCommitted("billing", 120);
		assertThat(this.app.calls.of("done")).hasSize(120).doesNotHaveDuplicates();
		assertNoAttemptWasSpent();
	}

	@ParameterizedTest
	@EnumSource(names = { "RECORDS", "KEY_ORDER", "TRANSACTIONS" })
	void restartKeepsTheTimeOfTheFirstFailure(ListenerMode mode) {
		ConfigurableApplicationContext first = mode.start(this.app.billing("10ms"), this.script);
		this.app.send("orders", "unreachable", "good");
		// Its second call is a second after its first
		Scenario.eventually().until(() -> this.dependency.refusals.get() >= 2 && !this.app.calls.of("done").isEmpty());
		assertThat(gauge("unavailable.records")).isOne();
		first.close();
		int refusals = this.dependency.refusals.get();
		mode.start(this.app.with("asyncapi.kafka.defaults.outage.max-hold=900ms"), this.script);
		assertThat(this.app.awaitValues("bill.dlq", 1)).containsExactly("unreachable");
		assertThat(this.dependency.refusals).as("one call for each attempt").hasValue(refusals + 2);
		assertThat(this.app.calls.of("done")).containsExactly("good");
	}

	@Test
	void recordsThatWaitHoldNoneOfTheirKeyUp() {
		ListenerMode.RECORDS.start(this.app.billing("10ms"), this.script);
		IntStream.range(0, 403)
			.forEach((i) -> this.app.sendTo("orders", 0, "key", ((i < 3) ? "unreachable " : "good ") + i));
		assertThat(this.app.calls.await("done", 400)).doesNotHaveDuplicates();
		Scenario.eventually().until(() -> gauge("unavailable.records") == 3);
		assertNoAttemptWasSpent();
	}

	@ParameterizedTest
	@EnumSource(names = { "RECORDS", "KEY_ORDER" })
	void sixtyMegabytesForADeadTenantHoldNobodyElseUp(ListenerMode mode) {
		this.app.broker.createTopics(this.app.name("orders"));
		String large = "unreachable" + " ".repeat(10_000);
		IntStream.range(0, 6000).forEach((i) -> this.app.sendTo("orders", 0, "dead " + i % 1000, large));
		this.app.sendAll("orders", 400, (i) -> "good " + i);
		mode.start(this.app.billing("10ms"), this.script);
		assertThat(this.app.calls.await("done", 400)).doesNotHaveDuplicates();
		assertNoAttemptWasSpent();
	}

	@ParameterizedTest
	@EnumSource(names = { "RECORDS", "BATCHES", "PARALLEL" })
	void recordThatCausesTimeOutsTakesTheChainAfterMaxHold(ListenerMode mode) {
		mode.start(this.app.billing("10ms").with("asyncapi.kafka.defaults.outage.max-hold=2s"), (record) -> {
			if (record.value().equals("slow")) {
				this.app.calls.note("tried", "slow");
				throw new SocketTimeoutException("Read timed out");
			}
		});
		this.app.sendAll("orders", 50, (i) -> (i == 20) ? "slow" : "good " + i);
		long buried = this.app.awaitRecords("bill.dlq", 1).get(0).timestamp();
		this.app.awaitCommitted("billing", 50);
		assertThat(this.app.values("bill.retry-0")).containsExactly("slow");
		assertThat(buried - this.app.calls.times("tried", "slow").get(0)).isGreaterThan(1900);
		assertThat(this.app.calls.of("done")).hasSize(49).doesNotHaveDuplicates();
	}

	@Test
	void badRecordsAndBadBytesAreNoOutageHoweverBroadItsExceptions() {
		this.app.billing("10ms")
			.with("asyncapi.kafka.defaults.outage.exceptions=java.lang.Exception",
					"asyncapi.kafka.defaults.non-retryable=java.lang.IllegalStateException",
					"spring.kafka.consumer.value-deserializer=" + PickyDeserializer.class.getName())
			.start(this.script, Events.class);
		this.app.sendAll("orders", 1000, (i) -> (i < 500) ? "poison" : "bad");
		this.app.awaitCommitted("billing", 1000);
		assertThat(this.app.values("bill.dlq")).hasSize(1000);
		assertThat(this.app.calls.of("event")).isEmpty();
	}

	@ParameterizedTest
	@ValueSource(strings = { "operations.bill.outage.enabled=false", "defaults.outage.max-hold=1s" })
	void chainGoesOnWhenRecordsAreNotToBeHeld(String setting) {
		this.dependency.down = true;
		this.app.billing("10ms").with("asyncapi.kafka." + setting).start(this.script);
		this.app.sendAll("orders", 50, (i) -> "order " + i);
		assertThat(this.app.awaitValues("bill.dlq", 50)).doesNotHaveDuplicates();
	}

	@Test
	void replayThatIsStoppedInAnOutageEndsIt() {
		this.dependency.down = true;
		ListenerMode.RECORDS.start(this.app.billing("10ms"), this.script, Events.class);
		this.app.sendAll("bill.dlq", 20, (i) -> "letter " + i);
		DeadLetterAction replay = this.app.bean(DeadLetters.class).replay("bill", DeadLetters.ALL);
		awaitOutage();
		replay.stop();
		assertThat(replay.await(Duration.ofMinutes(1)).failed()).isZero();
		Scenario.eventually().untilAsserted(() -> assertThat(health()).doesNotContainKeys("outages", "unavailable"));
		assertThat(this.app.calls.await("event", 2)).containsExactly("bill started", "bill recovered false");
		assertThat(this.app.values("bill.dlq")).hasSize(20);
	}

	@Test
	void pauseRebalanceRestartAndReplayInAnOutageLoseAndRepeatNothing() {
		this.dependency.down = true;
		this.app.channel("orders", "{ partitions: 4 }").billing("10ms");
		ConfigurableApplicationContext first = ListenerMode.RECORDS.start(this.app, this.script);
		this.app.sendAll("orders", 200, (i) -> "order " + i);
		awaitOutage();
		this.app.container("billing").pause();
		Scenario.eventually().until(this.app.container("billing")::isContainerPaused);
		this.app.container("billing").resume();
		ListenerMode.RECORDS.start(this.app, this.script);
		this.app.awaitMembers("billing", 2);
		awaitOutage();
		first.close();
		this.app.sendAll("bill.dlq", 20, (i) -> "letter " + i);
		DeadLetterAction replay = this.app.bean(DeadLetters.class).replay("bill", DeadLetters.ALL);
		int refusals = this.dependency.refusals.get();
		Scenario.eventually().until(() -> this.dependency.refusals.get() > refusals);
		this.dependency.down = false;
		assertThat(replay.await(Duration.ofMinutes(1)).records()).isEqualTo(20);
		this.app.awaitCommitted("billing", 200);
		assertThat(this.app.calls.await("done", 220)).hasSize(220).doesNotHaveDuplicates();
		assertThat(this.app.values("bill.dlq")).hasSize(20);
	}

	private void assertNoAttemptWasSpent() {
		assertThat(this.app.values("bill.retry-0")).isEmpty();
		assertThat(this.app.values("bill.dlq")).isEmpty();
	}

	private void awaitOutage() {
		Scenario.eventually().until(() -> health().containsKey("outages"));
	}

	private Map<String, Object> health() {
		return this.app.bean(AsyncApiHealthIndicator.class).health().getDetails();
	}

	private double gauge(String name) {
		return this.app.bean(MeterRegistry.class)
			.get("asyncapi.kafka." + name)
			.tag("operation", "bill")
			.gauge()
			.value();
	}

	record Events(Calls calls) {

		@EventListener
		void started(OutageStartedEvent event) {
			this.calls.note("event", event.getOperation() + " started");
		}

		@EventListener
		void ended(OutageEndedEvent event) {
			this.calls.note("event", event.getOperation() + " recovered " + event.isRecovered());
		}

	}

}
