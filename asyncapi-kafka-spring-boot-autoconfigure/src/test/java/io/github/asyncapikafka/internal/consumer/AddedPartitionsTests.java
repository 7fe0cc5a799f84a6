package io.github.asyncapikafka.internal.consumer;

import java.util.List;
import java.util.Map;

import io.github.asyncapikafka.support.Billing;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.testing.NeedsBroker;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import org.springframework.context.ConfigurableApplicationContext;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Where a partition without an offset is read from, with {@code auto.offset.reset} at its
 * default.
 */
@NeedsBroker
class AddedPartitionsTests {

	private static final String METADATA_AGE = "spring.kafka.consumer.properties.metadata.max.age.ms=";

	@AutoClose
	private final Scenario app = new Scenario().billing().with("spring.kafka.consumer.auto-offset-reset=");

	@Test
	void runningInstanceReadsANewPartitionFromItsStart() throws Exception {
		this.app.with(METADATA_AGE + 1000);
		startAndAddPartition();
		assertThat(this.app.calls.await("billing", 1)).containsExactly("added");
	}

	@Test
	void instanceThatJoinsReadsAPartitionThatTheGroupHasNotHeardOf() throws Exception {
		ConfigurableApplicationContext first = startAndAddPartition();
		this.app.sendTo("orders", 0, null, "newer");
		this.app.awaitCommitted("billing", 1);
		this.app.start(Billing.class);
		String group = this.app.name("billing");
		Scenario.eventually()
			.until(() -> this.app.broker.admin().describeConsumerGroups(List.of(group)).all().get().get(group),
					(found) -> found.members().size() == 2);
		first.close();
		assertThat(this.app.calls.await("billing", 2)).containsExactly("newer", "added");
	}

	@ParameterizedTest(name = "{0}")
	@CsvSource({ "added, 1000, 3", "idle, -1000, 2" })
	void partitionIsNewToAStoppedGroupIfAllItsRecordsAre(String value, long later, int calls) throws Exception {
		String topic = this.app.name("orders");
		this.app.channel("orders", "{ partitions: 2 }").broker.createTopic(topic, 2);
		long time = System.currentTimeMillis() - 10_000;
		this.app.broker.producer().send(new ProducerRecord<>(topic, 0, time, null, Scenario.bytes("read"))).get();
		this.app.broker.producer()
			.send(new ProducerRecord<>(topic, 1, time + later, null, Scenario.bytes(value)))
			.get();
		this.app.broker.admin()
			.alterConsumerGroupOffsets(this.app.name("billing"),
					Map.of(new TopicPartition(topic, 0), new OffsetAndMetadata(1)))
			.all()
			.get();
		this.app.start(Billing.class);
		this.app.awaitCommitted("billing", 2);
		this.app.sendTo("orders", 0, null, "next");
		this.app.sendTo("orders", 1, null, "next");
		this.app.awaitCommitted("billing", 4);
		assertThat(this.app.calls.of("billing")).hasSize(calls);
	}

	private ConfigurableApplicationContext startAndAddPartition() throws Exception {
		ConfigurableApplicationContext context = this.app.start(Billing.class);
		Scenario.eventually().until(() -> !this.app.broker.committed(this.app.name("billing")).isEmpty());
		this.app.broker.admin()
			.createPartitions(Map.of(this.app.name("orders"), NewPartitions.increaseTo(2)))
			.all()
			.get();
		this.app.sendTo("orders", 1, null, "added");
		this.app.broker.producer().flush();
		return context;
	}

}
