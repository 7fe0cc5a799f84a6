package io.github.asyncapikafka.internal.container;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import io.github.asyncapikafka.support.Billing;
import io.github.asyncapikafka.support.Calls;
import io.github.asyncapikafka.support.OwnHandler;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.support.Scripted;
import io.github.asyncapikafka.testing.NeedsBroker;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.ContainerCustomizer;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.kafka.listener.RecordInterceptor;
import org.springframework.kafka.support.Acknowledgment;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.util.Assert;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * What would stall a consumer either does not, or is a problem for health.
 */
@ExtendWith(OutputCaptureExtension.class)
@NeedsBroker
class StallTests {

	private static final String SHORT_INTERVAL = "spring.kafka.consumer.properties.max.poll.interval.ms=1500";

	@AutoClose
	private final Scenario app = new Scenario();

	@Test
	void awkwardFailuresAreForwardedAndTheNextRecordRuns() {
		this.app.billing("10ms").start((record) -> {
			switch (record.value()) {
				case "interrupted" -> {
					Thread.currentThread().interrupt();
					throw new IllegalStateException(new InterruptedException());
				}
				case "no message" -> throw new Hostile();
				case "overflow" -> Pattern.matches("(a|b)*", "a".repeat(1_000_000));
				case "assertion" -> throw new AssertionError("Not so");
				case "good but interrupted" -> Thread.currentThread().interrupt();
				default -> {
				}
			}
		});
		this.app.send("orders", "interrupted", "no message", "overflow", "assertion", "good but interrupted", "good");
		this.app.awaitCommitted("billing", 6);
		this.app.awaitCommitted("billing.retry", 4);
		assertThat(this.app.values("bill.dlq")).containsExactly("interrupted", "no message", "overflow", "assertion");
		assertThat(this.app.calls.of("billing")).hasSize(10);
		assertThat(this.app.problems()).isEmpty();
	}

	@Test
	void commitThatFailsForGoodIsAProblemAndStopsNothing(CapturedOutput output) {
		this.app.billing().start(Billing.class, OversizedMetadata.class);
		this.app.send("orders", "first");
		this.app.awaitProblem("Committing fails", "OffsetMetadataTooLarge");
		this.app.send("orders", "second");
		assertThat(this.app.calls.await("billing", 2)).containsExactly("first", "second");
		assertThat(output).containsOnlyOnce("Committing fails");
	}

	@Test
	void recordsTooLargeForTheDlqHoldUpNoOtherPartitionsCopies() {
		this.app.channel("orders", "{ partitions: 2 }")
			.errorTopics("{ partitions: 1, topicConfiguration: { max.message.bytes: 5000 } }")
			.billing()
			.start(Billing.class);
		for (int i = 0; i < 30; i++) {
			this.app.sendTo("orders", 0, null,
					Stream.generate(UUID::randomUUID)
						.limit(500)
						.map(UUID::toString)
						.collect(Collectors.joining("", "bad", "")));
		}
		this.app.awaitProblem("max.message.bytes must be raised");
		// Behind the large ones, each of these would take longer than the test waits
		for (int i = 1; i <= 3; i++) {
			this.app.sendTo("orders", 1, null, "bad");
			this.app.awaitCommitted("billing", i);
		}
		assertThat(this.app.values("bill.dlq")).containsExactly("bad", "bad", "bad");
	}

	@Test
	void hungRetryIsAProblemUntilItReturns() {
		CompletableFuture<Void> gate = new CompletableFuture<>();
		this.app.billing("10ms").with(SHORT_INTERVAL).start((record) -> {
			Assert.state(Scripted.attempt(record) > 1, "Not yet");
			gate.join();
		});
		this.app.send("orders", "order");
		try {
			this.app.awaitProblem("Scripted.bill", "is stalled",
					this.app.name("bill.retry-0") + "-0@0 has not returned");
		}
		finally {
			gate.complete(null);
		}
		Scenario.eventually().until(this.app::problems, List::isEmpty);
	}

	@Test
	void resultThatNeverCompletesIsAProblemThoughOthersDo() {
		this.app.billing().with(SHORT_INTERVAL).start(Forgetful.class);
		this.app.send("orders", "good", "forgotten", "good too");
		this.app.awaitProblem("is stalled", "-0@1 has been outstanding");
		assertThat(this.app.committed("billing")).isOne();
	}

	@Test
	void pauseAndLongDelayAreNoStalls() {
		this.app.billing("1h").with(SHORT_INTERVAL).start(Billing.class);
		this.app.send("orders", "bad");
		this.app.awaitCommitted("billing", 1);
		this.app.container("billing").pause();
		this.app.send("orders", "good");
		Scenario.eventually().during(Duration.ofMillis(2500)).until(this.app::problems, List::isEmpty);
	}

	@Test
	void errorThatRepeatsIsAProblemAndIsLoggedOnce(CapturedOutput output) {
		this.app.billing().start(Billing.class, BrokenThreadState.class, OwnHandler.class);
		this.app.awaitProblem("The consumer of Billing.bill", "No tenant");
		assertThat(output).containsOnlyOnce("The consumer of Billing.bill");
		this.app.calls.note("mended", "");
		this.app.send("orders", "good");
		this.app.awaitCommitted("billing", 1);
		Scenario.eventually().until(this.app::problems, List::isEmpty);
	}

	@Test
	void executorWithOneThreadIsEnough() {
		this.app.billing("10ms").start(Billing.class, OneThread.class);
		this.app.send("orders", "bad");
		assertThat(this.app.awaitValues("bill.dlq", 1)).containsExactly("bad");
	}

	@Test
	void partitionsAddedToARetryTopicAreSoonRead() throws Exception {
		this.app.billing("10ms").start(Billing.class);
		this.app.awaitMembers("billing.retry", 1);
		this.app.broker.admin()
			.createPartitions(Map.of(this.app.name("bill.retry-0"), NewPartitions.increaseTo(2)))
			.all()
			.get();
		this.app.sendTo("bill.retry-0", 1, null, "good");
		assertThat(this.app.calls.await("billing", 1)).containsExactly("good");
	}

	@Test
	void nackDuringACooperativeRebalanceGoesOn() {
		this.app.channel("orders", "{ partitions: 4 }")
			.billing()
			.with("spring.kafka.listener.ack-mode=manual",
					"spring.kafka.consumer.properties.partition.assignment.strategy="
							+ CooperativeStickyAssignor.class.getName())
			.start(Nacking.class);
		IntStream.range(0, 4).forEach((partition) -> this.app.sendTo("orders", partition, null, "order " + partition));
		this.app.calls.await("nacked", 1);
		this.app.start(Nacking.class);
		this.app.awaitMembers("billing", 2);
		this.app.calls.note("go on", "");
		this.app.awaitCommitted("billing", 4);
		assertThat(this.app.calls.of("billing")).hasSize(4);
	}

	static class Hostile extends RuntimeException {

		@Override
		public String getMessage() {
			throw new NullPointerException();
		}

	}

	static class OversizedMetadata {

		@Bean
		ContainerCustomizer<Object, Object, ConcurrentMessageListenerContainer<Object, Object>> metadata() {
			return (container) -> container.getContainerProperties()
				.setOffsetAndMetadataProvider((listener, offset) -> new OffsetAndMetadata(offset, "x".repeat(5000)));
		}

	}

	static class OneThread {

		@Bean
		ContainerCustomizer<Object, Object, ConcurrentMessageListenerContainer<Object, Object>> executor() {
			ThreadPoolTaskExecutor executor = new ThreadPoolTaskExecutor();
			executor.setDaemon(true);
			executor.initialize();
			return (container) -> container.getContainerProperties().setListenerTaskExecutor(executor);
		}

	}

	static class Forgetful {

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing")
		CompletableFuture<Void> bill(String order) {
			return order.equals("forgotten") ? new CompletableFuture<>() : CompletableFuture.completedFuture(null);
		}

	}

	record BrokenThreadState(Calls calls) implements RecordInterceptor<Object, Object> {

		@Override
		public void setupThreadState(Consumer<?, ?> consumer) {
			Assert.state(!this.calls.of("mended").isEmpty(), "No tenant");
		}

		@Override
		public ConsumerRecord<Object, Object> intercept(ConsumerRecord<Object, Object> record,
				Consumer<Object, Object> consumer) {
			return record;
		}

	}

	record Nacking(Calls calls) {

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing")
		void bill(String order, Acknowledgment acknowledgment) {
			if (this.calls.of("go on").isEmpty()) {
				this.calls.note("nacked", order);
				acknowledgment.nack(Duration.ofMillis(500));
				return;
			}
			this.calls.note("billing", order);
			acknowledgment.acknowledge();
		}

	}

}
