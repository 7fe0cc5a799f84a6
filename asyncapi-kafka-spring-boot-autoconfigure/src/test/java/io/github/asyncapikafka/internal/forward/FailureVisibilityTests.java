package io.github.asyncapikafka.internal.forward;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;

import io.github.asyncapikafka.retry.FailureHeaders;
import io.github.asyncapikafka.support.Billing;
import io.github.asyncapikafka.support.Calls;
import io.github.asyncapikafka.support.PickyDeserializer;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.testing.NeedsBroker;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.annotation.KafkaListenerConfigurer;
import org.springframework.kafka.config.KafkaListenerEndpointRegistrar;
import org.springframework.kafka.listener.RecordInterceptor;
import org.springframework.kafka.support.micrometer.KafkaRecordReceiverContext;
import org.springframework.messaging.converter.JacksonJsonMessageConverter;
import org.springframework.messaging.converter.SmartMessageConverter;
import org.springframework.messaging.handler.annotation.Payload;
import org.springframework.validation.Validator;
import org.springframework.validation.annotation.Validated;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * What the log, interceptors and observations see of failed records.
 */
@ExtendWith(OutputCaptureExtension.class)
@NeedsBroker
class FailureVisibilityTests {

	private static final List<String> intercepted = new CopyOnWriteArrayList<>();

	private final Scenario app = new Scenario();

	@AfterEach
	void close() {
		this.app.close();
	}

	@Test
	void stormLogsTheFirstFailureOfEachKindAndThenCounts(CapturedOutput output) {
		ConfigurableApplicationContext context = this.app.billing("10ms")
			.with("spring.kafka.consumer.value-deserializer=" + PickyDeserializer.class.getName())
			.start(Billing.class);
		for (int i = 0; i < 1000; i++) {
			this.app.broker.producer()
				.send(new ProducerRecord<>(this.app.name("orders"), Scenario.bytes((i % 2 == 0) ? "bad" : "poison")));
		}
		this.app.awaitCommitted("billing", 1000);
		this.app.awaitCommitted("billing.retry", 500);
		context.close();
		assertThat(this.app.values("bill.dlq")).hasSize(1000);
		assertThat(this.app.values("bill.retry-0")).containsOnly("bad");
		assertThat(output).containsOnlyOnce("IllegalStateException: Cannot handle this one")
			.containsOnlyOnce("Calls.handle(")
			.containsOnlyOnce("Caused by: " + SerializationException.class.getName());
		assertThat(counted(output, "IllegalStateException")).isEqualTo(999);
		assertThat(counted(output, "SerializationException")).isEqualTo(499);
		assertThat(output.getAll().lines()).hasSizeLessThan(200);
	}

	@Test
	void unreadableRecordsAreNotQuotedInTheLog(CapturedOutput output) {
		List<String> names = List.of("deserialized", "guarded", "json", "number", "validated");
		names.forEach((name) -> this.app.operation(name, "orders", name, "10ms"));
		this.app.start(Unreadable.class);
		this.app.send("orders", "poison4111111111111111");
		for (String name : names) {
			assertThat(FailureHeaders.read(this.app.awaitRecords(name + ".dlq", 1).get(0).headers()).attempts())
				.as(name)
				.isEqualTo(1);
			assertThat(output).contains("Operation '" + name + "' failed on " + this.app.name("orders") + "-0@0");
		}
		assertThat(output).doesNotContain("4111111111111111");
	}

	@Test
	void interceptorsAndObservationsSeeEveryAttemptWithItsTraceContext() {
		String trace = "00-0123456789abcdef0123456789abcdef-0123456789abcdef-01";
		this.app.billing("10ms")
			.with("spring.kafka.listener.observation-enabled=true",
					"spring.kafka.consumer.properties.interceptor.classes=" + Noting.class.getName())
			.start(Billing.class, Observed.class);
		this.app.broker.send(this.app.name("orders"), null, Scenario.bytes("bad"),
				new RecordHeader("traceparent", Scenario.bytes(trace)));
		assertThat(this.app.awaitRecords("bill.dlq", 1).get(0).headers().headers("traceparent"))
			.containsExactly(new RecordHeader("traceparent", Scenario.bytes(trace)));
		assertThat(this.app.calls.of("observation")).containsExactly(trace + " failed", trace + " failed");
		assertThat(this.app.calls.of("interceptor")).containsExactly("bad", "failure", "bad", "failure");
		Scenario.eventually()
			.untilAsserted(
					() -> assertThat(intercepted).containsExactlyInAnyOrder("bad", "commit 1", "bad", "commit 1"));
	}

	private static int counted(CapturedOutput output, String exception) {
		return Pattern.compile("failed (\\d+) more times with \\S+" + exception)
			.matcher(output)
			.results()
			.mapToInt((result) -> Integer.parseInt(result.group(1)))
			.sum();
	}

	static class Unreadable implements KafkaListenerConfigurer {

		private static final String PICKY = "io.github.asyncapikafka.support.PickyDeserializer";

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.deserialized",
				properties = "value.deserializer=" + PICKY)
		@KafkaListener(topics = "${p}.orders", groupId = "${p}.guarded",
				properties = {
						"value.deserializer=org.springframework.kafka.support.serializer.ErrorHandlingDeserializer",
						"spring.deserializer.value.delegate.class=" + PICKY })
		@KafkaListener(topics = "${p}.orders", groupId = "${p}.validated")
		void text(@Validated @Payload String order) {
		}

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.json", contentTypeConverter = "json")
		void json(ExactBytesTests.Invoice invoice) {
		}

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.number")
		void number(Integer order) {
		}

		@Bean
		static SmartMessageConverter json() {
			return new JacksonJsonMessageConverter();
		}

		@Override
		public void configureKafkaListeners(KafkaListenerEndpointRegistrar registrar) {
			registrar.setValidator(Validator.forInstanceOf(String.class,
					(order, errors) -> errors.reject("invalid", order + " is no card number")));
		}

	}

	record Observed(Calls calls) implements RecordInterceptor<Object, Object> {

		@Override
		public ConsumerRecord<Object, Object> intercept(ConsumerRecord<Object, Object> record,
				Consumer<Object, Object> consumer) {
			this.calls.note("interceptor", (String) record.value());
			return record;
		}

		@Override
		public void failure(ConsumerRecord<Object, Object> record, Exception exception,
				Consumer<Object, Object> consumer) {
			this.calls.note("interceptor", "failure");
		}

		@Bean
		ObservationRegistry observationRegistry() {
			ObservationRegistry registry = ObservationRegistry.create();
			registry.observationConfig().observationHandler(new ObservationHandler<KafkaRecordReceiverContext>() {

				@Override
				public boolean supportsContext(Observation.Context context) {
					return context instanceof KafkaRecordReceiverContext;
				}

				@Override
				public void onStop(KafkaRecordReceiverContext context) {
					calls().note("observation", context.getGetter().get(context.getCarrier(), "traceparent")
							+ ((context.getError() != null) ? " failed" : ""));
				}

			});
			return registry;
		}

	}

	public static class Noting implements ConsumerInterceptor<String, String> {

		@Override
		public ConsumerRecords<String, String> onConsume(ConsumerRecords<String, String> records) {
			records.forEach((record) -> intercepted.add(record.value()));
			return records;
		}

		@Override
		public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {
			offsets.values().forEach((offset) -> intercepted.add("commit " + offset.offset()));
		}

		@Override
		public void configure(Map<String, ?> configs) {
		}

		@Override
		public void close() {
		}

	}

}
