package io.github.asyncapikafka.internal.call;

import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import io.github.asyncapikafka.support.Calls;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.support.Scripted;
import io.github.asyncapikafka.testing.NeedsBroker;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.MDC;

import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.listener.RecordInterceptor;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.util.Assert;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Calls that run at once on different keys.
 */
@NeedsBroker
class ParallelismTests {

	@AutoClose
	private final Scenario app = new Scenario().with("asyncapi.kafka.operations.bill.parallelism=8");

	private final CountDownLatch release = new CountDownLatch(1);

	@AfterEach
	void releaseCalls() {
		this.release.countDown();
	}

	@Test
	void theLimitBoundsRetriesTooAndNoKeyRunsTwiceAtOnce() {
		Set<String> running = ConcurrentHashMap.newKeySet();
		AtomicInteger most = new AtomicInteger();
		this.app.billing("10ms").start((record) -> {
			if (!running.add(record.key())) {
				this.app.calls.note("clash", record.key());
			}
			most.accumulateAndGet(running.size(), Math::max);
			Thread.sleep(3);
			running.remove(record.key());
			Assert.state(Integer.parseInt(record.value()) % 3 != 0 || Scripted.attempt(record) > 1, "Declined");
			this.app.calls.note("done", record.value());
		});
		this.app.awaitMembers("billing.retry", 1);
		IntStream.range(0, 1500).forEach((i) -> this.app.sendTo("orders", 0, "k" + i % 20, "" + i));
		assertThat(this.app.calls.await("done", 1500)).doesNotHaveDuplicates();
		assertThat(this.app.calls.of("clash")).isEmpty();
		assertThat(most).hasValue(8);
	}

	@Test
	void slowKeyStopsNoOtherAndHoldsTheCommit() {
		this.app.billing().start(this::holdSlowOnes);
		Stream.of("slow 1", "slow 2").forEach((value) -> this.app.sendTo("orders", 0, "slow", value));
		this.app.sendAll("orders", 3000, (i) -> "quick " + i);
		assertThat(this.app.calls.await("done", 3000)).noneMatch((value) -> value.startsWith("slow"));
		assertThat(this.app.committed("billing")).isZero();
		this.release.countDown();
		this.app.awaitCommitted("billing", 3002);
		assertThat(this.app.calls.of("done")).endsWith("slow 1", "slow 2");
	}

	@Test
	void pauseAndStopWaitForTheCallsInFlight() throws Exception {
		this.app.billing().start(this::holdSlowOnes);
		this.app.sendAll("orders", 20, (i) -> "slow " + i);
		this.app.calls.await("billing", 8);
		MessageListenerContainer container = this.app.container("billing");
		container.pause();
		Scenario.eventually().during(Duration.ofMillis(500)).until(() -> !container.isContainerPaused());
		CompletableFuture<Void> stopped = CompletableFuture.runAsync(container::stop);
		Scenario.eventually().during(Duration.ofMillis(500)).until(() -> !stopped.isDone());
		this.release.countDown();
		stopped.get();
		assertThat(this.app.committed("billing")).isEqualTo(8);
		container.resume();
		container.start();
		this.app.awaitCommitted("billing", 20);
		assertThat(this.app.calls.of("billing")).hasSize(20).doesNotHaveDuplicates();
	}

	@ParameterizedTest
	@ValueSource(strings = { "classic", "consumer" })
	void rebalancesRepeatNothing(String protocol) {
		this.app.groupProtocol(protocol);
		Scripted.Script script = (record) -> Thread.sleep(20);
		this.app.channel("orders", "{ partitions: 4 }").billing().start(script);
		IntStream.range(0, 2000)
			.forEach((i) -> this.app.sendTo("orders", i % 4, (i % 7 == 0) ? null : "k" + i % 40, "" + i));
		this.app.calls.await("billing", 50);
		try (ConfigurableApplicationContext second = this.app.start(script)) {
			this.app.awaitMembers("billing", 2);
			assertThat(second.isRunning()).isTrue();
		}
		this.app.awaitCommitted("billing", 2000);
		assertThat(this.app.calls.of("billing")).hasSize(2000).doesNotHaveDuplicates();
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void callHasItsInterceptorsContextAndItsKindOfThread(boolean virtual) {
		this.app.billing().with("spring.threads.virtual.enabled=" + virtual).start(Described.class);
		this.app.send("orders", "a");
		assertThat(this.app.calls.await("billing", 1)).containsExactly("%1$s %1$s info %2$s"
			.formatted(this.app.name("billing"), virtual && Runtime.version().feature() >= 21));
	}

	@Test
	void errorStopsTheContainerAndCommitsNothing() {
		this.app.billing().start((record) -> {
			throw new NoClassDefFoundError("Missing");
		});
		this.app.send("orders", "a");
		this.app.awaitProblem("has stopped abnormally");
		assertThat(this.app.committed("billing")).isZero();
		assertThat(this.app.values("bill.dlq")).isEmpty();
	}

	private void holdSlowOnes(ConsumerRecord<String, String> record) throws InterruptedException {
		if (record.value().startsWith("slow")) {
			this.release.await();
		}
		this.app.calls.note("done", record.value());
	}

	record Described(Calls calls) implements RecordInterceptor<Object, Object> {

		@Override
		public ConsumerRecord<Object, Object> intercept(ConsumerRecord<Object, Object> record,
				org.apache.kafka.clients.consumer.Consumer<Object, Object> consumer) {
			MDC.put("group", consumer.groupMetadata().groupId());
			return record;
		}

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing", info = "info")
		void bill(String order,
				@org.springframework.messaging.handler.annotation.Header(KafkaHeaders.GROUP_ID) String group,
				@org.springframework.messaging.handler.annotation.Header(KafkaHeaders.LISTENER_INFO) String info) {
			this.calls.note("billing", String.join(" ", MDC.get("group"), group, info,
					"" + Thread.currentThread().toString().startsWith("VirtualThread")));
		}

	}

}
