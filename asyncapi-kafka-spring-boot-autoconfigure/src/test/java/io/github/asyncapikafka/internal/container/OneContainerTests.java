package io.github.asyncapikafka.internal.container;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

import io.github.asyncapikafka.deadletter.DeadLetterAction;
import io.github.asyncapikafka.deadletter.DeadLetters;
import io.github.asyncapikafka.internal.binding.ListenerBindings;
import io.github.asyncapikafka.support.Billing;
import io.github.asyncapikafka.support.Calls;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.testing.NeedsBroker;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.search.Search;
import org.apache.kafka.clients.consumer.Consumer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.kafka.autoconfigure.DefaultKafkaConsumerFactoryCustomizer;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.config.ContainerCustomizer;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.kafka.listener.ContainerGroupSequencer;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.MessageListener;
import org.springframework.kafka.listener.MessageListenerContainer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * A listener's containers act as one, and share its concurrency.
 */
@NeedsBroker
class OneContainerTests {

	@AutoClose
	private final Scenario app = new Scenario();

	@Test
	void lifecycleReachesEveryPartWhileTheListenerIsBusy() {
		this.app.broker.createTopics(this.app.name("notes"));
		this.app.billing("10ms").with("asyncapi.kafka.operations.bill.retry-concurrency=1").start(TwoTopics.class);
		MessageListenerContainer container = this.app.container("billing");
		assertThat(Stream.of("billing.retry", "billing.other").map(this.app::container)).containsOnly(container);
		this.app.awaitMembers("billing.retry", 1);
		this.app.send("orders", "slow");
		this.app.calls.await("billing", 1);
		container.pause();
		assertThat(container.isContainerPaused()).isFalse();
		this.app.send("bill.retry-0", "waiting");
		this.app.send("notes", "waiting");
		this.app.calls.note("go on", "");
		Scenario.eventually().until(container::isContainerPaused);
		assertThat(this.app.calls.of("billing")).containsExactly("slow");
		container.resume();
		this.app.calls.await("billing", 3);
		container.stop();
		assertThat(container.isChildRunning()).isFalse();
		KafkaListenerEndpointRegistry registry = this.app.bean(KafkaListenerEndpointRegistry.class);
		registry.unregisterListenerContainer("billing");
		assertThat(registry.getListenerContainerIds()).isEmpty();
	}

	@ParameterizedTest
	@CsvSource({ "1, '', 1", "2, '', 2", "1, 1, 2" })
	void concurrencyLimitsAllCallsTogether(int concurrency, String retryConcurrency, int limit) {
		this.app.broker.createTopic(this.app.name("notes"), 2);
		this.app.channel("orders", "{ partitions: 2 }")
			.errorTopics("{ partitions: 2 }")
			.billing("10ms")
			.with("spring.kafka.listener.concurrency=" + concurrency,
					"asyncapi.kafka.operations.bill.retry-concurrency=" + retryConcurrency)
			.start(TwoTopics.class);
		this.app.awaitMembers("billing", 2 * concurrency);
		this.app.sendAll("bill.dlq", 60, (i) -> "letter " + i);
		DeadLetterAction replay = this.app.bean(DeadLetters.class).replay("bill", DeadLetters.ALL);
		Stream.of("orders", "bill.retry-0", "notes").forEach((topic) -> this.app.sendAll(topic, 60, (i) -> topic + i));
		List<String> calls = this.app.calls.await("billing", 240);
		assertThat(replay.await(Duration.ofMinutes(1)).records()).isEqualTo(60);
		assertThat(this.app.bean(TwoTopics.class).most.get()).isEqualTo(limit);
		assertThat(calls.subList(0, 180)).as("no kind waits for all others")
			.anyMatch((value) -> value.startsWith("orders"))
			.anyMatch((value) -> value.startsWith("bill.retry"))
			.anyMatch((value) -> value.startsWith("letter"));
	}

	@Test
	void onlyRetriesWaitUntilTheLastListenerHasStarted() {
		this.app.broker.createTopics(this.app.name("orders"));
		this.app.send("orders", "flaky");
		this.app.billing("10ms")
			.operation("audit", "orders", "audit", "10ms")
			.with("spring.kafka.listener.poll-timeout=1m")
			.start(SlowToStart.class);
		assertThat(this.app.bean(SlowToStart.class).retryConnections).containsExactly(0.0);
		this.app.awaitCommitted("billing", 1);
		this.app.awaitCommitted("audit", 1);
		assertThat(this.app.calls.await("any", 3)).containsOnly("flaky");
	}

	@Test
	void retriesWaitForASlowStartNoLongerThanThePollTimeout() {
		this.app.broker.createTopics(this.app.name("orders"));
		this.app.send("orders", "flaky");
		this.app.billing("10ms")
			.operation("audit", "orders", "audit", "10ms")
			.with("spring.kafka.listener.poll-timeout=100ms")
			.with("calls=2")
			.start(SlowToStart.class);
		assertThat(this.app.bean(SlowToStart.class).retryConnections).singleElement().isNotEqualTo(0.0);
	}

	@Test
	void clientMetersComeAndGoWithTheirConsumers() {
		this.app.billing("10ms").start(Billing.class);
		Search meters = this.app.bean(MeterRegistry.class).find("kafka.consumer.connection.count");
		Scenario.eventually().until(() -> meters.meters().size() == 1);
		this.app.container("billing").stop();
		assertThat(meters.meters()).isEmpty();
		this.app.container("billing").start();
		this.app.send("orders", "flaky");
		// The retry consumer has had a record too
		Scenario.eventually().until(() -> meters.meters().size() == 2);
	}

	@Test
	void sequencerStopsEveryPart() {
		this.app.billing("10ms").with("spring.kafka.listener.poll-timeout=100ms").start(Sequenced.class);
		Scenario.eventually().until(this.app.container("second")::isRunning);
		assertThat(this.app.container("first").isChildRunning()).isFalse();
	}

	@Test
	void listenersMayComeAndGo() {
		this.app.operation("bill", "orders", null, "10ms").start(Prototypes.class);
		for (String order : List.of("bad 1", "bad 2")) {
			this.app.bean(Billing.class);
			this.app.send("orders", order);
			Scenario.eventually().until(() -> this.app.values("bill.dlq").contains(order));
			assertThat(this.app.bean(DeadLetters.class).replay("bill", 1).await(Duration.ofMinutes(1)).records())
				.isOne();
			this.app.container("billing").stop();
			this.app.bean(KafkaListenerEndpointRegistry.class).unregisterListenerContainer("billing");
			assertThat(this.app.bean(ListenerBindings.class).all()).isEmpty();
		}
	}

	@Test
	void methodsThatSplitATopicAreRefused() {
		assertThatThrownBy(() -> this.app.channel("orders", "{ partitions: 2 }").billing("10ms").start(Split.class))
			.rootCause()
			.hasMessageContainingAll("Split.zero", "Split.one", "topicPartitions", "in one method");
	}

	@Test
	void factoryKeepsItsConsumerFactoryAndCustomizesTheContainersThatRun() {
		this.app.billing("10ms").start(Billing.class, Watching.class);
		Watching watching = this.app.bean(Watching.class);
		assertThat(watching.consumerFactories).containsOnly(this.app.bean(ConsumerFactory.class));
		assertThat(watching.containers).containsExactly(this.app.container("billing"));
		assertThat(this.app.container("billing").getContainerProperties().getAckMode())
			.isEqualTo(ContainerProperties.AckMode.BATCH);
	}

	@Test
	void streamFunctionInTheOperationsGroupIsRefused() {
		this.app.billing()
			.with("spring.cloud.stream.bindings.bill-in-0.destination=notes, ${p}.orders",
					"spring.cloud.stream.bindings.bill-in-0.group=${p}.billing",
					"spring.cloud.stream.bindings.audit-in-0.destination=${p}.orders",
					"spring.cloud.stream.bindings.audit-in-0.group=audit");
		assertThatThrownBy(this.app::start).rootCause()
			.hasMessageContainingAll("Spring Cloud Stream", "bill-in-0", "@KafkaListener")
			.hasMessageNotContaining("audit");
	}

	@Test
	void unregisteredContainerInTheOperationsGroupIsStoppedBeforeItReads() {
		this.app.billing().start();
		this.app.send("orders", "bad");
		MessageListenerContainer container = this.app.bean(ConcurrentKafkaListenerContainerFactory.class)
			.createContainer(this.app.name("orders"));
		container.getContainerProperties().setGroupId(this.app.name("billing"));
		container.setupMessageListener((MessageListener<?, ?>) (record) -> this.app.calls.note("billing", ""));
		container.start();
		this.app.awaitProblem("its failed records would not reach them");
		Scenario.eventually().until(() -> !container.isChildRunning());
		assertThat(this.app.calls.of("billing")).isEmpty();
	}

	static class TwoTopics {

		final AtomicInteger most = new AtomicInteger();

		private final AtomicInteger running = new AtomicInteger();

		private final Calls calls;

		TwoTopics(Calls calls) {
			this.calls = calls;
		}

		@KafkaListener(id = "billing", topics = { "${p}.orders", "${p}.notes" }, groupId = "${p}.billing")
		void bill(String order) throws InterruptedException {
			this.most.accumulateAndGet(this.running.incrementAndGet(), Math::max);
			this.calls.note("billing", order);
			if (order.equals("slow")) {
				this.calls.await("go on", 1);
			}
			Thread.sleep(10);
			this.running.decrementAndGet();
		}

	}

	/**
	 * Holds up the start of its second listener until the first has had some calls.
	 */
	static class SlowToStart implements DefaultKafkaConsumerFactoryCustomizer {

		final List<Object> retryConnections = new ArrayList<>();

		private final List<Consumer<?, ?>> consumers = new ArrayList<>();

		private final Calls calls;

		private final int awaited;

		SlowToStart(Calls calls, @Value("${calls:1}") int awaited) {
			this.awaited = awaited;
			this.calls = calls;
		}

		@Override
		public void customize(DefaultKafkaConsumerFactory<?, ?> factory) {
			watch(factory);
		}

		private <K, V> void watch(DefaultKafkaConsumerFactory<K, V> factory) {
			factory.addPostProcessor((consumer) -> {
				this.consumers.add(consumer);
				if (this.consumers.size() == 3) {
					this.calls.await("any", this.awaited);
					this.consumers.get(1).metrics().forEach((name, metric) -> {
						if (name.name().equals("connection-creation-total")) {
							this.retryConnections.add(metric.metricValue());
						}
					});
				}
				return consumer;
			});
		}

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing")
		@KafkaListener(topics = "${p}.orders", groupId = "${p}.audit")
		void handle(String order) {
			this.calls.handle("any", order);
		}

	}

	static class Sequenced {

		@Bean
		static ContainerGroupSequencer sequencer(KafkaListenerEndpointRegistry registry) {
			return new ContainerGroupSequencer(registry, 100, "one", "two");
		}

		@KafkaListener(id = "first", topics = "${p}.orders", groupId = "${p}.billing", containerGroup = "one")
		@KafkaListener(id = "second", topics = "${p}.orders", groupId = "${p}.audit", containerGroup = "two")
		void bill(String order) {
		}

	}

	static class Prototypes {

		@Bean
		@org.springframework.context.annotation.Scope("prototype")
		Billing billing(Calls calls) {
			return new Billing(calls);
		}

	}

	static class Split {

		@KafkaListener(groupId = "${p}.billing",
				topicPartitions = @org.springframework.kafka.annotation.TopicPartition(topic = "${p}.orders",
						partitions = "0"))
		void zero(String order) {
		}

		@KafkaListener(groupId = "${p}.billing",
				topicPartitions = @org.springframework.kafka.annotation.TopicPartition(topic = "${p}.orders",
						partitions = "1"))
		void one(String order) {
		}

	}

	static class Watching
			implements ContainerCustomizer<Object, Object, ConcurrentMessageListenerContainer<Object, Object>> {

		final List<Object> consumerFactories = new ArrayList<>();

		final List<Object> containers = new ArrayList<>();

		private final ApplicationContext context;

		Watching(ApplicationContext context) {
			this.context = context;
		}

		@Override
		public void configure(ConcurrentMessageListenerContainer<Object, Object> container) {
			this.containers.add(container);
			this.consumerFactories
				.add(this.context.getBean(ConcurrentKafkaListenerContainerFactory.class).getConsumerFactory());
		}

	}

}
