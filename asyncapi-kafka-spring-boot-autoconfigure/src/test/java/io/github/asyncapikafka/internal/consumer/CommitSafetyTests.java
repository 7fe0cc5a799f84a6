package io.github.asyncapikafka.internal.consumer;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

import io.github.asyncapikafka.support.Billing;
import io.github.asyncapikafka.support.Calls;
import io.github.asyncapikafka.support.FailedForwards;
import io.github.asyncapikafka.support.PickyDeserializer;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.testing.NeedsBroker;
import io.micrometer.observation.ObservationRegistry;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.event.ConsumerStoppedEvent;
import org.springframework.kafka.listener.ConsumerAwareRebalanceListener;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.listener.RecordInterceptor;
import org.springframework.kafka.support.Acknowledgment;
import org.springframework.kafka.support.micrometer.KafkaRecordReceiverContext;
import org.springframework.util.Assert;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * The paths on which Spring Kafka's container would commit past a record that has been
 * neither handled nor forwarded.
 */
@NeedsBroker
class CommitSafetyTests {

	private final Scenario app = new Scenario().errorTopics("{ x-ownership: external }").with("auto-startup=false");

	private final String dlq = this.app.name("bill.dlq");

	private MessageListenerContainer container;

	@AfterEach
	void close() {
		this.app.close();
	}

	@ParameterizedTest
	@ValueSource(strings = { "classic", "consumer" })
	void errorInAListenerIsAProblemAndLosesNothing(String protocol) {
		this.app.groupProtocol(protocol);
		start(Fatal.class);
		this.app.broker.deleteTopic(this.dlq);
		consume("good", "bad", "good too", "fatal", "last");
		awaitStoppedAbnormally();
		this.app.calls.await("stopped", 1);
		assertThat(this.app.committed("billing")).isEqualTo(1);
		this.app.broker.createTopics(this.dlq);
		this.container.start();
		this.app.awaitCommitted("billing", 5);
		assertThat(this.app.values("bill.dlq")).containsExactly("bad");
		Scenario.eventually().until(this.app::problems, List::isEmpty);
	}

	@Test
	void acknowledgmentFromBeforeARebalanceDoesNotPassAnAbandonedForward() {
		this.app.with("spring.kafka.listener.ack-mode=manual");
		start(LateAcknowledgment.class, FailedForwards.class);
		this.app.broker.deleteTopic(this.dlq);
		consume("bad", "good");
		// A rebalance does not wait for so old a forward, and fits into one poll
		this.app.calls.await("forwardFailed", 7);
		this.container.enforceRebalance();
		this.app.calls.await("paused", 1);
		this.container.stop();
		assertThat(this.app.calls.of("billing")).hasSize(2);
		assertThat(this.app.committed("billing")).isZero();
	}

	@Test
	void futureThatFailsDuringShutdownIsNotCommittedWithoutItsForward() {
		Pending listener = start(Pending.class).getBean(Pending.class);
		this.app.broker.deleteTopic(this.dlq);
		consume("first", "second");
		this.app.calls.await("billing", 2);
		listener.results.get("first").completeExceptionally(new IllegalStateException());
		CompletableFuture<Void> stopped = new CompletableFuture<>();
		this.container.stop(() -> stopped.complete(null));
		Scenario.eventually().until(() -> !this.container.isRunning());
		listener.results.get("second").completeExceptionally(new IllegalStateException());
		stopped.join();
		assertThat(this.app.committed("billing")).isZero();
	}

	@Test
	void recordInterceptorThatThrowsFailsOnlyItsRecord() {
		this.app.with("spring.kafka.consumer.value-deserializer=" + PickyDeserializer.class.getName());
		start(Billing.class, ThrowingInterceptor.class);
		consume("first", "refused", "poison", "untidy", "last");
		this.app.send("orders", "later");
		this.app.awaitCommitted("billing", 6);
		assertThat(this.app.values("bill.dlq")).containsExactly("refused", "poison");
		assertThat(this.app.calls.of("billing")).containsExactly("first", "untidy", "last", "later");
	}

	@Test
	void observationThatCannotBeginHoldsItsRecordAndIsAProblem() {
		this.app.with("spring.kafka.listener.observation-enabled=true");
		start(Billing.class, ThrowingObservation.class);
		consume("first", "unobservable", "last");
		Scenario.eventually()
			.untilAsserted(() -> assertThat(this.app.problems()).singleElement().asString().contains("Cannot observe"));
		this.app.awaitCommitted("billing", 1);
		assertThat(this.app.calls.of("billing")).containsExactly("first");
	}

	@Test
	void listenerWhoseOwnCommitFailsHasFailed() {
		start(Committing.class);
		consume("order");
		this.app.awaitCommitted("billing", 1);
		assertThat(this.app.values("bill.dlq")).containsExactly("order");
	}

	private ConfigurableApplicationContext start(Class<?>... sources) {
		this.app.broker.createTopics(this.dlq);
		ConfigurableApplicationContext context = this.app.billing().start(sources);
		this.container = context.getBean(KafkaListenerEndpointRegistry.class).getListenerContainer("billing");
		return context;
	}

	/** The container starts last, so that one poll returns all records. */
	private void consume(String... values) {
		this.app.send("orders", values);
		this.container.start();
	}

	private void awaitStoppedAbnormally() {
		Scenario.eventually()
			.untilAsserted(() -> assertThat(this.app.problems())
				.anyMatch((problem) -> problem.contains(".bill in group") && problem.contains("stopped abnormally")));
	}

	record Fatal(Calls calls) {

		@KafkaListener(id = "billing", topics = "${p}.orders", groupId = "${p}.billing", autoStartup = "false")
		void bill(String order) {
			this.calls.handle("billing", order);
			if (order.equals("fatal") && this.calls.times("billing", order).size() == 1) {
				throw new NoClassDefFoundError("com/example/Missing");
			}
		}

		@org.springframework.context.event.EventListener
		void stopped(ConsumerStoppedEvent event) {
			this.calls.note("stopped", "");
		}

	}

	static class LateAcknowledgment implements ConsumerAwareRebalanceListener {

		private final Calls calls;

		private Acknowledgment last;

		LateAcknowledgment(Calls calls) {
			this.calls = calls;
		}

		@KafkaListener(id = "billing", topics = "${p}.orders", groupId = "${p}.billing", autoStartup = "false")
		void bill(String order, Acknowledgment acknowledgment) {
			this.calls.handle("billing", order);
			this.last = acknowledgment;
		}

		@Override
		public void onPartitionsRevokedAfterCommit(Consumer<?, ?> consumer, Collection<TopicPartition> partitions) {
			this.last.acknowledge();
		}

		@Override
		public void onPartitionsAssigned(Consumer<?, ?> consumer, Collection<TopicPartition> partitions) {
			if (this.last != null) {
				consumer.pause(partitions);
				this.calls.note("paused", "");
			}
		}

	}

	static class Pending {

		final Map<String, CompletableFuture<Void>> results = Map.of("first", new CompletableFuture<>(), "second",
				new CompletableFuture<>());

		private final Calls calls;

		Pending(Calls calls) {
			this.calls = calls;
		}

		@KafkaListener(id = "billing", topics = "${p}.orders", groupId = "${p}.billing", autoStartup = "false")
		CompletableFuture<Void> bill(String order) {

			this.calls.note("billing", order);
			return this.results.get(order);
		}

	}

	static class ThrowingInterceptor implements RecordInterceptor<Object, Object> {

		@Override
		public ConsumerRecord<Object, Object> intercept(ConsumerRecord<Object, Object> record,
				Consumer<Object, Object> consumer) {
			Assert.state(!((String) record.value()).equals("refused"), "No tenant");
			return record;
		}

		@Override
		public void afterRecord(ConsumerRecord<Object, Object> record, Consumer<Object, Object> consumer) {
			Assert.state(!"untidy".equals(record.value()), "Cannot tidy up");
		}

	}

	static class ThrowingObservation {

		@Bean
		ObservationRegistry observationRegistry() {
			ObservationRegistry registry = ObservationRegistry.create();
			registry.observationConfig().observationHandler((context) -> {
				Assert.state(!(context instanceof KafkaRecordReceiverContext received
						&& received.getRecord().value().equals("unobservable")), "Cannot observe");
				return true;
			});
			return registry;
		}

	}

	static class Committing {

		@KafkaListener(id = "billing", topics = "${p}.orders", groupId = "${p}.billing", autoStartup = "false")
		void bill(ConsumerRecord<String, String> record, Consumer<?, ?> consumer) {
			consumer.commitSync(Map.of(new TopicPartition(record.topic(), record.partition()),
					new OffsetAndMetadata(record.offset() + 1, "too long".repeat(1000))));
		}

	}

}
