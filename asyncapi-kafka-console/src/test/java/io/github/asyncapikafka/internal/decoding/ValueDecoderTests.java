package io.github.asyncapikafka.internal.decoding;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

import com.google.protobuf.Any;
import com.google.protobuf.ByteString;
import io.github.asyncapikafka.internal.consumer.RecordDecoder;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.serialization.Deserializer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.util.function.ThrowingFunction;

import static org.assertj.core.api.Assertions.assertThat;

class ValueDecoderTests {

	private static final Schema PAYMENT = SchemaBuilder.record("Payment")
		.fields()
		.requiredString("payer")
		.requiredLong("cents")
		.endRecord();

	@AutoClose("shutdownNow")
	private final ExecutorService threads = Executors.newCachedThreadPool();

	@Test
	void avroIsShownAsJson() throws IOException {
		ByteArrayOutputStream bytes = new ByteArrayOutputStream();
		new GenericDatumWriter<GenericRecord>(PAYMENT).write(
				new GenericRecordBuilder(PAYMENT).set("payer", "Zoë").set("cents", 1250L).build(),
				EncoderFactory.get().directBinaryEncoder(bytes, null));
		Decoding decoding = decoding(
				(data) -> new GenericDatumReader<>(PAYMENT).read(null, DecoderFactory.get().binaryDecoder(data, null)));
		assertThat(decoding.decode(record(bytes.toByteArray())).text())
			.isEqualTo("{\"payer\": \"Zoë\", \"cents\": 1250}");
	}

	@Test
	void protobufIsShownAsJson() {
		com.google.protobuf.Type message = com.google.protobuf.Type.newBuilder()
			.setName("Zoë")
			.addFields(com.google.protobuf.Field.newBuilder()
				.setKind(com.google.protobuf.Field.Kind.TYPE_BOOL)
				.setNumber(7)
				.setPacked(true))
			.addOptions(com.google.protobuf.Option.newBuilder()
				.setValue(Any.newBuilder().setValue(ByteString.copyFrom(new byte[] { -1 }))))
			.build();
		assertThat(decoding(com.google.protobuf.Type::parseFrom).decode(record(message.toByteArray())).text())
			.isEqualTo(
					"""
							{"name":"Zoë","fields":[{"kind":"TYPE_BOOL","number":7,"packed":true}],"options":[{"value":{"value":"/w=="}}]}""");
	}

	@Test
	void otherResultsAreShownIfTheySayMoreThanTheBytes() {
		assertThat(Stream
			.<ThrowingFunction<byte[], Object>>of((data) -> new Payment("ada"), (data) -> "unzipped", (data) -> data,
					(data) -> new String(data, StandardCharsets.UTF_8), (data) -> null)
			.map((deserializer) -> decoding(deserializer).decode(record(new byte[] { 0 })).text()))
			.containsExactly("{\"payer\":\"ada\"}", "unzipped", null, null, null);
	}

	@Test
	void failureIsNamedWithoutItsMessage() {
		Decoding decoding = decoding((data) -> {
			throw new StackOverflowError("card 4111");
		});
		assertThat(decoding.decode(record(new byte[] { 0 })).problem()).contains("StackOverflowError")
			.doesNotContain("4111");
		assertThat(decoding.problems()).isOne();
	}

	@Test
	void valueThatHangsIsTriedOnceAndHoldsUpNoOther() {
		CompletableFuture<Object> never = new CompletableFuture<>();
		AtomicInteger hanging = new AtomicInteger();
		Decoding decoding = decoding((data) -> (data[0] == 0 && hanging.incrementAndGet() > 0) ? never.join() : "fine",
				Duration.ofMillis(500));
		try {
			assertThat(decoding.decode(record(new byte[] { 0 })).problem()).contains("did not return");
			assertThat(decoding.decode(record(new byte[] { 0 })).problem()).contains("did not return");
			assertThat(decoding.decode(record(new byte[] { 1 })).text()).isEqualTo("fine");
			assertThat(hanging).hasValue(1);
		}
		finally {
			never.complete("");
		}
	}

	private Decoding decoding(ThrowingFunction<byte[], Object> function) {
		return decoding(function, Duration.ofMinutes(1));
	}

	private Decoding decoding(ThrowingFunction<byte[], Object> function, Duration timeout) {
		Deserializer<Object> deserializer = (topic, data) -> function.apply(data);
		ConsumerFactory<Object, Object> factory = new DefaultKafkaConsumerFactory<>(Map.of(), deserializer,
				deserializer);
		return new Decoding(new ValueDecoder("orders", () -> RecordDecoder.withoutConsumer(factory, true, Map.of()),
				this.threads, timeout));
	}

	private static ConsumerRecord<ByteBuffer, ByteBuffer> record(byte[] value) {
		return new ConsumerRecord<>("dlq", 0, 0, null, ByteBuffer.wrap(value));
	}

	record Payment(String payer) {
	}

}
