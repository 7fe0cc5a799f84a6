package io.github.asyncapikafka.testing;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

@NeedsBroker
class TestBrokerTests {

	private final TestBroker broker = TestBroker.shared();

	@ParameterizedTest
	@ValueSource(strings = { "classic", "consumer" })
	void carriesATransactionToAGroup(String protocol) {
		String name = TestBroker.uniqueName("fixture");
		this.broker.createTopic(name, 1);
		Map<String, Object> properties = this.broker.clientProperties();
		properties.putAll(Map.of("transactional.id", name, "group.id", name, "group.protocol", protocol,
				"auto.offset.reset", "earliest", "isolation.level", "read_committed"));
		try (var producer = new KafkaProducer<>(properties, new StringSerializer(), new StringSerializer());
				var consumer = new KafkaConsumer<>(properties, new StringDeserializer(), new StringDeserializer())) {
			producer.initTransactions();
			producer.beginTransaction();
			producer.send(new ProducerRecord<>(name, "value"));
			producer.commitTransaction();
			consumer.subscribe(List.of(name));
			List<String> values = new ArrayList<>();
			await().pollInSameThread().atMost(Duration.ofSeconds(30)).until(() -> {
				consumer.poll(Duration.ofMillis(100)).forEach((record) -> values.add(record.value()));
				return !values.isEmpty();
			});
			consumer.commitSync();
			assertThat(values).containsExactly("value");
		}
		assertThat(this.broker.records(name)).hasSize(1);
		assertThat(this.broker.committed(name)).containsOnlyKeys(new TopicPartition(name, 0));
	}

}
