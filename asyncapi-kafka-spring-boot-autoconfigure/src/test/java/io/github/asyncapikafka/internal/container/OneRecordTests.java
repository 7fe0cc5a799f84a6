package io.github.asyncapikafka.internal.container;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.Collectors;

import io.github.asyncapikafka.deadletter.DeadLetters;
import io.github.asyncapikafka.internal.wire.WireRecords;
import io.github.asyncapikafka.retry.FailureHeaders;
import io.github.asyncapikafka.support.Billing;
import io.github.asyncapikafka.support.Calls;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.testing.NeedsBroker;
import io.micrometer.core.instrument.MeterRegistry;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.ClusterResource;
import org.apache.kafka.common.ClusterResourceListener;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.metrics.Measurable;
import org.apache.kafka.common.metrics.Monitorable;
import org.apache.kafka.common.metrics.PluginMetrics;
import org.apache.kafka.common.serialization.Deserializer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.listener.adapter.RecordFilterStrategy;
import org.springframework.kafka.support.KafkaMessageHeaderAccessor;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Every attempt and replay shows the listener, and Kafka's plugins, the record of the
 * main topic.
 */
@NeedsBroker
class OneRecordTests {

	private static final List<String> events = new CopyOnWriteArrayList<>();

	@AutoClose
	private final Scenario app = new Scenario();

	@BeforeEach
	void forgetEvents() {
		events.clear();
	}

	@Test
	void attemptsDifferOnlyInTheirNumber() {
		this.app.channel("orders", "{ partitions: 3 }")
			.billing("10ms")
			.operation("refund", "refunds", "billing", "10ms")
			.with("spring.kafka.consumer.properties.interceptor.classes=" + ByTopic.class.getName())
			.start(Noting.class);
		this.app.sendTo("orders", 2, null, "dropped by the interceptor");
		this.app.broker.producer()
			.send(new ProducerRecord<>(this.app.name("orders"), 2, 1234L + System.currentTimeMillis(), null,
					Scenario.bytes("order"),
					List.of(new RecordHeader("retry_topic-attempts", new byte[] { 0, 0, 0, 9 }))));
		this.app.awaitRecords("bill.dlq", 1);
		this.app.bean(DeadLetters.class).replay("bill", 1);
		this.app.awaitRecords("bill.dlq", 2);
		String place = this.app.name("orders") + "-2@1 " + this.app.awaitRecords("orders", 2).get(1).timestamp();
		assertThat(this.app.calls.of("billing")).containsExactly(place + " 1 1 ORDER", place + " 2 2 ORDER",
				place + " 1 1 ORDER", place + " 2 2 ORDER");
		assertThat(this.app.calls.of("filter")).hasSize(4).containsOnly(place);
		assertThat(this.app.values("bill.dlq")).containsOnly("order");
		this.app.awaitCommitted("billing", 2);
	}

	@Test
	void deserializerIsCalledAsKafkaWouldCallIt() {
		this.app.billing()
			.with("spring.kafka.consumer.value-deserializer=" + Demanding.class.getName())
			.start(Billing.class);
		this.app.send("orders", "good", "bad");
		assertThat(this.app.awaitValues("bill.dlq", 1)).containsExactly("bad");
		assertThat(this.app.calls.of("billing")).containsExactly("good", "bad");
		assertThat(events).startsWith("configured", "metrics").contains("cluster");
		assertThat(this.app.container("billing").metrics().values().iterator().next().keySet())
			.anyMatch((metric) -> metric.name().equals("schemas"));
	}

	@Test
	void bothTheListenersExceptionAndTheRootCauseAreInHeaders() {
		this.app.billing().start((record) -> {
			throw new IllegalArgumentException("Declined", new ArithmeticException());
		});
		this.app.send("orders", "order");
		Headers headers = this.app.awaitRecords("bill.dlq", 1).get(0).headers();
		assertThat(FailureHeaders.read(headers).exception()).isEqualTo("java.lang.ArithmeticException");
		assertThat(Scenario.text(headers.lastHeader(FailureHeaders.LISTENER_EXCEPTION).value()))
			.isEqualTo("java.lang.IllegalArgumentException")
			.isEqualTo(FailureHeaders.readListenerException(headers))
			.as("in format 1")
			.isEqualTo(FailureHeaders.readListenerException(headers.remove(FailureHeaders.LISTENER_EXCEPTION)));
	}

	@Test
	void callsAreTimedUnderSpringKafkasName() {
		this.app.billing().start(Billing.class);
		this.app.send("orders", "good", "bad");
		this.app.awaitCommitted("billing", 2);
		assertThat(this.app.bean(MeterRegistry.class).get("spring.kafka.listener").tag("name", "billing-0").timers())
			.map((timer) -> timer.getId().getTag("exception") + " " + timer.count())
			.containsExactlyInAnyOrder("none 1", "IllegalStateException 1");
	}

	private static String place(ConsumerRecord<?, ?> record) {
		return record.topic() + "-" + record.partition() + "@" + record.offset() + " " + record.timestamp();
	}

	record Noting(Calls calls) {

		@Bean
		static RecordFilterStrategy<Object, Object> filter(Calls calls) {
			return (record) -> {
				calls.note("filter", place(record));
				return false;
			};
		}

		@KafkaListener(topics = { "${p}.orders", "${p}.refunds" }, groupId = "${p}.billing")
		void bill(ConsumerRecord<String, String> record, KafkaMessageHeaderAccessor accessor) {
			this.calls.note("billing", place(record) + " " + accessor.getBlockingRetryDeliveryAttempt() + " "
					+ accessor.getNonBlockingRetryDeliveryAttempt() + " " + record.value());
			throw new IllegalStateException();
		}

	}

	public static class ByTopic implements ConsumerInterceptor<String, String> {

		@Override
		public ConsumerRecords<String, String> onConsume(ConsumerRecords<String, String> records) {
			return new ConsumerRecords<>(records.partitions()
				.stream()
				.filter((partition) -> partition.topic().endsWith("orders"))
				.collect(Collectors.toMap(Function.identity(),
						(partition) -> records.records(partition)
							.stream()
							.filter((record) -> !record.value().startsWith("dropped"))
							.map((record) -> WireRecords.with(record, record.key(),
									record.value().toUpperCase(Locale.ROOT), record.headers()))
							.toList())),
					Map.of());
		}

		@Override
		public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {
		}

		@Override
		public void configure(Map<String, ?> configs) {
		}

		@Override
		public void close() {
		}

	}

	public static class Demanding implements Deserializer<String>, ClusterResourceListener, Monitorable {

		@Override
		public void configure(Map<String, ?> configs, boolean isKey) {
			events.add("configured");
		}

		@Override
		public void withPluginMetrics(PluginMetrics metrics) {
			events.add("metrics");
			metrics.addMetric(metrics.metricName("schemas", "", new LinkedHashMap<>()),
					(Measurable) (config, now) -> 1);
		}

		@Override
		public void onUpdate(ClusterResource cluster) {
			events.add("cluster");
		}

		@Override
		public String deserialize(String topic, byte[] data) {
			throw new UnsupportedOperationException();
		}

		@Override
		public String deserialize(String topic, Headers headers, ByteBuffer data) {
			String text = StandardCharsets.UTF_8.decode(data).toString();
			Arrays.fill(data.array(), (byte) 0);
			return text;
		}

	}

}
