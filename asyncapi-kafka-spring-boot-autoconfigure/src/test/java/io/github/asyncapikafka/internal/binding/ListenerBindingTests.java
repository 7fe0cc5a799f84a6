package io.github.asyncapikafka.internal.binding;

import java.time.Duration;

import io.github.asyncapikafka.internal.wire.WireRecords;
import io.github.asyncapikafka.support.Billing;
import io.github.asyncapikafka.support.Calls;
import io.github.asyncapikafka.support.OwnHandler;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.testing.NeedsBroker;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;
import org.springframework.kafka.annotation.EnableKafkaRetryTopic;
import org.springframework.kafka.annotation.KafkaHandler;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.annotation.KafkaListenerConfigurer;
import org.springframework.kafka.annotation.RetryableTopic;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.config.KafkaListenerEndpointRegistrar;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.kafka.listener.ConsumerAwareRebalanceListener;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.listener.adapter.RecordMessagingMessageListenerAdapter;
import org.springframework.kafka.retrytopic.DestinationTopic;
import org.springframework.kafka.retrytopic.RetryTopicConfiguration;
import org.springframework.kafka.retrytopic.RetryTopicConfigurationSupport;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

import static org.assertj.core.api.Assertions.assertThat;

@ExtendWith(OutputCaptureExtension.class)
@NeedsBroker
class ListenerBindingTests {

	@AutoClose
	private final Scenario app = new Scenario();

	@Test
	void recordsSucceedRecoverOrReachTheDlq() {
		ConfigurableApplicationContext context = this.app.billing("100ms", "100ms").start(Billing.class);
		this.app.send("orders", "bad", "flaky", "good");
		assertThat(this.app.awaitValues("bill.dlq", 1)).containsExactly("bad");
		assertThat(this.app.values("bill.retry-0")).containsExactly("bad", "flaky");
		assertThat(this.app.values("bill.retry-1")).containsExactly("bad");
		assertThat(this.app.calls.of("billing")).containsExactly("bad", "flaky", "good", "bad", "flaky", "bad");
		this.app.awaitCommitted("billing", 3);
		this.app.awaitCommitted("billing.retry", 3);
		assertThat(this.app.committed("billing.dlq")).isZero();
		assertThat(context.getBean(KafkaListenerEndpointRegistry.class).getListenerContainerIds())
			.containsExactly("billing");
	}

	@Test
	void eachOperationHasAConfigurationBeanWithItsDelays() {
		RetryTopicConfiguration configuration = this.app.billing("1s", "1s", "48h")
			.start()
			.getBean("asyncApiRetry.bill", RetryTopicConfiguration.class);
		assertThat(configuration.hasConfigurationForTopics(new String[] { this.app.name("orders") })).isTrue();
		assertThat(configuration.hasConfigurationForTopics(new String[] { "other" })).isFalse();
		assertThat(configuration.forKafkaTopicAutoCreation()).hasFieldOrPropertyWithValue("shouldCreateTopics", false);
		assertThat(configuration.getDestinationTopicProperties()).map(DestinationTopic.Properties::delay)
			.containsExactly(0L, 1000L, 1000L, Duration.ofHours(48).toMillis(), 0L);
	}

	@Test
	void twoGroupsOnOneTopicHaveSeparateChains() {
		this.app.billing("50ms").operation("ship", "orders", "shipping").start(Billing.class, Shipping.class);
		this.app.send("orders", "flaky");
		assertThat(this.app.awaitValues("ship.dlq", 1)).containsExactly("flaky");
		this.app.awaitCommitted("billing.retry", 1);
		assertThat(this.app.calls.of("billing")).hasSize(2);
		assertThat(this.app.calls.of("shipping")).hasSize(1);
		assertThat(this.app.values("bill.dlq")).isEmpty();
	}

	@Test
	void listenerOnSeveralTopicsUsesEachTopicsChainAndLeavesTheOthersAlone() {
		this.app.broker.createTopic(this.app.name("notes"), 1);
		this.app.billing("50ms")
			.operation("refund", "refunds", "billing", "50ms", "50ms")
			.start(SeveralTopics.class, OwnHandler.class);
		this.app.send("orders", "bad order");
		this.app.send("refunds", "bad refund");
		this.app.send("notes", "bad note");
		assertThat(this.app.awaitValues("bill.dlq", 1)).containsExactly("bad order");
		assertThat(this.app.awaitValues("refund.dlq", 1)).containsExactly("bad refund");
		assertThat(this.app.calls.await("handler", 1)).containsExactly("bad note");
		assertThat(this.app.calls.times("several", "bad order")).hasSize(2);
		assertThat(this.app.calls.times("several", "bad refund")).hasSize(3);
	}

	@Test
	void listenerThatAPostProcessorNeedsIsBound() {
		this.app.billing().start(NeededEarly.class);
		this.app.send("orders", "bad");
		assertThat(this.app.awaitValues("bill.dlq", 1)).containsExactly("bad");
	}

	@ParameterizedTest
	@ValueSource(strings = { "spring.kafka.client-id", "spring.kafka.listener.client-id" })
	void retryConsumerHasAClientIdOfItsOwn(String property) {
		KafkaListenerEndpointRegistry registry = this.app.billing("50ms")
			.with(property + "=shop")
			.start(Billing.class)
			.getBean(KafkaListenerEndpointRegistry.class);
		assertThat(registry.getListenerContainers()).flatMap((container) -> container.metrics().keySet())
			.containsExactlyInAnyOrder("shop-0", "shop.retry-0");
	}

	@Test
	void replacedErrorHandlerIsNamedOnce(CapturedOutput output) {
		this.app.billing("50ms").start(Billing.class, OwnHandler.class);
		assertThat(output).containsOnlyOnce("DefaultErrorHandler only sees errors that concern no record");
	}

	@ParameterizedTest
	@ValueSource(classes = { ClassLevel.class, DefaultGroup.class, NeededByItsFactory.class, IdAsGroup.class,
			CustomFactory.class, ConfiguredDefaultFactory.class, AssignedPartitions.class, SelfReferring.class })
	void listenerIsBoundHoweverItIsDeclared(Class<?> listener) {
		this.app.billing("50ms")
			.with((listener == DefaultGroup.class || listener == NeededByItsFactory.class)
					? "spring.kafka.consumer.group-id=${p}.billing" : "unused=1")
			.start(listener);
		this.app.send("orders", "bad");
		assertThat(this.app.awaitValues("bill.dlq", 1)).containsExactly("bad");
		assertThat(this.app.calls.of("billing")).containsExactly("bad", "bad");
		this.app.awaitCommitted("billing", 1);
	}

	@Test
	void operationWithoutAGroupBindsToTheOneThatListens() {
		ConfigurableApplicationContext context = this.app.operation("bill", "orders", null, "50ms")
			.start(Billing.class);
		this.app.send("orders", "bad");
		assertThat(this.app.awaitValues("bill.dlq", 1)).containsExactly("bad");
		assertThat(context.getBean(ListenerBindings.class).all()).singleElement().satisfies((binding) -> {
			assertThat(binding.listener()).isEqualTo("Billing.bill");
			assertThat(binding.groupId()).isEqualTo(this.app.name("billing"));
		});
	}

	@Test
	void nonRetryableExceptionGoesStraightToTheDlq() {
		this.app.billing("50ms")
			.with("asyncapi.kafka.operations.bill.non-retryable=java.lang.IllegalStateException")
			.start(Billing.class);
		this.app.send("orders", "bad");
		assertThat(this.app.awaitValues("bill.dlq", 1)).containsExactly("bad");
		assertThat(this.app.values("bill.retry-0")).isEmpty();
	}

	@Test
	void lazyInitializationSparesOnlyTheDocumentsListeners() {
		ConfigurableApplicationContext context = this.app.billing("50ms")
			.with("spring.main.lazy-initialization=true")
			.start(Billing.class, OwnRetry.class);
		this.app.send("orders", "bad");
		assertThat(this.app.awaitValues("bill.dlq", 1)).containsExactly("bad");
		assertThat(context.getBean(KafkaListenerEndpointRegistry.class).getListenerContainerIds())
			.containsExactly("billing");
	}

	@ParameterizedTest
	@ValueSource(classes = { Object.class, OwnSupport.class, EnabledRetryTopics.class })
	void ownRetryableTopicKeepsWorking(Class<?> setUp) {
		this.app.billing("50ms").start(Billing.class, OwnRetry.class, setUp);
		this.app.send("orders", "bad order");
		this.app.send("own", "bad own");
		assertThat(this.app.awaitValues("own-dlt", 1)).containsExactly("bad own");
		assertThat(this.app.awaitValues("bill.dlq", 1)).containsExactly("bad order");
	}

	@Test
	void bootsRetryTopicsServeOnlyTheListenersThatAreNotBound() {
		this.app.broker.createTopics(this.app.name("orders"), this.app.name("orders-retry"),
				this.app.name("orders-dlt"));
		this.app.billing("50ms")
			.with("spring.kafka.retry.topic.enabled=true", "spring.kafka.retry.topic.attempts=2",
					"spring.kafka.retry.topic.backoff.delay=10ms")
			.start(Billing.class, Shipping.class);
		this.app.send("orders", "bad");
		assertThat(this.app.awaitValues("bill.dlq", 1)).containsExactly("bad");
		assertThat(this.app.awaitValues("orders-dlt", 1)).containsExactly("bad");
		assertThat(this.app.calls.of("billing")).hasSize(2);
		assertThat(this.app.calls.of("shipping")).hasSize(2);
	}

	@Test
	void listenersOutsideTheDocumentAreUntouched() {
		this.app.broker.createTopic(this.app.name("audit-1"), 1);
		ConfigurableApplicationContext context = this.app.billing("50ms")
			.start(Billing.class, Audit.class, OwnHandler.class);
		this.app.send("audit-1", "bad");
		assertThat(this.app.calls.await("handler", 1)).containsExactly("bad");
		ContainerProperties properties = container(context, "audit").getContainerProperties();
		assertThat(properties.getKafkaConsumerProperties()).isEmpty();
		assertThat(properties.getMessageListener()).isExactlyInstanceOf(RecordMessagingMessageListenerAdapter.class);
	}

	@Test
	void retryContainerStartsPausesAndStopsWithItsListener() {
		ConfigurableApplicationContext context = this.app.billing("50ms")
			.with("auto-startup=false", "asyncapi.kafka.operations.bill.retry-concurrency=2")
			// A consumer that is stopped while it joins stays a member for its session
			.with("spring.kafka.consumer.properties.session.timeout.ms=6000")
			.start(Billing.class);
		MessageListenerContainer main = container(context, "billing");
		ConcurrentMessageListenerContainer<?, ?> retry = (ConcurrentMessageListenerContainer<?, ?>) container(context,
				"billing.retry");
		assertThat(retry.isRunning()).isFalse();

		main.start();
		main.pause();
		Scenario.eventually().until(retry::isPauseRequested);
		main.stop();
		assertThat(retry.isRunning()).isFalse();
		main.resume();
		main.start();
		this.app.send("orders", "bad");
		assertThat(this.app.awaitValues("bill.dlq", 1)).containsExactly("bad");
	}

	@Test
	void operationThatNoListenerReadsIsAWarning(CapturedOutput output) {
		this.app.billing().operation("ship", "orders", "shipping").start(Billing.class);
		assertThat(output).containsOnlyOnce("No listener reads " + this.app.name("orders") + " for operation 'ship'");
	}

	private static MessageListenerContainer container(ApplicationContext context, String id) {
		return context.getBean(KafkaListenerEndpointRegistry.class).getListenerContainer(id);
	}

	private static ConcurrentKafkaListenerContainerFactory<Object, Object> billingFactory(
			ConsumerFactory<Object, Object> consumers, Environment environment) {
		ConcurrentKafkaListenerContainerFactory<Object, Object> factory = new ConcurrentKafkaListenerContainerFactory<>();
		factory.setConsumerFactory(consumers);
		factory.getContainerProperties().setGroupId(environment.resolvePlaceholders("${p}.billing"));
		return factory;
	}

	record Shipping(Calls calls) {

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.shipping")
		void ship(String order) {
			this.calls.handle("shipping", order);
		}

	}

	record SeveralTopics(Calls calls) {

		@KafkaListener(topics = { "${p}.orders", "${p}.refunds", "${p}.notes" }, groupId = "${p}.billing",
				properties = "group.instance.id=one")
		void handle(String value) {
			this.calls.handle("several", value);
		}

	}

	@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing")
	record ClassLevel(Calls calls) {

		@KafkaHandler
		void text(String order) {
			this.calls.handle("billing", order);
		}

		@KafkaHandler(isDefault = true)
		void other(Object order) {
			this.calls.note("billing", "the default handler");
		}

	}

	record DefaultGroup(Calls calls) {

		@KafkaListener(topics = "${p}.orders")
		void bill(String order) {
			this.calls.handle("billing", order);
		}

	}

	record NeededByItsFactory(Calls calls) implements ConsumerAwareRebalanceListener {

		@KafkaListener(topics = "${p}.orders")
		void bill(String order) {
			this.calls.handle("billing", order);
		}

	}

	record IdAsGroup(Calls calls) {

		@KafkaListener(id = "${p}.billing", topics = "${p}.orders")
		void bill(String order) {
			this.calls.handle("billing", order);
		}

	}

	record AssignedPartitions(Calls calls) {

		@KafkaListener(groupId = "${p}.billing",
				topicPartitions = @org.springframework.kafka.annotation.TopicPartition(topic = "${p}.orders",
						partitions = "0"))
		void bill(String order) {
			this.calls.handle("billing", order);
		}

	}

	public record SelfReferring(Calls calls, Environment environment) {

		@KafkaListener(topics = "#{__listener.named('orders')}", groupId = "#{__listener.named('billing')}")
		void bill(String order) {
			this.calls.handle("billing", order);
		}

		public String named(String name) {
			return this.environment.getProperty("p") + "." + name;
		}

	}

	@Import(CustomFactory.Factories.class)
	record CustomFactory(Calls calls) {

		@KafkaListener(topics = "${p}.orders", containerFactory = "custom")
		void bill(String order) {
			this.calls.handle("billing", order);
		}

		static class Factories {

			@Bean
			ConcurrentKafkaListenerContainerFactory<Object, Object> custom(ConsumerFactory<Object, Object> consumers,
					Environment environment) {
				return billingFactory(consumers, environment);
			}

		}

	}

	record ConfiguredDefaultFactory(Calls calls, ConsumerFactory<Object, Object> consumers,
			Environment environment) implements KafkaListenerConfigurer {

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing")
		void bill(String order) {
			this.calls.note("billing", order.replace("intercepted ", ""));
			if (order.startsWith("intercepted")) {
				throw new IllegalStateException();
			}
		}

		@Override
		public void configureKafkaListeners(KafkaListenerEndpointRegistrar registrar) {
			ConcurrentKafkaListenerContainerFactory<Object, Object> factory = billingFactory(this.consumers,
					this.environment);
			factory.setRecordInterceptor((record, consumer) -> WireRecords.with(record, null,
					"intercepted " + record.value(), record.headers()));
			registrar.setContainerFactory(factory);
		}

	}

	record Audit(Calls calls) {

		@KafkaListener(id = "audit", topicPattern = "${p}.audit-.*", groupId = "${p}.audit")
		void audit(String value) {
			this.calls.handle("audit", value);
		}

	}

	record OwnRetry(Calls calls) {

		@RetryableTopic(attempts = "2", backOff = @org.springframework.kafka.annotation.BackOff(delay = 10))
		@KafkaListener(topics = "${p}.own", groupId = "${p}.own")
		void own(String value) {
			this.calls.handle("own", value);
		}

	}

	@Configuration(proxyBeanMethods = false)
	@Import(ThreadPoolTaskScheduler.class)
	static class OwnSupport extends RetryTopicConfigurationSupport {

	}

	@EnableKafkaRetryTopic
	@Import(ThreadPoolTaskScheduler.class)
	static class EnabledRetryTopics {

	}

	@Import(Billing.class)
	record NeededEarly(Billing billing) implements BeanPostProcessor {

	}

}
