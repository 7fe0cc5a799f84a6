package io.github.asyncapikafka.internal.call;

import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;

import io.github.asyncapikafka.deadletter.DeadLetters;
import io.github.asyncapikafka.retry.CallTimeoutException;
import io.github.asyncapikafka.support.Billing;
import io.github.asyncapikafka.support.Calls;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.support.Scripted;
import io.github.asyncapikafka.testing.NeedsBroker;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.core.KafkaTemplate;

import static io.github.asyncapikafka.support.Scenario.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;

/**
 * The properties {@code call-timeout} and {@code rate-limit}.
 */
@NeedsBroker
@Execution(ExecutionMode.CONCURRENT)
class CallLimitsTests {

	private static final String DEFAULTS = "asyncapi.kafka.defaults.";

	private final Scenario app = new Scenario();

	/** Waiting for it with {@code join} ignores interrupts. */
	private final CompletableFuture<Void> released = new CompletableFuture<>();

	@AfterEach
	void close() {
		this.released.complete(null);
		this.app.close();
	}

	@Test
	void interruptedCallWaitsTenTimesAsLongAndSpendsNoAttempt() {
		this.app.billing().with(DEFAULTS + "call-timeout=500ms").start((record) -> {
			if (isFirstCallOf("hang", record)) {
				new CountDownLatch(1).await();
			}
			assertThat(Thread.currentThread().isInterrupted()).isFalse();
		});
		this.app.send("orders", "hang", "other");
		this.app.awaitCommitted("billing", 2);
		assertThat(this.app.calls.of("billing")).containsExactly("hang", "other", "hang");
		List<Long> times = this.app.calls.times("billing", "hang");
		assertThat(times.get(1) - times.get(0)).isGreaterThanOrEqualTo(5000);
		assertThat(this.app.values("bill.dlq")).isEmpty();
	}

	@ParameterizedTest
	@ValueSource(strings = { "ordering=key", "parallelism=2" })
	void callsThatIgnoreTheInterruptKeepTheirKeysAndTheirLateSuccessCounts(String mode) {
		this.app.billing("10ms").with(DEFAULTS + "call-timeout=500ms", DEFAULTS + mode).start(this::hang);
		this.app.sendTo("orders", 0, "a", "hang");
		this.app.sendTo("orders", 0, "b", "hang too");
		this.app.sendTo("orders", 0, "a", "same key");
		this.app.sendTo("orders", 0, "c", "other");
		assertThat(this.app.calls.await("billing", 3)).containsExactlyInAnyOrder("hang", "hang too", "other");
		this.released.complete(null);
		this.app.awaitCommitted("billing", 4);
		assertThat(this.app.calls.of("billing")).hasSize(4).endsWith("same key");
	}

	@Test
	void consumerStaysInItsGroupAndStopsWithoutTheCall() throws Exception {
		this.app.billing()
			.with(DEFAULTS + "call-timeout=500ms", "spring.kafka.consumer.properties.max.poll.interval.ms=5000")
			.start(this::hang);
		this.app.sendTo("orders", 0, "a", "hang");
		this.app.sendTo("orders", 0, "a", "same key");
		this.app.sendTo("orders", 0, "b", "other");
		this.app.calls.await("billing", 2);
		List<String> members = members();
		eventually().during(Duration.ofSeconds(6)).until(this::members, members::equals);
		assertThat(this.app.calls.of("billing")).containsExactly("hang", "other");
		this.app.container("billing").stop();
		eventually().until(this::members, List::isEmpty);
		this.app.container("billing").start();
		this.app.awaitCommitted("billing", 3);
		assertThat(this.app.calls.of("billing")).containsExactly("hang", "other", "hang", "same key");
	}

	@Test
	void batchThatIgnoresTheInterruptHoldsUpOnlyItsKeys() {
		this.app.billing().with(DEFAULTS + "call-timeout=500ms").start(Batches.class);
		this.released.thenRun(this.app.bean(Batches.class)::release);
		this.app.sendTo("orders", 0, "a", "hang");
		this.app.calls.await("billing", 1);
		this.app.sendTo("orders", 0, "a", "same key");
		this.app.sendTo("orders", 0, "b", "other");
		assertThat(this.app.calls.await("billing", 2)).containsExactly("hang", "other");
		this.released.complete(null);
		this.app.awaitCommitted("billing", 3);
		assertThat(this.app.calls.of("billing")).containsExactly("hang", "other", "same key");
	}

	@Test
	void resultIsCancelledAndItsRecordTakesTheChainAfterMaxHold() {
		this.app.billing().with(DEFAULTS + "call-timeout=200ms", DEFAULTS + "outage.max-hold=1s").start(Results.class);
		this.app.send("orders", "hang", "other");
		this.app.awaitCommitted("billing", 2);
		assertThat(this.app.calls.of("billing")).containsExactly("hang", "other", "hang");
		assertThat(this.app.calls.await("cancelled", 2)).containsOnly("hang");
		assertThat(this.app.awaitRecords("bill.dlq", 1).get(0).headers())
			.anyMatch((header) -> Scenario.text(header.value()).contains(CallTimeoutException.class.getName()));
	}

	@Test
	@SuppressWarnings("unchecked")
	void lateSuccessDoesNotCountInAnAbortedTransaction() throws Exception {
		String out = this.app.name("out");
		this.app.broker.createTopic(out, 1);
		this.app.billing("10ms", "10ms")
			.with(DEFAULTS + "call-timeout=3s", DEFAULTS + "outage.enabled=false",
					"spring.kafka.producer.transaction-id-prefix=" + this.app.name("tx-"))
			.start((record) -> {
				this.app.bean(KafkaTemplate.class).send(out, record.value()).get();
				hang(record);
			});
		this.app.send("orders", "hang", "other");
		assertThat(this.app.calls.await("billing", 2)).startsWith("hang", "other");
		this.released.complete(null);
		this.app.awaitCommitted("billing", 2);
		eventually().untilAsserted(() -> assertThat(committed(out)).containsExactlyInAnyOrder("hang", "other"));
		assertThat(this.app.calls.times("billing", "hang")).hasSize(2);
	}

	@Test
	void timeoutThatWouldCostTheMembershipIsRefused() {
		this.app.billing().with(DEFAULTS + "call-timeout=5m");
		assertThatException().isThrownBy(() -> this.app.start(Billing.class))
			.withStackTraceContaining("has a call-timeout of 300000 ms");
	}

	@Test
	void twoInstancesWithRetriesAndAReplayStayBelowTheRateLimit() {
		Queue<Long> times = new ConcurrentLinkedQueue<>();
		Scripted.Script script = (record) -> {
			times.add(System.nanoTime() / 1_000_000);
			if (record.value().startsWith("bad") && !this.released.isDone()) {
				throw new IllegalStateException("Declined");
			}
		};
		this.app.channel("orders", "{ partitions: 4 }").billing("10ms").with(DEFAULTS + "rate-limit=100/s");
		ConfigurableApplicationContext first = this.app.start(script);
		this.app.start(script);
		this.app.awaitMembers("billing", 2);
		this.app.sendAll("orders", 60, (i) -> "bad" + i);
		this.app.sendAll("orders", 200, (i) -> "good" + i);
		this.app.awaitRecords("bill.dlq", 60);
		this.released.complete(null);
		this.app.sendAll("orders", 200, (i) -> "later" + i);
		first.getBean(DeadLetters.class).replay("bill", DeadLetters.ALL);
		eventually().until(() -> times.size() >= 3 * 60 + 400);
		long most = times.stream()
			.mapToLong((from) -> times.stream().filter((time) -> time >= from && time < from + 3000).count())
			.max()
			.orElseThrow();
		assertThat(most).isLessThanOrEqualTo(315);
	}

	private void hang(ConsumerRecord<String, String> record) {
		if (isFirstCallOf("hang", record) || isFirstCallOf("hang too", record)) {
			this.released.join();
		}
	}

	private boolean isFirstCallOf(String value, ConsumerRecord<String, String> record) {
		return record.value().equals(value) && this.app.calls.times("billing", value).size() == 1;
	}

	private List<String> members() throws Exception {
		String group = this.app.name("billing");
		return this.app.broker.admin()
			.describeConsumerGroups(List.of(group))
			.all()
			.get()
			.get(group)
			.members()
			.stream()
			.map((member) -> member.consumerId())
			.toList();
	}

	private List<String> committed(String topic) {
		return this.app.broker.records(topic).stream().map((record) -> Scenario.text(record.value())).toList();
	}

	static final class Batches {

		private final CompletableFuture<Void> released = new CompletableFuture<>();

		private final Calls calls;

		Batches(Calls calls) {
			this.calls = calls;
		}

		void release() {
			this.released.complete(null);
		}

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing", batch = "true")
		void bill(List<String> orders) {
			orders.forEach((order) -> this.calls.note("billing", order));
			if (orders.contains("hang")) {
				this.released.join();
			}
		}

	}

	record Results(Calls calls) {

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing")
		CompletableFuture<Void> bill(String order) {
			this.calls.note("billing", order);
			if (!order.equals("hang")) {
				return CompletableFuture.completedFuture(null);
			}
			CompletableFuture<Void> result = new CompletableFuture<>();
			result
				.whenComplete((value, thrown) -> this.calls.note(result.isCancelled() ? "cancelled" : "ended", order));
			return result;
		}

	}

}
