package io.github.asyncapikafka.internal.call;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ExecutionException;

import javax.sql.DataSource;

import io.github.asyncapikafka.internal.call.TransactionTests.Out;
import io.github.asyncapikafka.support.Calls;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.testing.NeedsBroker;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Partitioner;
import org.apache.kafka.clients.producer.ProducerInterceptor;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.Cluster;
import org.apache.kafka.common.serialization.Serializer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.kafka.KafkaException;
import org.springframework.kafka.annotation.DltHandler;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.adapter.RecordFilterStrategy;
import org.springframework.kafka.support.Acknowledgment;
import org.springframework.kafka.transaction.KafkaTransactionManager;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.TransactionTemplate;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * A reader with {@code read_committed} sees the same, whether calls share a transaction
 * or each has its own.
 */
@NeedsBroker
class TransactionOutputTests {

	@AutoClose
	private final Scenario app = new Scenario();

	private void useTransactions(boolean shared) {
		this.app.with("spring.kafka.producer.transaction-id-prefix=" + this.app.name("tx-"),
				"asyncapi.kafka.defaults.transaction.commit-interval=" + (shared ? "100ms" : ""));
	}

	@ParameterizedTest(name = "shared: {0}")
	@ValueSource(booleans = { false, true })
	void onlyCallsThatSucceedLeaveOutputsAndThoseHavePassedTheProducersPlugins(boolean shared) {
		useTransactions(shared);
		this.app.broker.createTopic(this.app.name("out"), 2, Map.of("cleanup.policy", "compact"));
		this.app.broker.createTopics(this.app.name("orders"), this.app.name("notices"));
		this.app.send("orders", "a", "bad", "filtered", "flaky", "keyless", "b", "undo", "huge", "c");
		this.app.billing("10ms")
			.with("spring.kafka.producer.value-serializer=" + ReusingSerializer.class.getName(),
					"spring.kafka.producer.properties.interceptor.classes=" + Stamping.class.getName(),
					"spring.kafka.producer.properties.partitioner.class=" + LastPartition.class.getName())
			.start(Storing.class, Filtering.class);
		assertThat(this.app.awaitValues("notices", 4)).map(String::strip)
			.containsExactlyInAnyOrder("bad", "keyless", "undo", "huge");
		this.app.awaitCommitted("billing", 9);
		assertThat(this.app.awaitValues("out", 4)).map(String::strip).containsExactlyInAnyOrder("a", "flaky", "b", "c");
		assertThat(this.app.awaitRecords("out", 4)).allSatisfy((record) -> {
			assertThat(record.partition()).isOne();
			assertThat(record.headers().headers("stamp")).hasSize(1);
		});
		assertThat(this.app.values("bill.dlq")).containsExactlyInAnyOrder("bad", "keyless", "undo", "huge");
		assertThat(this.app.calls.of("billing")).containsOnlyOnce("a", "b", "c").doesNotContain("filtered");
		assertThat(this.app.calls.of("offset")).isNotEmpty().allMatch((offset) -> offset.equals("-1") == shared);
		assertThat(this.app.calls.of("partition")).containsOnly("1");
		assertThat(this.app.bean(Storing.class).jdbc.queryForList("select name from orders", String.class))
			.containsOnlyOnce("a", "flaky", "b", "c")
			.doesNotContain("bad");
		assertThat(this.app.problems()).isEmpty();
	}

	@ParameterizedTest
	@ValueSource(classes = { Acknowledging.class, AcknowledgingBatches.class })
	void nackSpendsNoAttemptAndAMissingAcknowledgmentHoldsNothingUp(Class<?> listener) {
		useTransactions(true);
		this.app.broker.createTopics(this.app.name("orders"), this.app.name("out"));
		this.app.send("orders", "a", "later", "b", "silent");
		this.app.billing().with("spring.kafka.listener.ack-mode=manual").start(listener);
		this.app.awaitCommitted("billing", 4);
		assertThat(this.app.awaitValues("out", 4)).containsExactly("a", "later", "b", "silent");
		assertThat(this.app.calls.of("billing")).containsExactly("a", "later", "later", "b", "silent");
		assertThat(this.app.values("bill.dlq")).isEmpty();
	}

	/** Stores and sends each order, and then does what the order's name says. */
	static class Storing {

		private final DataSource database = new DriverManagerDataSource(
				"jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1");

		private final JdbcTemplate jdbc = new JdbcTemplate(this.database);

		private final Calls calls;

		private final ApplicationContext context;

		Storing(Calls calls, ApplicationContext context) {
			this.calls = calls;
			this.context = context;
			this.jdbc.execute("create table orders (name varchar(20))");
		}

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing", filter = "filter")
		void bill(String order) throws Exception {
			KafkaTemplate<String, String> template = Out.of(this.context).template();
			String topic = Out.of(this.context).topic();
			RecordMetadata sent = template.send(topic, order, order).get().getRecordMetadata();
			this.calls.note("offset", String.valueOf(sent.offset()));
			this.calls.note("partition", String.valueOf(sent.partition()));
			new TransactionTemplate(new DataSourceTransactionManager(this.database)).executeWithoutResult((status) -> {
				this.jdbc.update("insert into orders values (?)", order);
				this.calls.handle("billing", order);
			});
			switch (order) {
				// A compacted topic takes no record without a key
				case "keyless" -> template.send(topic, order);
				case "undo" -> new TransactionTemplate(this.context.getBean(KafkaTransactionManager.class))
					.executeWithoutResult(TransactionStatus::setRollbackOnly);
				case "huge" -> sendAndIgnoreTheFailure(template, topic, "x".repeat(2_000_000));
				default -> {
				}
			}
		}

		private void sendAndIgnoreTheFailure(KafkaTemplate<String, String> template, String topic, String value)
				throws InterruptedException {
			try {
				template.send(topic, "key", value).get();
			}
			catch (ExecutionException | KafkaException ex) {
				this.calls.note("ignored", ex.getMessage());
			}
		}

		@DltHandler
		void giveUp(String order) {
			Out.of(this.context).template().send(this.context.getEnvironment().getProperty("p") + ".notices", order);
		}

	}

	static class Filtering {

		@Bean
		RecordFilterStrategy<String, String> filter() {
			return (record) -> record.value().equals("filtered");
		}

	}

	record Acknowledging(Calls calls, ApplicationContext context) {

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing")
		void bill(String order, Acknowledgment acknowledgment) {
			this.calls.note("billing", order);
			Out.of(this.context).send(order);
			if (order.equals("later") && this.calls.times("billing", order).size() == 1) {
				acknowledgment.nack(Duration.ofMillis(10));
			}
			else if (!order.equals("silent")) {
				acknowledgment.acknowledge();
			}
		}

	}

	record AcknowledgingBatches(Calls calls, ApplicationContext context) {

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing", batch = "true")
		void bill(List<ConsumerRecord<String, String>> records, Acknowledgment acknowledgment) {
			for (ConsumerRecord<String, String> record : records) {
				this.calls.note("billing", record.value());
				if (record.value().equals("later") && this.calls.times("billing", "later").size() == 1) {
					acknowledgment.nack(records.indexOf(record), Duration.ofMillis(10));
					return;
				}
				Out.of(this.context).send(record.value());
			}
		}

	}

	/** Writes each short value into the same array, padded with spaces. */
	public static class ReusingSerializer implements Serializer<String> {

		private final byte[] buffer = new byte[10];

		@Override
		public byte[] serialize(String topic, String value) {
			byte[] bytes = Scenario.bytes(value);
			if (bytes.length > this.buffer.length) {
				return bytes;
			}
			Arrays.fill(this.buffer, (byte) ' ');
			System.arraycopy(bytes, 0, this.buffer, 0, bytes.length);
			return this.buffer;
		}

	}

	public static class Stamping implements ProducerInterceptor<String, String> {

		@Override
		public ProducerRecord<String, String> onSend(ProducerRecord<String, String> record) {
			record.headers().add("stamp", new byte[0]);
			return record;
		}

		@Override
		public void configure(Map<String, ?> settings) {
		}

		@Override
		public void close() {
		}

	}

	public static class LastPartition implements Partitioner {

		@Override
		public int partition(String topic, Object key, byte[] keyBytes, Object value, byte[] valueBytes,
				Cluster cluster) {
			return cluster.partitionCountForTopic(topic) - 1;
		}

		@Override
		public void configure(Map<String, ?> settings) {
		}

		@Override
		public void close() {
		}

	}

}
