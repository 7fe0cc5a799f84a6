package io.github.asyncapikafka.cluster;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;

import io.github.asyncapikafka.deadletter.Backlog;
import io.github.asyncapikafka.deadletter.DeadLetters;
import io.github.asyncapikafka.inspection.TopicState;
import io.github.asyncapikafka.support.Billing;
import io.github.asyncapikafka.support.Calls;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.testing.NeedsBroker;
import io.github.asyncapikafka.testing.TestBroker;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.core.ABSwitchCluster;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.core.ProducerFactory;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * The application's own cluster is the shared broker, and a second one is started here.
 */
@ExtendWith(OutputCaptureExtension.class)
@NeedsBroker
class SeveralClustersTests {

	private static final AclOperation[] ALL = { AclOperation.ALL };

	private static TestBroker second;

	private final Scenario app = new Scenario();

	@BeforeAll
	static void startBroker() {
		second = TestBroker.builder().sasl("old", "new").start();
		for (String user : List.of("old", "new")) {
			second.grant(user, ResourceType.TOPIC, "*", ALL);
			second.grant(user, ResourceType.GROUP, "*", ALL);
		}
	}

	@AfterAll
	static void stopBroker() {
		second.close();
	}

	@AfterEach
	void close() {
		this.app.close();
	}

	@Test
	void topicsForwardsAndHealthFollowEachListener(CapturedOutput output) {
		this.app.billing()
			.operation("ship", "parcels", "shipping", "10ms")
			.channel("scans", "{}")
			.receive("track", "scans", "tracking", "")
			.start(Billing.class, Elsewhere.class, ExternalTopicProvisioner.class);
		assertThat(ownTopics(this.app.broker)).containsExactlyInAnyOrder("orders", "bill.dlq");
		assertThat(ownTopics(second)).containsExactlyInAnyOrder("parcels", "ship.retry-0", "ship.dlq", "scans");
		assertThat(output).contains("Kafka topics at " + second.bootstrapServers() + " are ready");
		this.app.send("orders", "bad order");
		second.send(this.app.name("parcels"), null, Scenario.bytes("bad parcel"));
		assertThat(this.app.awaitValues("bill.dlq", 1)).containsExactly("bad order");
		awaitDeadLetters(second, "ship.dlq", "bad parcel");
		DeadLetters deadLetters = this.app.bean(DeadLetters.class);
		assertThat(deadLetters.backlogs()).extracting(Backlog::pending).containsExactly(1L, 1L);
		assertThat(deadLetters.discard("ship", 1).await(Duration.ofSeconds(60)).records()).isOne();
		assertThat(ownTopics(second)).contains("ship.journal");
		assertThat(status().problems()).isEmpty();
		second.deleteTopic(this.app.name("scans"));
		Scenario.eventually()
			.untilAsserted(() -> assertThat(status().problems()).singleElement()
				.asString()
				.contains(this.app.name("scans"), "is missing", second.bootstrapServers()));
	}

	@Test
	void afterAFailoverNothingWaitsForTheClusterThatWasLeft() {
		TestBroker first = TestBroker.builder().start();
		try (Scenario app = new Scenario(first)) {
			ABSwitchCluster clusters = new ABSwitchCluster(first.bootstrapServers(),
					this.app.broker.bootstrapServers());
			try (first) {
				app.with("spring.application.name=" + app.prefix);
				app.billing().start(Billing.class);
				app.bean(DefaultKafkaConsumerFactory.class).setBootstrapServersSupplier(clusters);
				app.send("orders", "bad before");
				app.awaitCommitted("billing", 1);
				assertThat(producersOf(app)).hasSize(1);
				app.container("billing").stop();
			}
			TestBroker standby = this.app.broker;
			standby.createTopics(app.name("orders"), app.name("bill.dlq"));
			Uuid dlq = standby.describe(app.name("bill.dlq")).topicId();
			clusters.secondary();
			app.container("billing").start();
			standby.send(app.name("orders"), null, Scenario.bytes("bad after"));
			Scenario.eventually().untilAsserted(() -> {
				assertThat(standby.records(app.name("bill.dlq"))).hasSize(1);
				ClusterStatus status = app.bean(ClusterMonitor.class).status();
				assertThat(status.topics().get(app.name("bill.dlq")).id()).isEqualTo(dlq);
				assertThat(status.problems()).isEmpty();
				assertThat(status.recreated()).isEmpty();
				assertThat(app.problems()).isEmpty();
				assertThat(producersOf(app)).hasSize(1);
			});
		}
	}

	@Test
	void rotatedCredentialsReachTheForwarderAndTheChecks() {
		try (Scenario app = new Scenario(second).with(second.springProperties("old"))) {
			app.billing().start(Billing.class);
			app.send("orders", "bad before");
			app.awaitCommitted("billing", 1);
			Map<String, Object> credentials = Map.of("sasl.jaas.config",
					second.clientProperties("new").get("sasl.jaas.config"));
			app.container("billing").stop();
			ConsumerFactory<?, ?> consumers = app.bean(ConsumerFactory.class);
			consumers.updateConfigs(credentials);
			app.container("billing").start();
			app.awaitMembers("billing", 1);
			// Later than the consumers, so that the forwarder has to notice by itself
			ProducerFactory<?, ?> producers = app.bean(ProducerFactory.class);
			producers.updateConfigs(credentials);
			second.revoke("old", ResourceType.TOPIC, "*", ALL);
			try {
				Instant revoked = Instant.now();
				app.send("orders", "bad after");
				assertThat(app.awaitValues("bill.dlq", 2)).containsExactly("bad before", "bad after");
				ClusterStatus status = Scenario.eventually()
					.until(app.bean(ClusterMonitor.class)::status, (latest) -> latest.inspectedAt().isAfter(revoked));
				assertThat(status.topics().values()).allMatch(TopicState::isPresent);
			}
			finally {
				second.grant("old", ResourceType.TOPIC, "*", ALL);
			}
		}
	}

	private ClusterStatus status() {
		return this.app.bean(ClusterMonitor.class).status();
	}

	private static List<String> producersOf(Scenario app) {
		return Thread.getAllStackTraces()
			.keySet()
			.stream()
			.map(Thread::getName)
			.filter((name) -> name.contains(app.prefix + "-asyncapi-forwarder-"))
			.toList();
	}

	private void awaitDeadLetters(TestBroker broker, String dlq, String... values) {
		Scenario.eventually()
			.untilAsserted(() -> assertThat(broker.records(this.app.name(dlq)))
				.extracting((record) -> Scenario.text(record.value()))
				.containsExactly(values));
	}

	private List<String> ownTopics(TestBroker broker) {
		String prefix = this.app.name("");
		return broker.topics()
			.stream()
			.filter((topic) -> topic.startsWith(prefix))
			.map((topic) -> topic.substring(prefix.length()))
			.toList();
	}

	record Elsewhere(Calls calls) {

		@Bean
		static ConcurrentKafkaListenerContainerFactory<String, String> secondCluster() {
			Map<String, Object> properties = second.clientProperties("new");
			properties.put("auto.offset.reset", "earliest");
			var factory = new ConcurrentKafkaListenerContainerFactory<String, String>();
			factory.setConsumerFactory(
					new DefaultKafkaConsumerFactory<>(properties, StringDeserializer::new, StringDeserializer::new));
			return factory;
		}

		@KafkaListener(topics = "${p}.parcels", groupId = "${p}.shipping", containerFactory = "secondCluster")
		void ship(String parcel) {
			this.calls.handle("shipping", parcel);
		}

		@KafkaListener(topics = "${p}.scans", groupId = "${p}.tracking", containerFactory = "secondCluster")
		void track(String scan) {
			this.calls.note("tracking", scan);
		}

	}

}
