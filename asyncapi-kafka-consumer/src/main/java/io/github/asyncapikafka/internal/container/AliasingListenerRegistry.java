package io.github.asyncapikafka.internal.container;

import java.util.concurrent.CompletableFuture;

import org.jspecify.annotations.Nullable;

import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.kafka.config.KafkaListenerConfigUtils;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.listener.MessageListenerContainer;

/**
 * Spring Kafka's registry, in which {@code <id>.retry} and {@code <id>.other} are further
 * names of a bound listener's one container. It also tells those containers when it has
 * started the last of them.
 */
public class AliasingListenerRegistry extends KafkaListenerEndpointRegistry {

	/**
	 * Put this class in place of Spring Kafka's own, unless the application has one.
	 * @param beans the application's beans
	 */
	public static void install(ConfigurableListableBeanFactory beans) {
		String name = KafkaListenerConfigUtils.KAFKA_LISTENER_ENDPOINT_REGISTRY_BEAN_NAME;
		if (beans.containsBeanDefinition(name) && beans.getBeanDefinition(name) instanceof RootBeanDefinition definition
				&& KafkaListenerEndpointRegistry.class.getName().equals(definition.getBeanClassName())) {
			definition.setBeanClass(AliasingListenerRegistry.class);
		}
	}

	@Override
	public void start() {
		CompletableFuture<Boolean> started = new CompletableFuture<>();
		for (MessageListenerContainer container : getListenerContainers()) {
			if (container instanceof BoundContainer bound) {
				bound.allStarted = started;
			}
		}
		try {
			super.start();
		}
		finally {
			started.complete(true);
		}
	}

	@Override
	public @Nullable MessageListenerContainer getListenerContainer(String id) {
		MessageListenerContainer container = super.getListenerContainer(id);
		return (container == null && super.getListenerContainer(
				id.replaceFirst("(?<=.)\\.(retry|other)$", "")) instanceof BoundContainer bound) ? bound : container;
	}

}
