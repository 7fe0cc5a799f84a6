package io.github.asyncapikafka.support;

import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.Deserializer;

/**
 * Reads text, but fails on any that starts with "poison", and quotes it.
 */
public class PickyDeserializer implements Deserializer<String> {

	@Override
	public String deserialize(String topic, byte[] data) {
		String text = Scenario.text(data);
		if (text.startsWith("poison")) {
			throw new SerializationException("Cannot read " + text);
		}
		return text;
	}

}
