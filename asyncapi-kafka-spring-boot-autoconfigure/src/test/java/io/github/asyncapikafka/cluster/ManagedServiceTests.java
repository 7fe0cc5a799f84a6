package io.github.asyncapikafka.cluster;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

import io.github.asyncapikafka.deadletter.DeadLetters;
import io.github.asyncapikafka.retry.ForwardingProducerCustomizer;
import io.github.asyncapikafka.support.Billing;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.testing.NeedsBroker;
import io.github.asyncapikafka.testing.TestBroker;
import org.apache.kafka.common.TopicPartition;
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
 * cap of 8 MiB, a limit on retention, no {@code segment.ms}, and no idempotent writes.
 */
@ExtendWith(OutputCaptureExtension.class)
@NeedsBroker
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
		NoIdempotence.lifted = false;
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
	void keepingDeadLettersForEverGivesWayUnlessTheDocumentAsksForIt(CapturedOutput output) {
		this.app.operation("brief", "orders", "billing").start();
		assertThat(broker.config(this.app.name("brief.dlq"), "retention.ms")).isEqualTo("604800000");
		assertThat(broker.config(this.app.name("brief.dlq"), SIZE)).isEqualTo("2162700");
		assertThat(output).contains("Pending dead letters will expire")
			.doesNotContain("no room for its failure headers");
		this.app.errorTopics("{ topicConfiguration: { retention.ms: -1 } }").operation("briefer", "orders", "audit");
		assertThatException().isThrownBy(this.app::start).havingRootCause().withMessageContaining("Not on this tier");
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

	@Test
	void deniedIdempotenceIsGivenUpWithAWarning(CapturedOutput output) {
		this.app.billing().start(Billing.class, Recording.class);
		this.app.send("orders", "good");
		this.app.awaitCommitted("billing", 1);
		assertThat(producers(this.app)).as("an idle producer would keep asking").isEmpty();
		this.app.sendAll("orders", 2000, (i) -> "bad " + i);
		this.app.awaitCommitted("billing", 2001);
		assertThat(this.app.values("bill.dlq")).hasSize(2000).doesNotHaveDuplicates();
		assertThat(output).containsOnlyOnce("Grant IdempotentWrite on the cluster").doesNotContain("is failing");
	}

	@Test
	void aJournalNeedsNeitherIdempotenceNorItsSegmentSetting() {
		this.app.billing().start(Billing.class);
		this.app.send("orders", "bad");
		this.app.awaitCommitted("billing", 1);
		assertThat(this.app.bean(DeadLetters.class).discard("bill", 1).await(Duration.ofSeconds(60)).records()).isOne();
		assertThat(broker.config(this.app.name("bill.journal"), "cleanup.policy")).isEqualTo("compact");
	}

	@Test
	void aCustomizerHasTheLastWordExceptOnAcks(CapturedOutput output) {
		this.app.billing().start(Billing.class, Recording.class, Lax.class);
		this.app.send("orders", "bad");
		this.app.awaitCommitted("billing", 1);
		assertThat(producers(this.app)).singleElement().satisfies((producer) -> {
			assertThat(producer).containsEntry("enable.idempotence", false).containsEntry("acks", "all");
			assertThat(producer.get("client.id")).asString().contains(this.app.name("billing"));
		});
		assertThat(output).doesNotContain("Grant IdempotentWrite");
	}

	@Test
	void journalGivesUpARefusedSettingAndItsProducerIsCustomized() {
		this.app.billing()
			.with("spring.kafka.properties.request.timeout.ms=60000", "spring.kafka.client-id=till")
			.start(Billing.class, Recording.class, Lax.class);
		this.app.send("bill.dlq", "a");
		assertThat(this.app.bean(DeadLetters.class).replay("bill", 1).await(Duration.ofMinutes(1)).succeeded()).isOne();
		assertThat(broker.config(this.app.name("bill.journal"), "message.timestamp.type")).isEqualTo("LogAppendTime");
		assertThat(producers(this.app)).singleElement().satisfies((producer) -> {
			assertThat(producer).containsEntry("request.timeout.ms", 60_000).containsEntry("acks", "all");
			assertThat(producer.get("client.id")).asString().startsWith("till-asyncapi-dead-letters-");
		});
	}

	@Test
	void idempotenceIsTakenUpOnceItIsGranted(CapturedOutput output) {
		this.app.billing().start(Billing.class);
		assertThat(nextCopyIsIdempotent(1)).isFalse();
		NoIdempotence.lifted = true;
		AtomicInteger sent = new AtomicInteger(1);
		Scenario.eventually().until(() -> nextCopyIsIdempotent(sent.incrementAndGet()));
		assertThat(this.app.values("bill.dlq")).hasSize(sent.get());
		assertThat(output).contains("allows idempotent writes again");
	}

	@Test
	void deniedWriteIsNotTakenForDeniedIdempotence(CapturedOutput output) {
		NoIdempotence.lifted = true;
		this.app.with(broker.springProperties("blind")).billing().start(Billing.class);
		broker.revoke("blind", ResourceType.TOPIC, "*", AclOperation.WRITE);
		try {
			this.app.send("orders", "bad");
			this.app.awaitProblem("Write on the topic is denied");
		}
		finally {
			broker.grant("blind", ResourceType.TOPIC, "*", AclOperation.WRITE);
		}
		this.app.awaitCommitted("billing", 1);
		assertThat(nextCopyIsIdempotent(2)).isTrue();
		assertThat(output).doesNotContain("Grant IdempotentWrite");
	}

	private boolean nextCopyIsIdempotent(int number) {
		this.app.send("orders", "bad " + number);
		this.app.awaitCommitted("billing", number);
		TopicPartition dlq = new TopicPartition(this.app.name("bill.dlq"), 0);
		// A broker keeps state only for idempotent producers
		return !Scenario.eventually()
			.until(() -> broker.admin().describeProducers(List.of(dlq)).partitionResult(dlq).get(), Objects::nonNull)
			.activeProducers()
			.isEmpty();
	}

	static List<Map<String, Object>> producers(Scenario app) {
		return app.bean(Recording.class).producers;
	}

	static class Recording implements ForwardingProducerCustomizer {

		private final List<Map<String, Object>> producers = new CopyOnWriteArrayList<>();

		@Override
		public void customize(Map<String, Object> properties) {
			this.producers.add(properties);
		}

	}

	static class Lax implements ForwardingProducerCustomizer {

		@Override
		public void customize(Map<String, Object> properties) {
			properties.putAll(Map.of("enable.idempotence", false, "acks", "0"));
		}

	}

	public static class Limits implements CreateTopicPolicy {

		@Override
		public void validate(RequestMetadata request) {
			if (request.configs().containsKey("segment.ms")) {
				throw new PolicyViolationException("segment.ms cannot be set");
			}
			if (Long.parseLong(request.configs().getOrDefault(SIZE, "0")) > CAP) {
				throw new PolicyViolationException("The size is above the limit");
			}
			if (request.configs().containsKey("segment.ms")) {
				throw new PolicyViolationException("Not configurable");
			}
			if (request.topic().contains("brief") && "-1".equals(request.configs().get("retention.ms"))) {
				throw new PolicyViolationException("Not on this tier");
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

		static volatile boolean lifted;

		@Override
		public AuthorizationResult authorizeByResourceType(AuthorizableRequestContext request, AclOperation operation,
				ResourceType type) {
			return lifted ? super.authorizeByResourceType(request, operation, type) : AuthorizationResult.DENIED;
		}

	}

}
