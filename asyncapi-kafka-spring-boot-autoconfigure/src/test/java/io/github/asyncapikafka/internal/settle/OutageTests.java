package io.github.asyncapikafka.internal.settle;

import java.time.Duration;
import java.util.Collections;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

import io.github.asyncapikafka.actuate.AsyncApiHealthIndicator;
import io.github.asyncapikafka.deadletter.DeadLetterAction;
import io.github.asyncapikafka.deadletter.DeadLetters;
import io.github.asyncapikafka.internal.binding.ListenerBindings;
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
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.Assert;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * What is an outage and what is not. {@link RealOutageTests} has real clients and
 * servers.
 */
@ExtendWith(OutputCaptureExtension.class)
@NeedsBroker
class OutageTests {

	@AutoClose
	private final Scenario app = new Scenario();

	private final SimulatedDependency dependency = new SimulatedDependency();

	private final Scripted.Script script = (record) -> {
		this.dependency.call(record.value());
		Assert.state(!record.value().startsWith("bad"), "Declined");
		this.app.calls.note("done", record.value());
	};

	@Test
	void outageIsReportedOnceAndKeepsEachKeysOrder(CapturedOutput output) {
		this.dependency.down = true;
		this.app.billing("10ms").start(this.script, Events.class);
		IntStream.range(0, 300).forEach((i) -> this.app.sendTo("orders", 0, "key " + i % 10, i % 10 + " " + i));
		Scenario.eventually().until(() -> this.dependency.refusals.get() > 5);
		Health health = this.app.bean(AsyncApiHealthIndicator.class).health();
		assertThat(health.getStatus()).isEqualTo(Status.UP);
		assertThat(health.getDetails().get("outages")).asString()
			.contains("bill=", "since=", "java.net.ConnectException: Connection refused", "waiting=300");
		assertThat(gauge()).isOne();
		this.dependency.down = false;
		this.app.awaitCommitted("billing", 300);
		assertThat(this.app.calls.of("done")
			.stream()
			.collect(Collectors.groupingBy((value) -> value.charAt(0),
					Collectors.mapping((value) -> Integer.valueOf(value.substring(2)), Collectors.toList())))
			.values()).allSatisfy((numbers) -> assertThat(numbers).hasSize(30).isSorted());
		assertThat(this.app.values("bill.retry-0")).isEmpty();
		assertThat(gauge()).isZero();
		assertThat(this.app.calls.await("event", 2)).containsExactly("bill started", "bill recovered true");
		assertThat(output).containsOnlyOnce("is in an outage").containsOnlyOnce("is over after");
	}

	@Test
	void badRecordsAmongTheProbesDoNotEachCostABackOff() {
		AtomicInteger probes = new AtomicInteger();
		Scripted.Script declinesFourProbes = (record) -> {
			this.dependency.call(record.value());
			Assert.state(probes.incrementAndGet() > 4, "Declined");
			this.app.calls.note("done", record.value());
		};
		this.dependency.down = true;
		this.app.billing("1h").start(declinesFourProbes);
		IntStream.range(0, 20).forEach((i) -> this.app.sendTo("orders", 0, "key " + i, "order " + i));
		Scenario.eventually().until(() -> this.dependency.refusals.get() > 4);
		this.dependency.down = false;
		Scenario.eventually().atMost(Duration.ofSeconds(7)).until(() -> this.app.calls.of("done").size() == 16);
	}

	@ParameterizedTest
	@ValueSource(ints = { 0, 1, 3 })
	void loneRecordOutlastsItsWholeChain(int retries) {
		this.dependency.down = true;
		this.app.billing(Collections.nCopies(retries, "10ms").toArray(String[]::new)).start(this.script);
		this.app.send("orders", "order");
		Scenario.eventually().until(() -> this.dependency.refusals.get() > retries + 4);
		this.dependency.down = false;
		assertThat(this.app.calls.await("done", 1)).containsExactly("order");
		assertThat(this.app.values("bill.dlq")).isEmpty();
	}

	@ParameterizedTest
	@ValueSource(ints = { 0, 1 })
	void recordThatAloneCannotReachItsHostIsDeadLetteredOnceOthersSucceed(int retries) {
		this.app.billing(Collections.nCopies(retries, "300ms").toArray(String[]::new)).start(this.script);
		this.app.sendTo("orders", 0, "key", "unreachable");
		this.app.sendTo("orders", 0, "key", "good");
		assertThat(this.app.awaitValues("bill.dlq", 1)).containsExactly("unreachable");
	}

	@ParameterizedTest
	@CsvSource({ "1000, 2000, true", "1000, 2000, false", "10, 20, false", "1, 2, false" })
	void unreachableHostHoldsNobodyElseUp(int run, int period, boolean oneKey) {
		this.app.broker.createTopics(this.app.name("orders"));
		for (int i = 0; i < 2000; i++) {
			boolean unreachable = i % period < run;
			this.app.sendTo("orders", 0, (unreachable && oneKey) ? "host" : "key " + i,
					unreachable ? "unreachable " + i : "good " + i);
		}
		this.app.broker.producer().flush();
		this.app.billing("1h").start(this.script, Events.class);
		assertThat(this.app.calls.await("done", 1000)).doesNotHaveDuplicates();
		// Each outage costs at least one back-off
		assertThat(this.app.calls.of("event")).hasSizeLessThan(20);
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
	void pauseRebalanceRestartAndReplayInAnOutageLoseAndRepeatNothing() {
		this.dependency.down = true;
		ConfigurableApplicationContext first = this.app.channel("orders", "{ partitions: 4 }")
			.billing("10ms")
			.start(this.script);
		this.app.sendAll("orders", 200, (i) -> "order " + i);
		awaitOutage();
		this.app.container("billing").pause();
		Scenario.eventually().until(this.app.container("billing")::isContainerPaused);
		this.app.container("billing").resume();
		this.app.start(this.script);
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

	private void awaitOutage() {
		Scenario.eventually().until(() -> this.app.bean(ListenerBindings.class).outages().containsKey("bill"));
	}

	private double gauge() {
		return this.app.bean(MeterRegistry.class).get("asyncapi.kafka.outage").tag("operation", "bill").gauge().value();
	}

	record Events(Calls calls) {

		@org.springframework.context.event.EventListener
		void started(OutageStartedEvent event) {
			this.calls.note("event", event.getOperation() + " started");
		}

		@org.springframework.context.event.EventListener
		void ended(OutageEndedEvent event) {
			this.calls.note("event", event.getOperation() + " recovered " + event.isRecovered());
		}

	}

}
