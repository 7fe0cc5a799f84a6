package io.github.asyncapikafka.cluster;

import java.util.List;
import java.util.Map;

import io.github.asyncapikafka.inspection.Drift;
import io.github.asyncapikafka.support.Billing;
import io.github.asyncapikafka.support.Calls;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.testing.NeedsBroker;
import io.github.asyncapikafka.testing.TestBroker;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.kafka.annotation.DltHandler;
import org.springframework.kafka.annotation.KafkaListener;

import static io.github.asyncapikafka.support.Scenario.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Runs on a broker with TLS, SASL and ACLs that auto-creates topics.
 */
@NeedsBroker
class SecuredBrokerTests {

	private static TestBroker broker;

	private final Shop shop = new Shop();

	@BeforeAll
	static void startBroker() {
		broker = TestBroker.builder()
			.tls()
			.sasl("shop", "operator", "migrant")
			.property("auto.create.topics.enable", "true")
			.start();
		broker.grant("operator", ResourceType.CLUSTER, "kafka-cluster", AclOperation.DESCRIBE_CONFIGS);
		broker.grant("shop", ResourceType.GROUP, "*", AclOperation.READ);
		broker.grant("operator", ResourceType.GROUP, "*", AclOperation.READ);
	}

	@AfterAll
	static void stopBroker() {
		broker.close();
	}

	@ParameterizedTest
	@ValueSource(booleans = { true, false })
	void aTopicThatMayNotBeDescribedIsNeverCalledMissing(boolean exists) {
		if (exists) {
			broker.createTopics(this.shop.orders);
		}
		assertThat(Shop.refusal(as("shop"), TopicAccessException.class))
			.hasMessageContainingAll("needs Describe, Read",
					"--add --allow-principal User:shop --operation Describe --operation Read --topic "
							+ this.shop.orders)
			.hasMessageNotContaining("provisioned")
			.hasNoSuppressedExceptions();
	}

	@Test
	void namesEachRightThatAnOperationLacks() {
		provisionChain("shop");
		broker.revoke("shop", ResourceType.TOPIC, this.shop.retry, AclOperation.READ);
		broker.grant("shop", ResourceType.TOPIC, this.shop.dlq, AclOperation.DESCRIBE);
		broker.revoke("shop", ResourceType.TOPIC, this.shop.dlq, AclOperation.WRITE);
		assertThat(Shop.refusal(as("shop"), TopicAccessException.class).getDescription().lines().skip(2))
			.containsExactlyInAnyOrder(
					"    '" + this.shop.retry + "' (external retry topic of operation 'bill') needs Read",
					"    '" + this.shop.dlq + "' (external DLQ of operation 'bill') needs Write");
	}

	@Test
	void aSenderNeedsWrite() {
		broker.createTopics(this.shop.sending().orders);
		broker.grant("shop", ResourceType.TOPIC, this.shop.orders, AclOperation.READ);
		assertThat(Shop.refusal(as("shop"), TopicAccessException.class)).hasMessageContaining("needs Write");
	}

	@Test
	void startsWithoutClusterRightsAndCallsUnreadableSettingsUnknown() {
		provisionChain("shop");
		this.shop.channel("x-ownership: external, topicConfiguration: {retention.ms: 1000}");
		as("shop").withBean(Shop.Billing.class).run((context) -> {
			ClusterStatus status = context.getBean(ClusterMonitor.class).status();
			assertThat(status.problems()).isEmpty();
			assertThat(status.drift())
				.containsExactly(new Drift(this.shop.orders, "retention.ms", "1000", "unknown", null, null));
		});
	}

	@Test
	void describeIsEnoughForAnAdminWithCredentialsOfItsOwn() {
		provisionChain("shop");
		for (String topic : List.of(this.shop.orders, this.shop.retry, this.shop.dlq)) {
			broker.grant("operator", ResourceType.TOPIC, topic, AclOperation.DESCRIBE);
		}
		as("shop")
			.withPropertyValues("spring.kafka.admin.properties.sasl.jaas.config="
					+ broker.clientProperties("operator").get("sasl.jaas.config"))
			.run((context) -> assertThat(context).hasNotFailed());
	}

	@Test
	void autoCreationIsRefusedOnlyForAClientThatMayCreate() {
		provisionChain("operator");
		ApplicationContextRunner runner = as("operator").withBean(Shop.Billing.class);
		runner.run((context) -> assertThat(context).hasNotFailed());
		broker.grant("operator", ResourceType.TOPIC, this.shop.dlq, AclOperation.CREATE);
		assertThat(Shop.refusal(runner, UnsafeAutoCreateException.class)).hasMessageContaining(this.shop.dlq)
			.hasMessageNotContaining(this.shop.retry);
	}

	@Test
	void aDeniedCreationNamesTheRight() {
		broker.grant("shop", ResourceType.TOPIC, this.shop.channel("partitions: 1").orders, AclOperation.READ);
		assertThat(Shop.refusal(as("shop"), TopicCreationException.class))
			.hasMessageContaining("--operation Create --topic " + this.shop.orders);
	}

	@Test
	void wrongCredentialsFailWithoutWaitingOrShowingThem() {
		assertThat(Shop.refusal(as("stranger").withPropertyValues("asyncapi.kafka.startup.timeout=1h"),
				BrokerUnreachableException.class))
			.hasMessageContaining("cannot sign in")
			.hasMessageNotContaining("stranger-secret");
	}

	@Test
	void trustsTheBrokerThroughAnSslBundle() {
		provisionChain("shop");
		Map<String, Object> client = broker.clientProperties("shop");
		ApplicationContextRunner runner = this.shop.on("spring.kafka.bootstrap-servers=" + broker.bootstrapServers(),
				"spring.kafka.security.protocol=SASL_SSL", "spring.kafka.properties.sasl.mechanism=PLAIN",
				"spring.kafka.properties.sasl.jaas.config=" + client.get("sasl.jaas.config"),
				"spring.kafka.ssl.bundle=kafka",
				"spring.ssl.bundle.jks.kafka.truststore.location=file:" + client.get("ssl.truststore.location"),
				"spring.ssl.bundle.jks.kafka.truststore.password=" + TestBroker.STORE_PASSWORD);
		runner.run((context) -> assertThat(context).hasNotFailed());
		broker.revoke("shop", ResourceType.TOPIC, this.shop.retry, AclOperation.WRITE);
		assertThat(Shop.refusal(runner, TopicAccessException.class)).hasMessageContaining("needs Write");
	}

	@Test
	@ExtendWith(OutputCaptureExtension.class)
	void takingOverFromRetryableTopicSaysWhichRightItLacks(CapturedOutput output) throws Exception {
		try (Scenario app = new Scenario(broker).with(broker.springProperties("migrant")).with("auto-startup=false")) {
			app.receive("bill", "orders", "billing",
					"x-error-topics: { addressTemplate: '${channel.topic}-${suffix}', retryTopics: 1, retry: {}, dlq: {} }");
			provisionForMigrant(app, "orders", "orders-retry-0", "orders-dlq");
			String oldGroup = app.name("billing-retry-0");
			broker.admin()
				.alterConsumerGroupOffsets(oldGroup,
						Map.of(new TopicPartition(app.name("orders-retry-0"), 0), new OffsetAndMetadata(7)))
				.all()
				.get();
			app.start(Billing.class).close();
			assertThat(output).contains("Describe is denied on its group '" + oldGroup + "'");
			broker.grant("migrant", ResourceType.GROUP, oldGroup, AclOperation.DESCRIBE);
			assertThatThrownBy(() -> app.start(Billing.class)).cause()
				.isInstanceOf(RetryHandoverException.class)
				.hasMessageContaining("to Read that group");
			broker.grant("migrant", ResourceType.GROUP, app.name("billing.retry"), AclOperation.READ);
			app.start(Billing.class);
			assertThat(app.committed("billing.retry")).isEqualTo(7);
		}
	}

	@Test
	void dltHandlerWhoseGroupIsRefusedShowsInHealthAndMissesNoLetter() {
		try (Scenario app = new Scenario(broker).with(broker.springProperties("migrant"))) {
			app.receive("bill", "orders", "billing",
					"x-error-topics: { addressTemplate: '${channel.topic}-${suffix}', retryTopics: 1, x-retryDelays: [10ms],"
							+ " x-retryGroups: '${groupId}-${suffix}', retry: {}, dlq: { x-address: %s } }"
								.formatted(app.name("orders-dlt")));
			provisionForMigrant(app, "orders", "orders-retry-0", "orders-dlt");
			for (String group : List.of("billing", "billing-retry-0")) {
				broker.grant("migrant", ResourceType.GROUP, app.name(group), AclOperation.READ);
			}
			app.start(Declining.class);
			app.awaitProblem("stopped abnormally");
			app.with("spring.kafka.listener.auth-exception-retry-interval=100ms").start(Declining.class);
			app.send("orders", "bad");
			app.awaitValues("orders-dlt", 1);
			app.awaitProblem("the right to read the DLQ in the group '" + app.name("billing-dlt"));
			broker.grant("migrant", ResourceType.GROUP, app.name("billing-dlt"), AclOperation.READ);
			app.awaitCommitted("billing-dlt", 1);
			assertThat(app.calls.of("handler")).containsExactly("bad");
			eventually().until(() -> app.problems().isEmpty());
		}
	}

	private static void provisionForMigrant(Scenario app, String... topics) {
		for (String topic : topics) {
			broker.createTopics(app.name(topic));
			broker.grant("migrant", ResourceType.TOPIC, app.name(topic), AclOperation.READ, AclOperation.WRITE);
		}
	}

	private void provisionChain(String user) {
		this.shop.errorTopics(Shop.EXTERNAL_CHAIN);
		broker.createTopics(this.shop.orders, this.shop.retry, this.shop.dlq);
		broker.grant(user, ResourceType.TOPIC, this.shop.orders, AclOperation.READ);
		broker.grant(user, ResourceType.TOPIC, this.shop.retry, AclOperation.READ, AclOperation.WRITE);
		broker.grant(user, ResourceType.TOPIC, this.shop.dlq, AclOperation.WRITE);
	}

	private ApplicationContextRunner as(String user) {
		return this.shop.on(broker.springProperties(user));
	}

	record Declining(Calls calls) {

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing")
		void bill(String order) {
			throw new IllegalStateException("Declined");
		}

		@DltHandler
		void dead(String order) {
			this.calls.note("handler", order);
		}

	}

}
