package io.github.asyncapikafka.cluster;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

import io.github.asyncapikafka.testing.NeedsBroker;
import io.github.asyncapikafka.testing.TestBroker;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.annotation.RetryableTopic;
import org.springframework.kafka.config.TopicBuilder;
import org.springframework.kafka.core.KafkaAdmin;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

@ExtendWith(OutputCaptureExtension.class)
@NeedsBroker
class TopicCreationTests {

	private final TestBroker broker = TestBroker.shared();

	private final Shop shop = new Shop();

	@Test
	void createsOwnedTopicsAsDescribed(CapturedOutput output) {
		this.shop.channel("partitions: 3, replicas: 1, topicConfiguration: {retention.ms: 86400000}")
			.errorTopics(Shop.OWNED_CHAIN)
			.on(this.broker)
			.run((context) -> assertThat(context).hasNotFailed());
		assertThat(this.broker.describe(this.shop.orders).partitions()).hasSize(3);
		assertThat(this.broker.config(this.shop.orders, "retention.ms")).isEqualTo("86400000");
		assertThat(this.broker.config(this.shop.dlq, "max.message.bytes")).isEqualTo("1114124");
		assertThat(this.broker.topics()).contains(this.shop.retry).doesNotContain(this.shop.orders + ".unused");
		assertThat(output).contains("3 created, 0 verified").doesNotContain("Drift", "too small");
	}

	@Test
	void neverAltersAnExistingTopic(CapturedOutput output) {
		this.broker.createTopic(this.shop.orders, 1, Map.of("retention.ms", "5000"));
		this.shop.channel("partitions: 8, topicConfiguration: {retention.ms: 86400000}")
			.on(this.broker)
			.withPropertyValues("spring.kafka.admin.modify-topic-configs=true")
			.run((context) -> context.getBean(KafkaAdmin.class).initialize());
		assertThat(this.broker.describe(this.shop.orders).partitions()).hasSize(1);
		assertThat(this.broker.config(this.shop.orders, "retention.ms")).isEqualTo("5000");
		assertThat(output).contains("has partitions=1, but should have 8",
				"--alter --topic " + this.shop.orders + " --add-config retention.ms=86400000");
	}

	@Test
	void keyOrderNeedsARealMainTopicThatOutlastsAllDelays(CapturedOutput output) {
		this.broker.createTopic(this.shop.orders, 1, Map.of("retention.ms", "180000"));
		ApplicationContextRunner runner = this.shop.errorTopics(
				"retryTopics: 2, x-retryDelays: [1m, 2m], x-ordering: key, retry: {partitions: 1}, dlq: {partitions: 1}")
			.on(this.broker)
			.withBean(Shop.Billing.class);
		assertThat(Shop.refusal(runner, UnsafeErrorTopicException.class)).hasMessageContainingAll("key order",
				"--topic " + this.shop.orders + " --add-config retention.ms=604980000");
		this.broker.configure(this.shop.orders, "retention.ms", "180001");
		runner.run((context) -> assertThat(context).hasNotFailed());
		assertThat(output).contains("then " + this.shop.dlq + "; in key order");
	}

	@Test
	void aFailedCreationStopsStartup() {
		assertThat(Shop.refusal(this.shop.channel("replicas: 2").on(this.broker), TopicCreationException.class))
			.hasMessageContainingAll(this.shop.orders, "operation 'bill'", "asyncapi.kafka.replicas");
	}

	@Test
	void anInvalidSettingStopsStartupWithTheBrokersReason() {
		this.shop.channel("topicConfiguration: {retention.hours: 1}");
		assertThat(Shop.refusal(this.shop.on(this.broker), TopicCreationException.class))
			.hasMessageContainingAll(this.shop.orders, "retention.hours");
	}

	@Test
	void instancesThatStartTogetherAllSucceed() {
		CyclicBarrier together = new CyclicBarrier(4);
		ApplicationContextRunner runner = this.shop.channel("partitions: 2")
			.errorTopics(Shop.OWNED_CHAIN)
			.on(this.broker)
			.withBean(SmartInitializingSingleton.class,
					() -> () -> assertThat(catchThrowable(() -> together.await(60, TimeUnit.SECONDS))).isNull());
		IntStream.range(0, 4)
			.mapToObj((instance) -> CompletableFuture.runAsync(
					() -> runner.run((context) -> assertThat(context).hasNotFailed()),
					(task) -> new Thread(task).start()))
			.toList()
			.forEach(CompletableFuture::join);
		assertThat(this.broker.topics()).contains(this.shop.orders, this.shop.retry, this.shop.dlq);
	}

	@Test
	void aDerivedSizeFitsTheRealMainTopic(CapturedOutput output) {
		this.broker.createTopic(this.shop.orders, 1, Map.of("max.message.bytes", "5000000"));
		this.shop
			.errorTopics(
					"retryTopics: 1, retry: {topicConfiguration: {max.message.bytes: 2000000}}, dlq: {partitions: 1}")
			.on(this.broker)
			.run((context) -> assertThat(context.getBean(ClusterMonitor.class).status().drift()).isEmpty());
		assertThat(this.broker.config(this.shop.dlq, "max.message.bytes")).isEqualTo("5065536");
		assertThat(this.broker.config(this.shop.retry, "max.message.bytes")).isEqualTo("2000000");
		assertThat(output).contains("--topic " + this.shop.retry + " --add-config max.message.bytes=5065536")
			.doesNotContain("--topic " + this.shop.dlq);
	}

	@Test
	void theApplicationsOwnTopicsAndPredicateWorkAsWithoutTheStarter() {
		String own = TestBroker.uniqueName("own");
		String vetoed = TestBroker.uniqueName("vetoed");
		this.broker.createTopic(own, 1);
		this.shop.channel("partitions: 1")
			.on(this.broker)
			.withBean("own", NewTopic.class, () -> TopicBuilder.name(own).partitions(2).build())
			.withBean("vetoed", NewTopic.class, () -> TopicBuilder.name(vetoed).build())
			.withUserConfiguration(LatePredicate.class)
			.run((context) -> assertThat(context).hasNotFailed());
		await().untilAsserted(() -> assertThat(this.broker.describe(own).partitions()).hasSize(2));
		assertThat(this.broker.topics()).contains(this.shop.orders).doesNotContain(vetoed);
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void aNewTopicBeanForAnExternalTopicStopsStartupBeforeAnyCreation(boolean lazy) {
		String own = TestBroker.uniqueName("own");
		ApplicationContextRunner runner = this.shop.errorTopics(Shop.OWNED_CHAIN)
			.on(this.broker)
			.withBean("own", NewTopic.class, () -> TopicBuilder.name(own).build())
			.withBean("foreign", NewTopic.class, () -> TopicBuilder.name(this.shop.orders).build(),
					(definition) -> definition.setLazyInit(lazy));
		assertThat(Shop.refusal(runner, ExternalTopicDeclaredException.class)).hasMessageContainingAll("'foreign'",
				this.shop.orders);
		assertThat(this.broker.topics()).doesNotContain(own, this.shop.orders, this.shop.dlq);
	}

	@Test
	void aGroupOfNewTopicsIsGuardedEvenUnderTheApplicationsOwnPredicate() {
		ApplicationContextRunner runner = this.shop.on(this.broker)
			.withBean(KafkaAdmin.NewTopics.class,
					() -> new KafkaAdmin.NewTopics(TopicBuilder.name(this.shop.orders).build()))
			.withUserConfiguration(LatePredicate.class);
		assertThat(Shop.refusal(runner, ExternalTopicDeclaredException.class)).hasMessageContaining(this.shop.orders);
		assertThat(this.broker.topics()).doesNotContain(this.shop.orders);
	}

	@Test
	void aKafkaAdminThatAPostProcessorNeedsIsGuarded() {
		ApplicationContextRunner runner = this.shop.on(this.broker)
			.withBean(KafkaAdmin.NewTopics.class,
					() -> new KafkaAdmin.NewTopics(TopicBuilder.name(this.shop.orders).build()))
			.withBean(NeededEarly.class);
		assertThat(Shop.refusal(runner, ExternalTopicDeclaredException.class)).hasMessageContaining(this.shop.orders);
		assertThat(this.broker.topics()).doesNotContain(this.shop.orders);
	}

	@Test
	void retryableTopicDoesNotExpandAnExternalTopic() {
		this.broker.createTopic(this.shop.orders, 1);
		this.shop.on(this.broker)
			.withBean(ThreadPoolTaskScheduler.class)
			.withBean(Retrying.class)
			.run((context) -> assertThat(context).hasNotFailed());
		assertThat(this.broker.topics()).contains(this.shop.orders + "-dlt");
		assertThat(this.broker.describe(this.shop.orders).partitions()).hasSize(1);
	}

	static class LatePredicate {

		LatePredicate(KafkaAdmin admin) {
			admin.setCreateOrModifyTopic((topic) -> !topic.name().startsWith("vetoed"));
		}

	}

	static class Retrying {

		@RetryableTopic(numPartitions = "4")
		@KafkaListener(topics = "${orders}", groupId = "${group}", autoStartup = "false")
		void bill(String order) {
		}

	}

	record NeededEarly(KafkaAdmin admin) implements BeanPostProcessor {

	}

}
