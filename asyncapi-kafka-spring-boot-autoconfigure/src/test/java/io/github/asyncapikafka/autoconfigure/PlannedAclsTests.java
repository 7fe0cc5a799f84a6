package io.github.asyncapikafka.autoconfigure;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;

import io.github.asyncapikafka.cluster.ClusterMonitor;
import io.github.asyncapikafka.plan.Acl;
import io.github.asyncapikafka.plan.Plan;
import io.github.asyncapikafka.testing.TestBroker;
import io.github.asyncapikafka.topology.TestTopologies;
import io.github.asyncapikafka.topology.Topology;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.core.KafkaTemplate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

class PlannedAclsTests {

	private static final String LOCATION = "classpath:documents/billing.yml";

	@Test
	void withExactlyThePlannedAclsAnApplicationStartsRetriesAndDeadLetters(@TempDir Path directory) {
		Topology topology = new TestTopologies(directory).open(LOCATION);
		try (TestBroker broker = TestBroker.builder().sasl("billing").start()) {
			broker.createTopics(topology.topics()
				.stream()
				.map((topic) -> new NewTopic(topic.name(), 1, (short) 1).configs(topic.config()))
				.toArray(NewTopic[]::new));
			for (Acl acl : Plan.of(topology).acls()) {
				broker.grant(acl.principal().substring("User:".length()), ResourceType.fromString(acl.resourceType()),
						acl.name(), AclOperation.fromString(acl.operation().replace("Configs", "_Configs")));
			}
			broker.send("shop.orders", null, "order".getBytes(StandardCharsets.UTF_8));
			new ApplicationContextRunner().withUserConfiguration(Billing.class)
				.withPropertyValues(broker.springProperties("billing"))
				.withPropertyValues("asyncapi.kafka.locations=" + LOCATION,
						"asyncapi.kafka.operations.billOrder.retry-delays=10ms,10ms",
						"spring.kafka.admin.auto-create=false", "spring.kafka.consumer.auto-offset-reset=earliest")
				.run((context) -> {
					assertThat(context).hasNotFailed();
					assertThat(context.getBean(ClusterMonitor.class).status().topics().values()).hasSize(5)
						.allSatisfy((topic) -> assertThat(topic.config()).as("what the checks read").isNotEmpty());
					await().atMost(Duration.ofSeconds(60)).untilAsserted(() -> {
						assertThat(broker.records("platform.dlq")).hasSize(1);
						assertThat(broker.committed("billing")).containsEntry(new TopicPartition("shop.orders", 0), 1L);
						assertThat(broker.committed("billing.retry"))
							.containsEntry(new TopicPartition("billing.shop.orders.retry-1m", 0), 1L);
					});
					assertThat(broker.records("billing.invoices")).as("one for each attempt").hasSize(3);
				});
		}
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
			throw new IllegalStateException("The payment service is down");
		}

	}

}
