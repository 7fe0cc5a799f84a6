package io.github.asyncapikafka.faults;

import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;

import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Deserializer;

import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.kafka.autoconfigure.DefaultKafkaProducerFactoryCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.kafka.config.ContainerCustomizer;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.util.Assert;

/**
 * The application under test, without its listener, which the {@link Mode} adds.
 */
@EnableAutoConfiguration
class BillingApplication {

	@Bean
	Billing billing(Environment environment, KafkaTemplate<byte[], byte[]> template) {
		boolean ordered = environment.containsProperty("asyncapi.kafka.defaults.ordering");
		return new Billing(new Journal(directory(environment)), ordered, (order, date) -> {
			if (template.isTransactional()) {
				template.send(new ProducerRecord<>(environment.getRequiredProperty("invoices"), null, date, order.key(),
						order.value(), order.headers().headers("tag")));
			}
		});
	}

	@Bean
	DefaultKafkaProducerFactoryCustomizer lostAnswers(Environment environment) {
		return (factory) -> LostAnswer.install(factory, directory(environment));
	}

	private static Path directory(Environment environment) {
		return Path.of(environment.getRequiredProperty("directory"));
	}

	@Bean
	ContainerCustomizer<Object, Object, ConcurrentMessageListenerContainer<Object, Object>> attemptHeader() {
		return (container) -> container.getContainerProperties().setDeliveryAttemptHeader(true);
	}

	/** Runs until standard input closes, as it also does when the test's JVM dies. */
	public static void main(String[] args) throws Exception {
		if (List.of(args).contains("--sabotage")) {
			Sabotage.install();
		}
		new SpringApplicationBuilder(BillingApplication.class, Mode.valueOf(args[0]).listener)
			.web(WebApplicationType.NONE)
			.run(args);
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
