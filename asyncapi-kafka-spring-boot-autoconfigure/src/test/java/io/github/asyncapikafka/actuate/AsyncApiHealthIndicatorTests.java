package io.github.asyncapikafka.actuate;

import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import io.github.asyncapikafka.cluster.ClusterMonitor;
import io.github.asyncapikafka.cluster.Shop;
import io.github.asyncapikafka.testing.NeedsBroker;
import io.github.asyncapikafka.testing.TestBroker;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.resource.ResourceType;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

@NeedsBroker
class AsyncApiHealthIndicatorTests {

	private final Shop shop = new Shop();

	@Test
	void isDownWhileAnExternalTopicIsMissingAndThenShowsItWasRecreated() {
		TestBroker broker = TestBroker.shared();
		broker.createTopics(this.shop.orders, this.shop.retry);
		broker.createTopic(this.shop.dlq, 3);
		this.shop.errorTopics(Shop.EXTERNAL_CHAIN).watchedOn(broker.springProperties()).run((context) -> {
			assertThat(health(context).getStatus()).isEqualTo(Status.UP);
			broker.deleteTopic(this.shop.dlq);
			awaitDown(context, "'" + this.shop.dlq + "' (external DLQ of operation 'bill') is missing");

			assertThat(context.getBean(ClusterMonitor.class).missingTopics().get(this.shop.dlq))
				.contains("--partitions 3");
			assertThat(broker.topics()).doesNotContain(this.shop.dlq);
			broker.createTopics(this.shop.dlq);
			awaitUp(context);

			assertThat(health(context).getDetails()).containsEntry("recreated", List.of(this.shop.dlq));
		});
	}

	@Test
	void aDeletedOwnedTopicIsCreatedAgainOnlyWhileCreationIsOn() {
		TestBroker broker = TestBroker.shared();
		ApplicationContextRunner runner = this.shop.channel("partitions: 2").watchedOn(broker.springProperties());
		runner.run((context) -> {
			broker.admin().deleteTopics(List.of(this.shop.orders)).all().get();
			awaitDown(context, "is missing");
			patiently().until(() -> health(context).getDetails().containsKey("recreated"));
			assertThat(broker.describe(this.shop.orders).partitions()).hasSize(2);
		});
		runner.withPropertyValues("spring.kafka.admin.auto-create=false").run((context) -> {
			broker.deleteTopic(this.shop.orders);
			awaitDown(context, "is missing");
			assertThat(broker.topics()).doesNotContain(this.shop.orders);
		});
	}

	@Test
	void driftAndContributedDetailsDoNotTakeItDown() {
		TestBroker broker = TestBroker.shared();
		this.shop.channel("topicConfiguration: {retention.ms: 86400000}")
			.watchedOn(broker.springProperties())
			.withBean(HealthDetails.class, () -> () -> Map.of("deadLetters", 3))
			.run((context) -> {
				assertThat(health(context).getDetails()).doesNotContainKey("drift").containsEntry("deadLetters", 3);
				broker.admin()
					.incrementalAlterConfigs(Map.of(new ConfigResource(ConfigResource.Type.TOPIC, this.shop.orders),
							List.of(new AlterConfigOp(new ConfigEntry("retention.ms", "1000"),
									AlterConfigOp.OpType.SET))))
					.all()
					.get();
				patiently().untilAsserted(() -> assertThat(String.valueOf(health(context).getDetails().get("drift")))
					.contains("has retention.ms=1000, but should have 86400000"));
				assertThat(health(context).getStatus()).isEqualTo(Status.UP);
			});
	}

	@ParameterizedTest
	@ValueSource(booleans = { true, false })
	void isDownWhileABoundContainerHasStoppedAbnormally(boolean errorTopics) {
		TestBroker broker = TestBroker.shared();
		(errorTopics ? this.shop.errorTopics(Shop.OWNED_CHAIN) : this.shop).channel("partitions: 1")
			.watchedOn(broker.springProperties())
			.withBean(Shop.Billing.class)
			.run((context) -> {
				broker.send(this.shop.orders, null, "fatal".getBytes());
				awaitDown(context, "stopped");
				broker.admin()
					.deleteRecords(Map.of(new TopicPartition(this.shop.orders, 0), RecordsToDelete.beforeOffset(1)))
					.all()
					.get();
				context.stop();
				context.start();
				awaitUp(context);
			});
	}

	@Test
	void isDownWhileForwardingFailsOrDescribeIsDenied() {
		try (TestBroker broker = TestBroker.builder().sasl("shop").start()) {
			broker.createTopics(this.shop.orders, this.shop.dlq);
			broker.grant("shop", ResourceType.GROUP, "*", AclOperation.READ);
			broker.grant("shop", ResourceType.TOPIC, this.shop.orders, AclOperation.READ);
			broker.grant("shop", ResourceType.TOPIC, this.shop.dlq, AclOperation.WRITE, AclOperation.DESCRIBE);
			this.shop.errorTopics("dlq: {x-ownership: external}")
				.watchedOn(broker.springProperties("shop"))
				.withBean(Shop.Billing.class)
				.run((context) -> {
					broker.revoke("shop", ResourceType.TOPIC, this.shop.dlq, AclOperation.WRITE);
					broker.send(this.shop.orders, null, "bad".getBytes());
					awaitDown(context, this.shop.dlq);
					broker.revoke("shop", ResourceType.TOPIC, this.shop.dlq, AclOperation.DESCRIBE);
					awaitDown(context, "Describe is denied");
					broker.grant("shop", ResourceType.TOPIC, this.shop.dlq, AclOperation.WRITE);
					awaitUp(context);
					assertThat(broker.records(this.shop.dlq)).hasSize(1);
				});
		}
	}

	@Test
	void staysUpThroughARollingRestartButNotWithoutALeaderOrABroker() {
		try (TestBroker broker = TestBroker.builder().brokers(3).start()) {
			this.shop.channel("partitions: 3, replicas: 3").watchedOn(broker.springProperties()).run((context) -> {
				CompletableFuture<Void> restart = CompletableFuture.runAsync(() -> restartEach(broker));
				Set<Health> notUp = new HashSet<>();
				await().atMost(Duration.ofMinutes(2)).pollInterval(Duration.ofMillis(10)).until(() -> {
					Stream.of(health(context))
						.filter((health) -> !Status.UP.equals(health.getStatus()))
						.forEach(notUp::add);
					return restart.isDone();
				});
				assertThat(restart).isCompleted();
				assertThat(notUp).isEmpty();
			});
			new Shop().channel("partitions: 3, replicas: 1").watchedOn(broker.springProperties()).run((context) -> {
				broker.stop(0);
				awaitDown(context, "has no leader for partitions");
				broker.stop(1);
				broker.stop(2);
				awaitDown(context, "is unreachable");
				IntStream.range(0, 3).forEach(broker::start);
				awaitUp(context);
			});
		}
	}

	private void restartEach(TestBroker broker) {
		for (int node = 0; node < 3; node++) {
			broker.stop(node);
			broker.start(node);
			patiently().until(() -> broker.describe(this.shop.orders)
				.partitions()
				.stream()
				.allMatch((partition) -> partition.isr().size() == 3));
		}
	}

	private static void awaitDown(ApplicationContext context, String cause) {
		patiently().untilAsserted(() -> {
			Health health = health(context);
			assertThat(health.getStatus()).isEqualTo(Status.DOWN);
			assertThat(health.getDetails().get("problems").toString()).contains(cause);
		});
	}

	private static void awaitUp(ApplicationContext context) {
		patiently().untilAsserted(() -> assertThat(health(context)).extracting(Health::getStatus).isEqualTo(Status.UP));
	}

	private static ConditionFactory patiently() {
		return await().atMost(Duration.ofSeconds(45));
	}

	private static Health health(ApplicationContext context) {
		return context.getBean(AsyncApiHealthIndicator.class).health();
	}

}
