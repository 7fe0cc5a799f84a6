package io.github.asyncapikafka.internal.container;

import org.jspecify.annotations.Nullable;

import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.kafka.config.KafkaListenerConfigUtils;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.listener.MessageListenerContainer;

/**
 * Spring Kafka's registry, which unregisters a bound listener with all of its parts.
 */
public class WholeListenerRegistry extends KafkaListenerEndpointRegistry {

	/**
	 * Put this class in place of Spring Kafka's own, unless the application has one.
	 * @param beans the application's beans
	 */
	public static void install(ConfigurableListableBeanFactory beans) {
		String name = KafkaListenerConfigUtils.KAFKA_LISTENER_ENDPOINT_REGISTRY_BEAN_NAME;
		if (beans.containsBeanDefinition(name) && beans.getBeanDefinition(name) instanceof RootBeanDefinition definition
				&& KafkaListenerEndpointRegistry.class.getName().equals(definition.getBeanClassName())) {
			definition.setBeanClass(WholeListenerRegistry.class);
		}
	}

	@Override
	public @Nullable MessageListenerContainer unregisterListenerContainer(String id) {
		MessageListenerContainer container = super.unregisterListenerContainer(id);
		if (container instanceof BoundContainer bound) {
			bound.parts().forEach((part) -> super.unregisterListenerContainer(part.getListenerId()));
		}
		return container;
	}

}
