package io.github.asyncapikafka.internal.container;

import java.util.Map;
import java.util.Properties;

import org.apache.kafka.clients.consumer.ConsumerConfig;

import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.util.CollectionUtils;

/**
 * Overrides the consumer properties of one container.
 */
public final class ConsumerSettings {

	public static final Map<String, String> NO_AUTO_CREATE = Map.of(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG,
			"false");

	private ConsumerSettings() {
	}

	public static void override(ContainerProperties container, Map<String, String> overrides) {
		// A customizer may have given the same instance to other containers
		Properties properties = new Properties();
		CollectionUtils.mergePropertiesIntoMap(container.getKafkaConsumerProperties(), properties);
		properties.putAll(overrides);
		container.setKafkaConsumerProperties(properties);
	}

}
