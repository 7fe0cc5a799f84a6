package io.github.asyncapikafka.internal.call;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;

import javax.sql.DataSource;

import io.github.asyncapikafka.deadletter.DeadLetters;
import io.github.asyncapikafka.deadletter.Progress;
import io.github.asyncapikafka.internal.wire.HeaderValues;
import io.github.asyncapikafka.support.Calls;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.support.SimulatedDependency;
import io.github.asyncapikafka.testing.NeedsBroker;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.ContainerCustomizer;
import org.springframework.kafka.listener.BatchInterceptor;
import org.springframework.kafka.listener.BatchListenerFailedException;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.kafka.listener.adapter.RecordFilterStrategy;
import org.springframework.kafka.support.Acknowledgment;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.kafka.support.converter.RecordMessageConverter;
import org.springframework.kafka.support.converter.StringJacksonJsonMessageConverter;
import org.springframework.kafka.support.serializer.JacksonJsonDeserializer;
import org.springframework.messaging.Message;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.Assert;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Batch listeners in each of their forms. Values that begin with "bad" fail.
 */
@NeedsBroker
class BatchTests {

	@AutoClose
	private final Scenario app = new Scenario().with("spring.kafka.listener.type=batch", "auto-startup=false");

	@ParameterizedTest
	@ValueSource(classes = { Payloads.class, Messages.class, Records.class, Poll.class, Deferred.class })
	void onlyTheBadRecordsTakeTheChain(Class<?> listener) {
		this.app.channel("orders", "{ partitions: 3 }").billing("10ms");
		run(200, (i) -> ((i % 70 == 5) ? "bad " : "good ") + i, listener);
		assertThat(this.app.awaitValues("bill.dlq", 3)).containsExactlyInAnyOrder("bad 5", "bad 75", "bad 145");
		this.app.awaitCommitted("billing", 200);
		assertThat(this.app.values("bill.retry-0")).containsExactlyInAnyOrder("bad 5", "bad 75", "bad 145");
		assertThat(this.app.calls.of("done")).hasSize(197).doesNotHaveDuplicates();
	}

	@ParameterizedTest
	@CsvSource({ "0, 0, 17", "100, 100, 17", "255, 255, 17", "0, 255, 264" })
	void splittingTakesFewCalls(int firstBad, int lastBad, int most) {
		this.app.billing();
		run(256, (i) -> ((i >= firstBad && i <= lastBad) ? "bad " : "good ") + i, Payloads.class);
		this.app.awaitCommitted("billing", 256);
		assertThat(this.app.values("bill.dlq")).hasSize(lastBad - firstBad + 1);
		assertThat(this.app.calls.of("batch")).hasSizeLessThanOrEqualTo(most).first().isEqualTo("256");
	}

	@ParameterizedTest
	@CsvSource({ "false, index", "false, record", "true, index" })
	void namedRecordIsForwardedWhateverTheFilterTookOut(boolean earlierDone, String naming) {
		this.app.billing()
			.with("asyncapi.kafka.operations.bill.batch.earlier-records-done=" + earlierDone, "naming=" + naming);
		run(List.of("skip", "a", "b", "bad", "skip", "c", "d"), Naming.class, Filter.class);
		this.app.awaitCommitted("billing", 7);
		assertThat(this.app.values("bill.dlq")).containsExactly("bad");
		assertThat(this.app.calls.of("batch")).isEqualTo(earlierDone ? List.of("[a, b, bad, c, d]", "[c, d]")
				: List.of("[a, b, bad, c, d]", "[a, b]", "[c, d]"));
	}

	@Test
	void undecodableRecordNeverReachesTheListener() {
		this.app.billing("10ms")
			.with("spring.kafka.consumer.value-deserializer=" + JacksonJsonDeserializer.class.getName(),
					"spring.kafka.consumer.properties.spring.json.value.default.type=java.lang.String");
		run(List.of("\"a\"", "{", "\"b\""), Payloads.class);
		assertThat(this.app.awaitValues("bill.dlq", 1)).containsExactly("{");
		assertThat(this.app.calls.of("batch")).containsExactly("2");
		assertThat(this.app.values("bill.retry-0")).isEmpty();
	}

	@ParameterizedTest
	@ValueSource(classes = { Converted.class, ConvertedMessages.class })
	void unconvertibleRecordNeverReachesTheListener(Class<?> listener) {
		this.app.billing("10ms");
		run(List.of("{\"id\":1}", "{", "{\"id\":2}"), listener, Json.class);
		assertThat(this.app.awaitValues("bill.dlq", 1)).containsExactly("{");
		assertThat(this.app.calls.await("batch", 1)).containsExactly("[Order[id=1], Order[id=2]]");
		assertThat(this.app.values("bill.retry-0")).isEmpty();
	}

	@Test
	void interceptorSeesEachCallAndMayDropRecords() {
		this.app.billing();
		run(List.of("a", "skip", "bad"), Payloads.class, Intercepting.class);
		this.app.awaitCommitted("billing", 3);
		assertThat(this.app.calls.of("done")).containsExactly("a");
		assertThat(this.app.calls.of("outcome")).containsExactly("failure", "success", "failure");
		assertThat(this.app.values("bill.dlq")).containsExactly("bad");
	}

	@Test
	void acknowledgedPartDoesNotRunAgainAndNackSpendsNoAttempt() {
		this.app.billing().with("spring.kafka.listener.ack-mode=manual_immediate");
		run(List.of("a", "b", "later", "c", "bad", "d"), Manual.class);
		this.app.awaitCommitted("billing", 6);
		assertThat(this.app.calls.of("done")).containsExactly("a", "b", "later", "c", "d");
		assertThat(this.app.values("bill.dlq")).containsExactly("bad");
	}

	@Test
	void acknowledgingTheLastIndexFinishesABatchInADatabaseTransaction() {
		this.app.billing().with("spring.kafka.listener.ack-mode=manual_immediate");
		run(List.of("a", "b"), Manual.class, InDatabaseTransactions.class);
		this.app.awaitCommitted("billing", 2);
	}

	@Test
	void subBatchesOfRetriesKeepToOneMainPartition() {
		this.app.channel("orders", "{ partitions: 3 }").billing("10ms").start(Poll.class, SubBatches.class);
		for (int partition = 0; partition < 3; partition++) {
			ProducerRecord<byte[], byte[]> retry = new ProducerRecord<>(this.app.name("bill.retry-0"),
					Scenario.bytes("good"));
			retry.headers().add(HeaderValues.of(KafkaHeaders.ORIGINAL_PARTITION, partition));
			this.app.broker.producer().send(retry);
		}
		this.app.broker.producer().flush();
		this.app.container("billing").start();
		this.app.calls.await("done", 3);
		assertThat(this.app.calls.of("partitions")).containsOnly("1");
	}

	@Test
	void subBatchesKeepToOnePartition() {
		this.app.channel("orders", "{ partitions: 3 }").billing();
		run(90, (i) -> ((i == 40) ? "bad " : "good ") + i, Poll.class, SubBatches.class);
		this.app.awaitCommitted("billing", 90);
		assertThat(this.app.calls.of("partitions")).containsOnly("1");
		assertThat(this.app.values("bill.dlq")).containsExactly("bad 40");
	}

	@Test
	void oneUnreachableCustomerIsFoundAndWaitsAlone() {
		this.app.billing();
		SimulatedDependency dependency = this.app.start(Dependent.class, SimulatedDependency.class)
			.getBean(SimulatedDependency.class);
		dependency.down = true;
		this.app.sendAll("orders", 400, (i) -> (i == 200) ? "unreachable" : "good " + i);
		this.app.container("billing").start();
		Scenario.eventually().until(() -> dependency.refusals.get() > 5);
		dependency.down = false;
		this.app.sendAll("orders", 5, (i) -> "later " + i);
		Scenario.eventually().until(() -> this.app.calls.of("done").size() == 404);
		this.app.awaitCommitted("billing", 200);
		assertThat(this.app.calls.of("done")).doesNotHaveDuplicates();
		assertThat(this.app.values("bill.dlq")).isEmpty();
	}

	@Test
	void replayKeepsItsBatchesAndFindsTheRecordThatIsStillBad() {
		this.app.billing();
		SimulatedDependency dependency = this.app.with("asyncapi.kafka.defaults.outage.enabled=false")
			.start(Dependent.class, SimulatedDependency.class)
			.getBean(SimulatedDependency.class);
		dependency.down = true;
		this.app.sendAll("orders", 16, (i) -> (i == 9) ? "unreachable" : "good " + i);
		this.app.container("billing").start();
		this.app.awaitCommitted("billing", 16);
		dependency.down = false;
		int before = this.app.calls.of("batch").size();
		Progress replay = this.app.bean(DeadLetters.class).replay("bill", DeadLetters.ALL).await(Duration.ofMinutes(1));
		assertThat(List.of(replay.succeeded(), replay.failed())).containsExactly(15L, 1L);
		assertThat(this.app.calls.of("batch").get(before)).isEqualTo("16");
		assertThat(this.app.calls.of("done")).hasSize(15).doesNotHaveDuplicates();
	}

	@Test
	void bulkInsertEndsAsTheGoodRowsAndTheBadLetters() {
		this.app.channel("orders", "{ partitions: 3 }").billing("10ms");
		run(10_000, (i) -> (i % 1500 == 7) ? "-" + i : "" + i, BulkInsert.class);
		assertThat(this.app.awaitValues("bill.dlq", 7)).containsExactlyInAnyOrder("-7", "-1507", "-3007", "-4507",
				"-6007", "-7507", "-9007");
		this.app.awaitCommitted("billing", 10_000);
		assertThat(
				this.app.bean(BulkInsert.class).jdbc.queryForList("select id from orders order by id", Integer.class))
			.isEqualTo(IntStream.range(0, 10_000).filter((i) -> i % 1500 != 7).boxed().toList());
	}

	private void run(List<String> values, Class<?>... sources) {
		run(values.size(), values::get, sources);
	}

	private void run(int count, IntFunction<String> value, Class<?>... sources) {
		this.app.start(sources);
		this.app.sendAll("orders", count, value);
		this.app.container("billing").start();
	}

	private static void handle(Calls calls, List<String> values) {
		calls.note("batch", "" + values.size());
		Assert.state(values.stream().noneMatch((value) -> value.startsWith("bad")), "Declined");
		values.forEach((value) -> calls.note("done", value));
	}

	@Retention(RetentionPolicy.RUNTIME)
	@KafkaListener(id = "billing", topics = "${p}.orders", groupId = "${p}.billing", autoStartup = "false")
	@interface Bills {

	}

	record Payloads(Calls calls) {

		@Bills
		void bill(List<String> orders, @Header(KafkaHeaders.RECEIVED_TOPIC) List<String> topics) {
			assertThat(topics).hasSameSizeAs(orders).allMatch((topic) -> topic.endsWith(".orders"));
			handle(this.calls, orders);
		}

	}

	record Messages(Calls calls) {

		@Bills
		void bill(List<Message<String>> orders) {
			handle(this.calls, orders.stream().map(Message::getPayload).toList());
		}

	}

	record Records(Calls calls) {

		@Bills
		void bill(List<ConsumerRecord<String, String>> orders) {
			handle(this.calls, orders.stream().map(ConsumerRecord::value).toList());
		}

	}

	record Poll(Calls calls) {

		@Bills
		void bill(ConsumerRecords<String, String> orders) {
			this.calls.note("partitions", "" + orders.partitions().size());
			handle(this.calls, StreamSupport.stream(orders.spliterator(), false).map(ConsumerRecord::value).toList());
		}

	}

	record Deferred(Calls calls) {

		@Bills
		CompletableFuture<Void> bill(List<String> orders) {
			return CompletableFuture.runAsync(() -> handle(this.calls, orders));
		}

	}

	record Naming(Calls calls, Environment environment) {

		@Bills
		void bill(List<ConsumerRecord<String, String>> orders) {
			List<String> values = orders.stream().map(ConsumerRecord::value).toList();
			this.calls.note("batch", values.toString());
			int bad = values.indexOf("bad");
			if (bad >= 0) {
				throw "index".equals(this.environment.getProperty("naming"))
						? new BatchListenerFailedException("Declined", bad)
						: new BatchListenerFailedException("Declined", orders.get(bad));
			}
		}

	}

	record Order(int id) {
	}

	record Converted(Calls calls) {

		@Bills
		void bill(List<Order> orders) {
			this.calls.note("batch", orders.toString());
		}

	}

	record ConvertedMessages(Calls calls) {

		@Bills
		void bill(List<Message<Order>> orders) {
			this.calls.note("batch", orders.stream().map(Message::getPayload).toList().toString());
		}

	}

	record Manual(Calls calls) {

		@Bills
		void bill(List<String> orders, Acknowledgment acknowledgment) {
			for (int i = 0; i < orders.size(); i++) {
				if (orders.get(i).equals("later") && this.calls.of("nack").isEmpty()) {
					this.calls.note("nack", "later");
					acknowledgment.nack(i, Duration.ofMillis(50));
					return;
				}
				handle(this.calls, List.of(orders.get(i)));
				acknowledgment.acknowledge(i);
			}
		}

	}

	record Dependent(Calls calls, SimulatedDependency dependency) {

		@Bills
		void bill(List<String> orders) throws Exception {
			this.calls.note("batch", "" + orders.size());
			for (String order : orders) {
				this.dependency.call(order);
			}
			orders.forEach((order) -> this.calls.note("done", order));
		}

	}

	static class BulkInsert {

		private final DataSource database = new DriverManagerDataSource(
				"jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1");

		private final JdbcTemplate jdbc = new JdbcTemplate(this.database);

		BulkInsert() {
			this.jdbc.execute("create table orders (id int check (id >= 0))");
		}

		@Bills
		void bill(List<String> orders) {
			new TransactionTemplate(new DataSourceTransactionManager(this.database))
				.executeWithoutResult((status) -> this.jdbc.batchUpdate("insert into orders values (?)",
						orders.stream().map((order) -> new Object[] { Integer.valueOf(order) }).toList()));
		}

	}

	static class Filter {

		@Bean
		RecordFilterStrategy<Object, Object> filter() {
			return (record) -> record.value().equals("skip");
		}

	}

	static class Json {

		@Bean
		RecordMessageConverter converter() {
			return new StringJacksonJsonMessageConverter();
		}

	}

	static class InDatabaseTransactions {

		@Bean
		@SuppressWarnings("removal")
		ContainerCustomizer<Object, Object, ConcurrentMessageListenerContainer<Object, Object>> customizer() {
			return (container) -> container.getContainerProperties()
				.setTransactionManager(new DataSourceTransactionManager(new DriverManagerDataSource("jdbc:h2:mem:")));
		}

	}

	static class SubBatches {

		@Bean
		ContainerCustomizer<Object, Object, ConcurrentMessageListenerContainer<Object, Object>> customizer() {
			return (container) -> container.getContainerProperties().setSubBatchPerPartition(true);
		}

	}

	record Intercepting(Calls calls) implements BatchInterceptor<Object, Object> {

		@Override
		public ConsumerRecords<Object, Object> intercept(ConsumerRecords<Object, Object> records,
				org.apache.kafka.clients.consumer.Consumer<Object, Object> consumer) {
			return new ConsumerRecords<>(records.partitions()
				.stream()
				.collect(Collectors.toMap((partition) -> partition,
						(partition) -> records.records(partition)
							.stream()
							.filter((record) -> !record.value().equals("skip"))
							.toList())),
					Map.of());
		}

		@Override
		public void success(ConsumerRecords<Object, Object> records,
				org.apache.kafka.clients.consumer.Consumer<Object, Object> consumer) {
			this.calls.note("outcome", "success");
		}

		@Override
		public void failure(ConsumerRecords<Object, Object> records, Exception exception,
				org.apache.kafka.clients.consumer.Consumer<Object, Object> consumer) {
			this.calls.note("outcome", "failure");
		}

	}

}
