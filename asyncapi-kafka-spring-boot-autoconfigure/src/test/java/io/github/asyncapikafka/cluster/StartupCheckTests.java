package io.github.asyncapikafka.cluster;

import java.util.List;
import java.util.Map;
import java.util.Set;

import io.github.asyncapikafka.testing.NeedsBroker;
import io.github.asyncapikafka.testing.TestBroker;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.annotation.TopicPartition;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Runs on a broker that auto-creates topics, where a careless check would do harm.
 */
@ExtendWith(OutputCaptureExtension.class)
@NeedsBroker
class StartupCheckTests {

	private static final String ALLOW = "asyncapi.kafka.startup.allow-auto-create=true";

	private static final String NO_CREATION = "spring.kafka.admin.auto-create=false";

	private static TestBroker broker;

	private final Shop shop = new Shop();

	@BeforeAll
	static void startBroker() {
		broker = TestBroker.builder()
			.property("auto.create.topics.enable", "true")
			.property("message.max.bytes", "3000000")
			.start();
	}

	@AfterAll
	static void stopBroker() {
		broker.close();
	}

	@ParameterizedTest
	@ValueSource(classes = { Shop.Billing.class, Batch.class, Assigned.class, NotStarted.class })
	void aMissingExternalTopicRefusesEveryKindOfListener(Class<?> listener) {
		MissingTopicsException refusal = Shop.refusal(this.shop.on(broker).withBean(listener),
				MissingTopicsException.class);
		assertThat(refusal).hasMessageContainingAll("must be provisioned", this.shop.orders, "operation 'bill'");
		assertThat(refusal.getAction()).contains("kafka-topics.sh --bootstrap-server " + broker.bootstrapServers()
				+ " --create --topic " + this.shop.orders);
		assertThat(broker.topics()).doesNotContain(this.shop.orders);
	}

	@ParameterizedTest
	@ValueSource(classes = { Shop.Billing.class, Batch.class, Assigned.class, NotStarted.class })
	void aPresentExternalTopicWithoutErrorTopicsStartsEveryKindOfListener(Class<?> listener) {
		broker.createTopics(this.shop.orders);
		this.shop.on(broker).withBean(listener).run((context) -> assertThat(context).hasNotFailed());
	}

	@ParameterizedTest
	@ValueSource(classes = { Shop.Billing.class, Assigned.class, NotStarted.class, DlqReader.class })
	void aMissingExternalDlqRefusesBeforeAnythingIsCreatedOrConsumed(Class<?> listener) {
		broker.createTopics(this.shop.orders);
		broker.send(this.shop.orders, null, "order".getBytes());
		Shop.Billing billing = new Shop.Billing();
		this.shop.errorTopics("retryTopics: 1, retry: {partitions: 1}");
		ApplicationContextRunner runner = (listener == Shop.Billing.class)
				? this.shop.on(broker).withBean(Shop.Billing.class, () -> billing)
				: this.shop.on(broker).withBean(listener);
		assertThat(Shop.refusal(runner, MissingTopicsException.class)).hasMessageContaining(this.shop.dlq)
			.hasMessageNotContaining(this.shop.retry);
		assertThat(broker.topics()).doesNotContain(this.shop.dlq, this.shop.retry);
		assertThat(billing.received).isEmpty();
		assertThat(broker.committed(this.shop.group)).isEmpty();
	}

	@Test
	void aDlqReaderIsRefusedWithEveryMissingTopicNamed() {
		ApplicationContextRunner runner = this.shop.errorTopics(Shop.EXTERNAL_CHAIN)
			.on(broker)
			.withBean(DlqReader.class);
		assertThat(Shop.refusal(runner, MissingTopicsException.class).getDescription())
			.contains("'" + this.shop.orders + "'", this.shop.retry, this.shop.dlq)
			.doesNotContain("unused");
		assertThat(broker.topics()).doesNotContain(this.shop.orders, this.shop.retry, this.shop.dlq);
	}

	@Test
	void aMissingExternalTopicRefusesASender() {
		assertThat(Shop.refusal(this.shop.sending().on(broker), MissingTopicsException.class))
			.hasMessageContaining(this.shop.orders);
	}

	@Test
	void aMissingOwnedDlqRefusesWhenCreationIsOff() {
		broker.createTopics(this.shop.orders);
		ApplicationContextRunner runner = this.shop.errorTopics("dlq: {partitions: 2}")
			.on(broker)
			.withPropertyValues(NO_CREATION);
		assertThat(Shop.refusal(runner, MissingTopicsException.class).getAction())
			.contains("spring.kafka.admin.auto-create", "--topic " + this.shop.dlq + " --partitions 2");
	}

	@Test
	void aMissingOwnedMainTopicOnlyWarnsWhenCreationIsOff(CapturedOutput output) {
		this.shop.channel("partitions: 1")
			.on(broker)
			.withPropertyValues(NO_CREATION)
			.run((context) -> assertThat(context).hasNotFailed());
		assertThat(output).contains("another process may still create it");
		assertThat(broker.topics()).doesNotContain(this.shop.orders);
	}

	@Test
	void anExternalDlqOnABrokerThatAutoCreatesIsRefused() {
		broker.createTopics(this.shop.orders, this.shop.dlq);
		ApplicationContextRunner runner = this.shop.errorTopics("retryTopics: 1, retry: {partitions: 1}")
			.on(broker)
			.withBean(Shop.Billing.class);
		assertThat(Shop.refusal(runner, UnsafeAutoCreateException.class)).hasMessageContainingAll(this.shop.dlq, ALLOW)
			.hasMessageNotContaining(this.shop.retry);
	}

	@Test
	void anExternalDlqStartsWhenAllowedAndIsNeverExpanded(CapturedOutput output) {
		broker.createTopics(this.shop.orders, this.shop.dlq);
		this.shop.errorTopics("dlq: {partitions: 8, x-ownership: external}")
			.on(broker)
			.withPropertyValues(ALLOW)
			.withBean(Shop.Billing.class)
			.run((context) -> assertThat(context).hasNotFailed());
		assertThat(broker.describe(this.shop.dlq).partitions()).hasSize(1);
		assertThat(output).contains("0 created, 2 verified", "Operation 'bill': ", "as group '" + this.shop.group + "'",
				"is too small", "--add-config max.message.bytes=3065536");
	}

	@Test
	void anExternalDlqThatNoListenerWritesStarts() {
		broker.createTopics(this.shop.orders, this.shop.retry, this.shop.dlq);
		this.shop.errorTopics(Shop.EXTERNAL_CHAIN)
			.on(broker)
			.withBean(DlqReader.class)
			.run((context) -> assertThat(context).hasNotFailed());
	}

	@Test
	void ownedErrorTopicsStartAndFitTheBrokersDefaultSize() {
		this.shop.channel("partitions: 1")
			.errorTopics(Shop.OWNED_CHAIN)
			.on(broker)
			.withBean(Shop.Billing.class)
			.run((context) -> assertThat(context).hasNotFailed());
		assertThat(broker.config(this.shop.dlq, "max.message.bytes")).isEqualTo("3065536");
	}

	@Test
	void errorTopicsThatWouldLoseRecordsAreRefused() {
		broker.createTopics(this.shop.orders);
		broker.createTopic(this.shop.retry, 1, Map.of("retention.ms", "100"));
		broker.createTopic(this.shop.dlq, 1, Map.of("cleanup.policy", "compact,delete"));
		assertThat(Shop.refusal(this.shop.errorTopics(Shop.OWNED_CHAIN).on(broker), UnsafeErrorTopicException.class))
			.hasMessageContainingAll("no longer than its delay of 100 ms", "is compacted",
					"--topic " + this.shop.dlq + " --add-config cleanup.policy=delete");
	}

	@Test
	void theCheckBuildsNoProducer() {
		broker.createTopics(this.shop.orders);
		Set<Thread> before = Thread.getAllStackTraces().keySet();
		this.shop.on(broker)
			.withBean(Shop.Billing.class)
			.run((context) -> assertThat(Thread.getAllStackTraces().keySet())
				.filteredOn((thread) -> !before.contains(thread))
				.extracting(Thread::getName)
				.noneMatch((name) -> name.startsWith("kafka-producer"))
				.filteredOn((name) -> name.startsWith("kafka-admin-client"))
				.hasSize(1));
	}

	static class Batch {

		@KafkaListener(topics = "${orders}", groupId = "${group}", batch = "true")
		void bill(List<String> orders) {
		}

	}

	static class Assigned {

		@KafkaListener(groupId = "${group}", topicPartitions = @TopicPartition(topic = "${orders}", partitions = "0"))
		void bill(String order) {
		}

	}

	static class NotStarted {

		@KafkaListener(topics = "${orders}", groupId = "${group}", autoStartup = "false")
		void bill(String order) {
		}

	}

	static class DlqReader {

		@KafkaListener(topics = "${dlq}", groupId = "${group}-audit")
		void audit(String order) {
		}

	}

}
