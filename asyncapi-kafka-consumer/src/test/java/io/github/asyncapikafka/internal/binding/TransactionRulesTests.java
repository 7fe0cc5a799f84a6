package io.github.asyncapikafka.internal.binding;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

import io.github.asyncapikafka.topology.Operation;
import io.github.asyncapikafka.topology.Topology;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.KafkaMessageListenerContainer;
import org.springframework.kafka.transaction.KafkaTransactionManager;
import org.springframework.mock.env.MockEnvironment;

import static org.assertj.core.api.Assertions.assertThat;

class TransactionRulesTests {

	private final MockEnvironment environment = new MockEnvironment();

	private final ContainerProperties container = new ContainerProperties("orders");

	private Subscription reader;

	@Test
	void theDocumentReplacesTheDefaultLevelForItsGroupAlone() {
		assertThat(apply("audit", "read_uncommitted", null, "read_committed")).isEmpty();
		assertThat(this.reader.consumerProperties()).containsEntry("isolation.level", "read_uncommitted");
		assertThat(apply("billing", "read_uncommitted", null, null, "read_committed")).isEmpty();
		assertThat(this.reader.consumerProperties()).containsEntry("isolation.level", "read_committed");
	}

	@ParameterizedTest
	@CsvSource(textBlock = """
			spring.kafka.consumer.isolation-level,            READ-UNCOMMITTED, read_uncommitted, read_committed
			spring.kafka.consumer.properties.isolation.level, read_uncommitted, read_uncommitted, read_committed
			spring.kafka.properties.isolation.level,          read_uncommitted, read_uncommitted, read_committed
			spring.kafka.consumer.isolation-level,            read_committed,   read_committed,   read_uncommitted
			""")
	void aPropertyThatContradictsItIsRefusedUnlessTheListenerAgrees(String property, String value, String factory,
			String document) {
		this.environment.setProperty(property, value);
		assertThat(apply("billing", factory, null, document)).singleElement()
			.asString()
			.contains("isolationLevel: " + document, property + " is " + factory);
		this.container.getKafkaConsumerProperties().put("isolation.level", document);
		assertThat(apply("billing", factory, null, document)).isEmpty();
	}

	@Test
	void aListenerOrAnotherOperationThatContradictsItIsRefused() {
		assertThat(apply("billing", "read_uncommitted", null, "read_committed", "read_uncommitted")).singleElement()
			.asString()
			.contains("operation 'op1'", "also 'op0', which has read_committed");
		this.container.getKafkaConsumerProperties().put("isolation.level", "read_uncommitted");
		assertThat(apply("billing", "read_committed", null, "read_committed")).singleElement()
			.asString()
			.contains("its own isolation.level is read_uncommitted");
	}

	@Test
	void aListenerRunsInTransactionsIfAndOnlyIfTheDocumentSaysSo() {
		assertThat(apply("billing", "read_committed", false, "read_committed")).isEmpty();
		assertThat(apply("billing", "read_committed", true, "read_committed")).singleElement()
			.asString()
			.contains("does not run in Kafka transactions");
		this.container.setKafkaAwareTransactionManager(
				new KafkaTransactionManager<>(new DefaultKafkaProducerFactory<>(Map.of("transactional.id", "tx-"))));
		assertThat(apply("billing", "read_committed", true, "read_committed")).isEmpty();
		assertThat(apply("billing", "read_committed", null, "read_committed")).isEmpty();
		assertThat(apply("billing", "read_committed", false, "read_committed")).singleElement()
			.asString()
			.contains("but runs in Kafka transactions");
	}

	/** Each level is that of one operation in the group "billing". */
	private List<String> apply(String group, String factoryLevel, Boolean transactional, String... levels) {
		List<Operation> operations = IntStream.range(0, levels.length)
			.mapToObj((i) -> new Operation("op" + i, Operation.Action.RECEIVE, "orders", "billing", null, null, null,
					levels[i], transactional))
			.toList();
		this.container.setGroupId(group);
		this.reader = new Subscription(
				new KafkaMessageListenerContainer<>(
						new DefaultKafkaConsumerFactory<>(Map.of("isolation.level", factoryLevel)), this.container),
				"Billing");
		return new TransactionRules(new ReceiveOperations(new Topology(List.of(), operations, List.of(), List.of())),
				this.environment)
			.apply(this.reader);
	}

}
