package io.github.asyncapikafka.internal.container;

import java.util.HashMap;
import java.util.Map;
import java.util.Properties;

import org.apache.kafka.clients.consumer.ConsumerConfig;

import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.util.CollectionUtils;
import org.springframework.util.ObjectUtils;
import org.springframework.util.StringUtils;

/**
 * Reads and changes the consumer properties of one container.
 */
public final class ConsumerSettings {

	private ConsumerSettings() {
	}

	public static void forbidAutoCreate(ContainerProperties container) {
		set(container, ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, "false");
	}

	public static void set(ContainerProperties container, String name, String value) {
		// A customizer may have given the same instance to other containers
		Properties properties = copy(container);
		properties.put(name, value);
		container.setKafkaConsumerProperties(properties);
	}

	/**
	 * Return the settings with which a container's next consumer would connect.
	 * @param container the container's properties
	 * @param factory its consumer factory
	 * @return the factory's properties, with the container's laid over them
	 */
	public static Map<String, Object> merged(ContainerProperties container, ConsumerFactory<?, ?> factory) {
		Map<String, Object> properties = new HashMap<>(factory.getConfigurationProperties());
		CollectionUtils.mergePropertiesIntoMap(container.getKafkaConsumerProperties(), properties);
		return properties;
	}

	/**
	 * Return a container's own consumer properties for one of its consumers. Two that
	 * shared a static member's id would fence each other.
	 */
	static Properties own(ContainerProperties container, ConsumerFactory<?, ?> factory, String suffix) {
		Properties properties = copy(container);
		if (merged(container, factory).get(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG) instanceof String id
				&& StringUtils.hasText(id)) {
			properties.put(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG, id + suffix);
		}
		return properties;
	}

	/**
	 * Return the application's client id with a suffix, if it has set one. Consumers that
	 * shared it would hide each other's metrics.
	 */
	static String clientId(ContainerProperties container, ConsumerFactory<?, ?> factory, String suffix) {
		Object id = StringUtils.hasText(container.getClientId()) ? container.getClientId()
				: factory.getConfigurationProperties().get(ConsumerConfig.CLIENT_ID_CONFIG);
		return ObjectUtils.isEmpty(id) ? "" : id + suffix;
	}

	public static Properties copy(ContainerProperties container) {
		Properties properties = new Properties();
		CollectionUtils.mergePropertiesIntoMap(container.getKafkaConsumerProperties(), properties);
		return properties;
	}

}
