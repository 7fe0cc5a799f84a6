package io.github.asyncapikafka.internal.forward;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import io.github.asyncapikafka.retry.FailureHeaders;
import io.github.asyncapikafka.support.Calls;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.testing.NeedsBroker;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RoundRobinPartitioner;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.config.KafkaListenerContainerFactory;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.core.ProducerFactory;
import org.springframework.kafka.support.converter.StringJacksonJsonMessageConverter;
import org.springframework.kafka.support.serializer.JacksonJsonDeserializer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * One application, whose listeners each read their records in another way and fail.
 */
@NeedsBroker
class ExactBytesTests {

	private static final Scenario app = new Scenario();

	private static final Header TYPE = new RecordHeader("__TypeId__", Scenario.bytes(Invoice.class.getName()));

	private static final byte[] JSON = Scenario.bytes("{ \"lines\" : [\"caf\\u00e9\"],\n \"unknown\": 1.10 }");

	private static ConfigurableApplicationContext context;

	@BeforeAll
	static void start() {
		app.errorTopics("{ partitions: 3 }").channel("keyed", "{ partitions: 5 }");
		Stream.of("classes", "instances", "suppliers", "strings", "arrays", "guarded", "converted", "keyed", "large")
			.forEach((name) -> app.operation(name, name, name, "10ms", "10ms"));
		app.channel("huge", "{ partitions: 1, topicConfiguration: { max.message.bytes: 5000000 } }")
			.operation("huge", "huge", "huge", "10ms");
		// Nothing of the application's producer but its connection may touch a forward
		context = app
			.with("spring.kafka.producer.acks=0", "spring.kafka.producer.properties.enable.idempotence=false",
					"spring.kafka.producer.properties.max.request.size=100",
					"spring.kafka.producer.properties.partitioner.class=" + RoundRobinPartitioner.class.getName(),
					"spring.kafka.producer.properties.interceptor.classes=com.example.Missing",
					"spring.kafka.consumer.properties.spring.json.trusted.packages=*")
			.start(Listeners.class, Factories.class);
	}

	@AfterAll
	static void close() {
		app.close();
	}

	@ParameterizedTest
	@ValueSource(strings = { "classes", "instances", "suppliers" })
	void jsonIsForwardedAsItCameThoughTheListenerChangesIt(String name) {
		app.broker.send(app.name(name), Scenario.bytes("k"), JSON, TYPE, new RecordHeader("tag", new byte[] { 1 }),
				new RecordHeader("tag", null), new RecordHeader("tag", new byte[] { 1 }),
				new RecordHeader("", new byte[0]));
		assertCopiedTo(name, 1, "retry-0", "retry-1", "dlq");
		assertThat(app.calls.of(name)).containsExactly("[caf\u00e9]", "[caf\u00e9]", "[caf\u00e9]");
	}

	@Test
	void deserializersAreToldTheMainTopic() {
		app.broker.send(app.name("arrays"), new byte[] { 1, 2 }, new byte[] { 3, 4 },
				new RecordHeader("tag", new byte[] { 5 }));
		assertCopiedTo("arrays", 1, "retry-0", "retry-1", "dlq");
		assertThat(app.calls.of("deserializer")).hasSize(6).containsOnly(app.name("arrays"));
	}

	@Test
	void binaryDataTombstonesAndNullKeysSurviveStringDeserializers() {
		byte[] binary = { (byte) 0xff, 0, (byte) 0xc3, 0x28 };
		app.broker.send(app.name("strings"), binary, binary);
		app.broker.send(app.name("strings"), binary, null);
		app.broker.send(app.name("strings"), null, Scenario.bytes("\"quoted\""));
		app.broker.send(app.name("strings"), null, null);
		app.broker.send(app.name("strings"), new byte[0], new byte[0]);
		assertCopiedTo("strings", 5, "retry-0", "retry-1", "dlq");
	}

	@ParameterizedTest
	@ValueSource(strings = { "guarded", "converted" })
	void unreadableRecordGoesStraightToTheDlqOnce(String name) {
		app.broker.send(app.name(name), null, Scenario.bytes("{ not json"), TYPE);
		app.broker.send(app.name(name), null, JSON, TYPE);
		app.awaitCommitted(name, 2);
		assertThat(app.broker.records(app.name(name + ".dlq"))).map(Copy::of)
			.containsExactly(Copy.of(app.broker.records(app.name(name)).get(0)));
		assertThat(app.values(name + ".retry-0")).isEmpty();
		assertThat(app.calls.of(name)).hasSize(1);
	}

	@Test
	void keyAlwaysGoesToTheSamePartitionOfAnErrorTopic() {
		for (int i = 0; i < 100; i++) {
			app.broker.producer()
				.send(new ProducerRecord<>(app.name("keyed"), i / 20, Scenario.bytes("key" + i % 10),
						new byte[] { 1 }));
		}
		for (String topic : List.of("keyed.retry-0", "keyed.dlq")) {
			Map<String, Set<Integer>> partitions = app.awaitRecords(topic, 100)
				.stream()
				.collect(Collectors.groupingBy((record) -> Scenario.text(record.key()),
						Collectors.mapping(ConsumerRecord::partition, Collectors.toSet())));
			assertThat(partitions.values()).hasSize(10).allMatch((used) -> used.size() == 1);
			assertThat(Set.copyOf(partitions.values())).hasSize(3);
		}
		TopicPartition dlq = new TopicPartition(app.name("keyed.dlq"), 0);
		assertThat(app.broker.admin().describeProducers(List.of(dlq)).partitionResult(dlq))
			.succeedsWithin(Duration.ofSeconds(30))
			.satisfies((state) -> assertThat(state.activeProducers()).as("idempotent producers").hasSize(1));
	}

	@ParameterizedTest
	@CsvSource({ "large, 1048588", "huge, 5000000" })
	void largestRecordsOfATopicAreForwardedAlsoWhenTheyCameCompressed(String name, int limit) throws Exception {
		Random random = new Random(1);
		byte[] noise = new byte[limit - 72 - ((limit > 2_000_000) ? 2 : 0)];
		random.nextBytes(noise);
		app.broker.send(app.name(name), null, noise);
		assertThatThrownBy(() -> app.broker.send(app.name(name), null, Arrays.copyOf(noise, noise.length + 3)))
			.hasRootCauseInstanceOf(RecordTooLargeException.class);
		byte[] compressible = new byte[3 * limit];
		for (int i = 0; i < compressible.length; i++) {
			compressible[i] = (byte) ('a' + random.nextInt(4));
		}
		Map<String, Object> settings = app.broker.clientProperties();
		settings.putAll(Map.of("compression.type", "gzip", "compression.gzip.level", 2, "max.request.size", 4 * limit));
		try (var producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer())) {
			producer.send(new ProducerRecord<>(app.name(name), Arrays.copyOf(compressible, limit * 5 / 2))).get();
		}
		assertCopiedTo(name, 2, "retry-0", "dlq");
	}

	@Test
	void bootsOwnProducerBeansAreStillTheOnlyOnes() {
		assertThat(context.getBeanNamesForType(KafkaTemplate.class)).containsExactly("kafkaTemplate");
		assertThat(context.getBeanNamesForType(ProducerFactory.class)).containsExactly("kafkaProducerFactory");
	}

	private static void assertCopiedTo(String name, int count, String... suffixes) {
		List<Copy> originals = app.awaitRecords(name, count).stream().map(Copy::of).toList();
		for (String suffix : suffixes) {
			assertThat(app.awaitRecords(name + "." + suffix, count)).map(Copy::of)
				.as(suffix)
				.containsExactlyInAnyOrderElementsOf(originals);
		}
	}

	private record Copy(ByteBuffer key, ByteBuffer value, List<Header> headers) {

		static Copy of(ConsumerRecord<byte[], byte[]> record) {
			return new Copy(wrap(record.key()), wrap(record.value()),
					Stream.of(record.headers().toArray())
						.filter((header) -> !FailureHeaders.isFailureHeader(header.key()))
						.toList());
		}

		private static ByteBuffer wrap(byte[] bytes) {
			return (bytes != null) ? ByteBuffer.wrap(bytes) : null;
		}

	}

	record Invoice(List<String> lines) {
	}

	record Listeners(Calls calls) {

		private static final String JSON_CLASS = "org.springframework.kafka.support.serializer.JacksonJsonDeserializer";

		@KafkaListener(topics = "${p}.classes", groupId = "${p}.classes",
				properties = "value.deserializer=" + JSON_CLASS)
		@KafkaListener(topics = "${p}.instances", groupId = "${p}.instances", containerFactory = "instances")
		@KafkaListener(topics = "${p}.suppliers", groupId = "${p}.suppliers", containerFactory = "suppliers")
		void mutate(ConsumerRecord<String, Invoice> record) {
			this.calls.note(record.topic().split("\\.")[1], record.value().lines().toString());
			record.value().lines().clear();
			record.headers().remove("tag").add("added", new byte[1]);
			throw new IllegalStateException();
		}

		@KafkaListener(topics = "${p}.arrays", groupId = "${p}.arrays", containerFactory = "arrays")
		void overwrite(ConsumerRecord<byte[], byte[]> record) {
			record.key()[0]++;
			record.value()[0]++;
			record.headers().lastHeader("tag").value()[0]++;
			throw new IllegalStateException();
		}

		@KafkaListener(topics = "${p}.strings", groupId = "${p}.strings")
		@KafkaListener(topics = "${p}.keyed", groupId = "${p}.keyed")
		@KafkaListener(topics = "${p}.large", groupId = "${p}.large")
		@KafkaListener(topics = "${p}.huge", groupId = "${p}.huge")
		void fail(ConsumerRecord<String, String> record) {
			throw new IllegalStateException("x".repeat(100_000));
		}

		@KafkaListener(topics = "${p}.guarded", groupId = "${p}.guarded",
				properties = {
						"value.deserializer=org.springframework.kafka.support.serializer.ErrorHandlingDeserializer",
						"spring.deserializer.value.delegate.class=" + JSON_CLASS })
		void guarded(ConsumerRecord<String, Invoice> record) {
			this.calls.note("guarded", String.valueOf(record.value()));
		}

		@KafkaListener(topics = "${p}.converted", groupId = "${p}.converted", containerFactory = "converting")
		void converted(Invoice invoice) {
			this.calls.note("converted", invoice.toString());
		}

	}

	record Factories(ConsumerFactory<?, ?> consumers, Calls calls) {

		@Bean
		KafkaListenerContainerFactory<?> instances() {
			return factory(new DefaultKafkaConsumerFactory<>(this.consumers.getConfigurationProperties(),
					new StringDeserializer(), new JacksonJsonDeserializer<>()));
		}

		@Bean
		KafkaListenerContainerFactory<?> suppliers() {
			return factory(new DefaultKafkaConsumerFactory<String, Object>(this.consumers.getConfigurationProperties(),
					StringDeserializer::new, JacksonJsonDeserializer::new));
		}

		@Bean
		KafkaListenerContainerFactory<?> arrays() {
			Deserializer<byte[]> noting = (topic, data) -> {
				this.calls.note("deserializer", topic);
				return data;
			};
			return factory(
					new DefaultKafkaConsumerFactory<>(this.consumers.getConfigurationProperties(), noting, noting));
		}

		@Bean
		KafkaListenerContainerFactory<?> converting() {
			var factory = factory(new DefaultKafkaConsumerFactory<>(this.consumers.getConfigurationProperties()));
			factory.setRecordMessageConverter(new StringJacksonJsonMessageConverter());
			return factory;
		}

		private static <K, V> ConcurrentKafkaListenerContainerFactory<K, V> factory(ConsumerFactory<K, V> consumers) {
			ConcurrentKafkaListenerContainerFactory<K, V> factory = new ConcurrentKafkaListenerContainerFactory<>();
			factory.setConsumerFactory(consumers);
			return factory;
		}

	}

}
