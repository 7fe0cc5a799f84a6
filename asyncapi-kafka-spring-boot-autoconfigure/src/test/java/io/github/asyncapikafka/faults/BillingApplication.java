package io.github.asyncapikafka.faults;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;

import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.serialization.Deserializer;

import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.core.env.Environment;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.util.Assert;

/**
 * The application under test. It appends a line to a journal for each order that it has
 * handled, unbuffered, so that the journal outlives the process.
 */
@EnableAutoConfiguration
class BillingApplication {

	private final OutputStream journal;

	BillingApplication(Environment environment) throws IOException {
		this.journal = new FileOutputStream(environment.getRequiredProperty("journal"), true);
	}

	@KafkaListener(topics = "${topic}", concurrency = "2")
	void bill(ConsumerRecord<byte[], byte[]> record) throws IOException {
		byte[] order = record.value();
		int attempt = record.topic().endsWith("retry-1") ? 2 : (record.topic().endsWith("retry-0") ? 1 : 0);
		if (attempt < Orders.fate(order).ordinal()) {
			Arrays.fill(order, (byte) 0);
			throw new IllegalStateException("The payment service is down");
		}
		this.journal.write((Orders.number(order) + " " + Orders.digest(record.key(), order, record.headers()) + "\n")
			.getBytes(StandardCharsets.UTF_8));
	}

	/** Runs until standard input closes, as it also does when the test's JVM dies. */
	public static void main(String[] args) throws Exception {
		if (List.of(args).contains("--sabotage")) {
			Sabotage.install();
		}
		new SpringApplicationBuilder(BillingApplication.class).web(WebApplicationType.NONE).run(args);
		System.in.transferTo(OutputStream.nullOutputStream());
		System.exit(0);
	}

	public static class OrderDeserializer implements Deserializer<byte[]> {

		@Override
		public byte[] deserialize(String topic, byte[] data) {
			Assert.state(Orders.fate(data) != Orders.Fate.UNREADABLE, "Unreadable");
			return data;
		}

	}

}
