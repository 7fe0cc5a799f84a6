package io.github.asyncapikafka.retry;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

import io.github.asyncapikafka.support.Billing;
import io.github.asyncapikafka.support.Calls;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.testing.NeedsBroker;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.annotation.RetryableTopic;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * The failure headers are stored data. These tests pin them, and compare them with those
 * that Spring Kafka's own retry topics write for the same failure.
 */
@NeedsBroker
class StoredHeadersTests {

	private static final Scenario app = new Scenario();

	private static final List<String> NAMES = List.of("kafka_original-topic", "kafka_original-partition",
			"kafka_original-offset", "kafka_original-timestamp", "kafka_original-timestamp-type",
			"kafka_dlt-original-consumer-group", "retry_topic-original-timestamp", "kafka_exception-fqcn",
			"kafka_exception-cause-fqcn", "kafka_exception-message", "kafka_exception-stacktrace",
			"retry_topic-attempts", "retry_topic-backoff-timestamp");

	/** Spring Kafka does not note when a record first failed. */
	private static final List<String> OURS = Stream.concat(NAMES.stream(), Stream.of("kafka_dlq-first-failure"))
		.toList();

	@BeforeAll
	static void start() {
		Stream.of("stock", "stock-retry", "stock-dlt").map(app::name).forEach(app.broker::createTopics);
		app.billing("10ms")
			.operation("long", "long", "long", "10ms", "10ms", "10ms")
			.operation("copied", "copied", "copied", "10ms", "10ms")
			.start(Billing.class, Listeners.class);
	}

	@AfterAll
	static void close() {
		app.close();
	}

	@Test
	void namesAndEncodingsAreSpringKafkas() {
		app.send("stock", "good", "bad");
		app.send("orders", "good", "bad");
		ConsumerRecord<byte[], byte[]> deadLetter = app.awaitRecords("bill.dlq", 1).get(0);
		Headers ours = deadLetter.headers();
		Headers stock = app.awaitRecords("stock-dlt", 1).get(0).headers();
		assertThat(ours).map(Header::key).containsExactlyInAnyOrderElementsOf(OURS);
		assertThat(stock).map(Header::key).hasSameElementsAs(NAMES);
		Stream
			.of("kafka_original-partition", "kafka_original-offset", "kafka_original-timestamp-type",
					"kafka_exception-fqcn", "kafka_exception-cause-fqcn", "retry_topic-attempts")
			.forEach((name) -> assertThat(value(ours, name)).as(name).isEqualTo(value(stock, name)));
		Stream.of("kafka_original-timestamp", "retry_topic-original-timestamp", "retry_topic-backoff-timestamp")
			.forEach((name) -> assertThat(value(ours, name)).as(name).hasSameSizeAs(value(stock, name)));
		long produced = app.awaitRecords("orders", 2).get(1).timestamp();
		assertThat(value(ours, "kafka_original-partition")).containsExactly(0, 0, 0, 0);
		assertThat(value(ours, "kafka_original-offset")).containsExactly(0, 0, 0, 0, 0, 0, 0, 1);
		assertThat(value(ours, "retry_topic-attempts")).containsExactly(0, 0, 0, 3);
		assertThat(ByteBuffer.wrap(value(ours, "kafka_original-timestamp")).getLong()).isEqualTo(produced);
		assertThat(new BigInteger(value(ours, "retry_topic-original-timestamp"))).isEqualTo(produced);
		assertThat(new BigInteger(value(ours, "retry_topic-backoff-timestamp")).longValue()).isGreaterThan(produced);
		assertThat(FailureHeaders.read(ours)).usingRecursiveComparison()
			.ignoringFields("stackTrace")
			.isEqualTo(new FailureHeaders(app.name("orders"), 0, 1L, app.name("billing"), 2,
					"java.lang.IllegalStateException", "Cannot handle this one", null));
		assertThat(FailureHeaders.read(ours).stackTrace()).contains("Calls.handle(Calls.java:", "Billing.bill(");
		assertThat(FailureHeaders.read(stock)).usingRecursiveComparison()
			.comparingOnlyFields("topic", "partition", "offset", "attempts", "exception")
			.isEqualTo(new FailureHeaders(app.name("stock"), 0, 1L, null, 2, "java.lang.IllegalStateException", null,
					null));
	}

	@Test
	void headersAreBoundedAndDoNotGrow() {
		app.send("long", "order");
		List<Integer> sizes = Stream.of("retry-0", "retry-1", "retry-2", "dlq")
			.map((suffix) -> Stream.of(app.awaitRecords("long." + suffix, 1).get(0).headers().toArray())
				.mapToInt((header) -> header.key().length() + header.value().length)
				.sum())
			.toList();
		assertThat(sizes).containsOnly(sizes.get(0));
		assertThat(sizes.get(0)).isLessThan(8 * 1024);
	}

	@Test
	void retryHeadersOnAMainTopicNeitherSkipNorDelayNorBreak() {
		byte[] inAnHour = BigInteger.valueOf(System.currentTimeMillis() + 3_600_000).toByteArray();
		List<byte[]> values = Arrays.asList(inAnHour, new byte[] { 0, 0, 0, 9 }, new byte[0], new byte[20], null);
		values.forEach((value) -> app.broker.send(app.name("copied"), null, Scenario.bytes("bad"),
				OURS.stream().map((name) -> new RecordHeader(name, value)).toArray(Header[]::new)));
		assertThat(app.awaitRecords("copied.dlq", 5)).allSatisfy((record) -> {
			assertThat(record.headers()).map(Header::key).containsExactlyInAnyOrderElementsOf(OURS);
			FailureHeaders failure = FailureHeaders.read(record.headers());
			assertThat(failure.attempts()).isEqualTo(3);
			assertThat(failure.topic()).isEqualTo(app.name("copied"));
			assertThat(failure.offset()).isEqualTo(record.offset());
		});
		assertThat(app.calls.of("copied")).hasSize(15);
	}

	private static byte[] value(Headers headers, String name) {
		// Spring Kafka appends some on every hop
		return name.startsWith("kafka_original") ? headers.headers(name).iterator().next().value()
				: headers.lastHeader(name).value();
	}

	record Listeners(Calls calls) {

		@RetryableTopic(attempts = "2", autoCreateTopics = "false", autoStartDltHandler = "false")
		@KafkaListener(topics = "${p}.stock", groupId = "${p}.stock")
		void stock(String order) {
			this.calls.handle("stock", order);
		}

		@KafkaListener(topics = "${p}.copied", groupId = "${p}.copied")
		void copied(String order) {
			this.calls.handle("copied", order);
		}

		@KafkaListener(topics = "${p}.long", groupId = "${p}.long")
		void deeplyNested(String order) {
			RuntimeException failure = new IllegalStateException("\u20ac".repeat(50_000));
			for (int i = 0; i < 20; i++) {
				failure = new IllegalStateException(i + "x".repeat(50_000), failure);
			}
			throw failure;
		}

	}

}
