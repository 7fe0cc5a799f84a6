package io.github.asyncapikafka.cluster;

import java.util.Map;

import io.github.asyncapikafka.retry.Scenario;
import io.github.asyncapikafka.testing.TestBroker;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.metadata.authorizer.StandardAuthorizer;
import org.apache.kafka.server.authorizer.AuthorizableRequestContext;
import org.apache.kafka.server.authorizer.AuthorizationResult;
import org.apache.kafka.server.policy.CreateTopicPolicy;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;

/**
 * A local broker with the rules that managed services document: a default size of 2 MB, a
 * cap of 8 MiB, and no idempotent writes.
 */
@ExtendWith(OutputCaptureExtension.class)
class ManagedServiceTests {

	private static final String SIZE = "max.message.bytes";

	private static final int CAP = 8_388_608;

	private static TestBroker broker;

	private final Scenario app = new Scenario(broker).with(broker.springProperties("billing"));

	@BeforeAll
	static void startBroker() {
		broker = TestBroker.builder()
			.sasl("billing", "blind")
			.property("message.max.bytes", "2097164")
			.property("create.topic.policy.class.name", Limits.class.getName())
			.property("authorizer.class.name", NoIdempotence.class.getName())
			.start();
		broker.grant("billing", ResourceType.TOPIC, "*", AclOperation.ALL);
		broker.grant("blind", ResourceType.TOPIC, "*", AclOperation.CREATE, AclOperation.READ, AclOperation.WRITE);
		broker.grant("*", ResourceType.GROUP, "*", AclOperation.READ);
	}

	@AfterAll
	static void stopBroker() {
		broker.close();
	}

	@AfterEach
	void close() {
		this.app.close();
	}

	@Test
	void aDerivedSizeGivesWayToTheCap(CapturedOutput output) {
		broker.createTopic(this.app.name("orders"), 1, Map.of(SIZE, String.valueOf(CAP)));
		this.app.billing().start();
		assertThat(broker.config(this.app.name("bill.dlq"), SIZE)).isEqualTo(String.valueOf(CAP));
		assertThat(output)
			.contains("was created with its main topic's max.message.bytes, since the cluster refused 8454144");
	}

	@Test
	void aDeclaredSizeNeverGivesWay() {
		this.app.errorTopics("{ topicConfiguration: { max.message.bytes: 9000000 } }").billing();
		assertThatException().isThrownBy(this.app::start)
			.havingRootCause()
			.isInstanceOf(TopicCreationException.class)
			.withMessageContaining("The size is above the limit");
	}

	@Test
	void aSizeThatCannotBeReadIsNeverGuessedBelowTheClusters() {
		broker.createTopics(this.app.name("orders"));
		this.app.with(broker.springProperties("blind")).channel("orders", "{}").billing().start();
		assertThat(broker.config(this.app.name("bill.dlq"), SIZE)).isEqualTo("2097164");
	}

	@Test
	void confluentsSettingsAreLeftOutWhereTheyAreUnknown(CapturedOutput output) {
		this.app.channel("orders", """
				{ topicConfiguration: { retention.ms: 86400000, confluent.value.schema.validation: true, \
				confluent.key.subject.name.strategy: TopicNameStrategy } }""").billing().start();
		assertThat(broker.config(this.app.name("orders"), "retention.ms")).isEqualTo("86400000");
		assertThat(output)
			.contains("was created without confluent.value.schema.validation",
					"was created without confluent.key.subject.name.strategy")
			.doesNotContain("Drift");
	}

	public static class Limits implements CreateTopicPolicy {

		@Override
		public void validate(RequestMetadata request) {
			if (Long.parseLong(request.configs().getOrDefault(SIZE, "0")) > CAP) {
				throw new PolicyViolationException("The size is above the limit");
			}
		}

		@Override
		public void configure(Map<String, ?> configs) {
		}

		@Override
		public void close() {
		}

	}

	/** Since Kafka 2.8, Write on any topic allows idempotent writes. Here it does not. */
	public static class NoIdempotence extends StandardAuthorizer {

		@Override
		public AuthorizationResult authorizeByResourceType(AuthorizableRequestContext request, AclOperation operation,
				ResourceType type) {
			return AuthorizationResult.DENIED;
		}

	}

}
