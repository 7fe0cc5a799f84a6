package io.github.asyncapikafka.internal.consumer;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.Test;

import org.springframework.kafka.core.DefaultKafkaConsumerFactory;

import static org.assertj.core.api.Assertions.assertThat;

class RecordDecoderTests {

	private final List<String> events = new ArrayList<>();

	@Test
	void closesSuppliedDeserializersButNotASharedInstance() {
		Noting shared = new Noting("shared");
		new RecordDecoder(
				new DefaultKafkaConsumerFactory<String, String>(Map.of(), () -> shared, () -> new Noting("supplied")),
				true, Map.of(), new PluginRelay(), new PluginRelay())
			.close();
		assertThat(this.events).containsExactly("configure shared", "configure supplied", "close supplied");
	}

	@Test
	void leavesDeserializersUnconfiguredWhenTheFactorySaysSo() {
		new RecordDecoder(new DefaultKafkaConsumerFactory<>(Map.of(), new Noting("key"), new Noting("value"), false),
				false, Map.of(), new PluginRelay(), new PluginRelay())
			.close();
		assertThat(this.events).isEmpty();
	}

	private final class Noting extends StringDeserializer {

		private final String name;

		Noting(String name) {
			this.name = name;
		}

		@Override
		public void configure(Map<String, ?> configs, boolean isKey) {
			RecordDecoderTests.this.events.add("configure " + this.name);
		}

		@Override
		public void close() {
			RecordDecoderTests.this.events.add("close " + this.name);
		}

	}

}
