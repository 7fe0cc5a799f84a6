package io.github.asyncapikafka.autoconfigure;

import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

import io.github.asyncapikafka.cluster.ClusterMonitor;
import io.github.asyncapikafka.deadletter.Selection;
import io.github.asyncapikafka.deadletter.Steering;
import io.github.asyncapikafka.deadletter.SteeringRequest;
import io.github.asyncapikafka.internal.binding.ListenerBindings;
import io.github.asyncapikafka.internal.plan.Acl;
import io.github.asyncapikafka.internal.plan.Plan;
import io.github.asyncapikafka.testing.NeedsBroker;
import io.github.asyncapikafka.testing.TestBroker;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.env.RandomValuePropertySource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.mock.env.MockEnvironment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

@NeedsBroker
class PlannedAclsTests {

	private static final String LOCATION = "classpath:documents/billing.yml";

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void withExactlyThePlannedAclsAnApplicationStartsRetriesDeadLettersAndIsSteered(boolean transactional) {
		List<String> properties = new ArrayList<>(List.of("asyncapi.kafka.locations=" + LOCATION,
				"asyncapi.kafka.operations.billOrder.retry-delays=10ms,10ms", "spring.kafka.admin.auto-create=false",
				"spring.kafka.consumer.auto-offset-reset=earliest"));
		if (transactional) {
			properties.addAll(List.of("spring.kafka.producer.transaction-id-prefix=billing-${random.uuid}-",
					"spring.kafka.consumer.isolation-level=read-committed"));
		}
		MockEnvironment environment = new MockEnvironment();
		TestPropertyValues.of(properties).applyTo(environment);
		Plan plan = new TopologyLoader(environment).plan();
		try (TestBroker broker = TestBroker.builder().sasl("billing").start()) {
			broker.createTopics(plan.topics()
				.stream()
				.map((topic) -> new NewTopic(topic.name(), 1, (short) 1).configs(topic.config()))
				.toArray(NewTopic[]::new));
			for (Acl acl : plan.acls()) {
				broker.grant(acl.principal().substring("User:".length()),
						new ResourcePattern(ResourceType.fromString(acl.resourceType().replace("Id", "_Id")),
								acl.name(), PatternType.fromString(acl.patternType().toUpperCase(Locale.ROOT))),
						AclOperation.fromString(acl.operation().replace("Configs", "_Configs")));
			}
			broker.send("shop.orders", null, "bad".getBytes(StandardCharsets.UTF_8));
			broker.send("shop.orders", null, "good".getBytes(StandardCharsets.UTF_8));
			ApplicationContextRunner runner = new ApplicationContextRunner().withUserConfiguration(Billing.class)
				.withInitializer((context) -> RandomValuePropertySource.addToEnvironment(context.getEnvironment()))
				.withPropertyValues(broker.springProperties("billing"))
				.withPropertyValues(properties.toArray(String[]::new));
			runner.run((context) -> {
				assertThat(context).hasNotFailed();
				assertThat(context.getBean(ClusterMonitor.class).status().topics().values()).hasSize(5)
					.allSatisfy((topic) -> assertThat(topic.config()).as("what the checks read").isNotEmpty());
				await().atMost(Duration.ofSeconds(60)).untilAsserted(() -> {
					assertThat(broker.records("platform.dlq")).hasSize(1);
					assertThat(broker.committed("billing")).containsEntry(new TopicPartition("shop.orders", 0), 2L);
					assertThat(broker.committed("billing.retry"))
						.containsKey(new TopicPartition("billing.shop.orders.retry-1m", 0));
				});
				assertThat(broker.records("billing.invoices")).as("one for each attempt that was not aborted")
					.hasSize(transactional ? 1 : 4);
				assertThat(context.getBean(ListenerBindings.class).problems()).isEmpty();
				Steering steering = context.getBean(Steering.class);
				assertThat(steering.perform("billOrder", SteeringRequest.pause()).unconfirmed()).isEmpty();
				assertThat(steering.waiting("billOrder", Selection.ALL, 1, null).exact()).isTrue();
			});
			if (!transactional) {
				runsThoughItIsDeniedItsJournal(broker, runner);
			}
		}
	}

	private static void runsThoughItIsDeniedItsJournal(TestBroker broker, ApplicationContextRunner runner) {
		String journal = broker.topics()
			.stream()
			.filter((topic) -> topic.endsWith(".journal"))
			.findFirst()
			.orElseThrow();
		broker.revoke("billing", ResourceType.TOPIC, journal, AclOperation.READ);
		broker.send("shop.orders", null, "good".getBytes(StandardCharsets.UTF_8));
		runner.run((context) -> {
			await().atMost(Duration.ofSeconds(60))
				.untilAsserted(() -> assertThat(broker.committed("billing"))
					.containsEntry(new TopicPartition("shop.orders", 0), 3L));
			ListenerBindings bindings = context.getBean(ListenerBindings.class);
			assertThat(bindings.findings()).singleElement()
				.asString()
				.contains("is denied the journal '" + journal + "'", "Allow Read and Write");
			assertThat(bindings.problems()).isEmpty();
		});
	}

	@EnableAutoConfiguration
	static class Billing {

		private final KafkaTemplate<String, String> template;

		Billing(KafkaTemplate<String, String> template) {
			this.template = template;
		}

		@KafkaListener(topics = "shop.orders", groupId = "billing")
		void bill(String order) {
			this.template.send("billing.invoices", "key", order).join();
			if (order.equals("bad")) {
				throw new IllegalStateException("The payment service is down");
			}
		}

	}

}
