package io.github.asyncapikafka.internal.binding;

import org.jspecify.annotations.Nullable;

import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.PriorityOrdered;
import org.springframework.kafka.config.KafkaListenerConfigUtils;
import org.springframework.kafka.config.KafkaListenerContainerFactory;
import org.springframework.kafka.config.KafkaListenerEndpointRegistrar;
import org.springframework.kafka.config.MethodKafkaListenerEndpoint;
import org.springframework.kafka.listener.KafkaConsumerBackoffManager;
import org.springframework.kafka.retrytopic.DestinationTopicResolver;
import org.springframework.kafka.retrytopic.RetryTopicBeanNames;
import org.springframework.kafka.retrytopic.RetryTopicComponentFactory;
import org.springframework.kafka.retrytopic.RetryTopicConfiguration;
import org.springframework.kafka.retrytopic.RetryTopicConfigurer;

/**
 * Wraps Spring Kafka's {@link RetryTopicConfigurer}, which picks a configuration by topic
 * alone, so that {@link ListenerBinder} decides by topic and group.
 *
 * @param beans the application's beans
 */
public record ListenerInterceptor(ListableBeanFactory beans) implements BeanPostProcessor, PriorityOrdered {

	@Override
	public int getOrder() {
		// In place before another post-processor can need a bean that has a listener
		return LOWEST_PRECEDENCE;
	}

	@Override
	public Object postProcessAfterInitialization(Object bean, String beanName) {
		return (bean instanceof RetryTopicConfigurer configurer
				&& RetryTopicBeanNames.RETRY_TOPIC_CONFIGURER_BEAN_NAME.equals(beanName)) ? wrap(configurer) : bean;
	}

	/**
	 * Return a whole configurer, on the application's own back-off and destinations.
	 */
	private RetryTopicConfigurer wrap(RetryTopicConfigurer stock) {
		ListenerBinder binder = new ListenerBinder(this.beans, stock);
		RetryTopicComponentFactory components = new RetryTopicComponentFactory();
		DestinationTopicResolver destinations = this.beans
			.getBean(RetryTopicBeanNames.DESTINATION_TOPIC_RESOLVER_BEAN_NAME, DestinationTopicResolver.class);
		KafkaConsumerBackoffManager backOff = this.beans.getBean(
				KafkaListenerConfigUtils.KAFKA_CONSUMER_BACK_OFF_MANAGER_BEAN_NAME, KafkaConsumerBackoffManager.class);
		return new RetryTopicConfigurer(components.destinationTopicProcessor(destinations),
				components.listenerContainerFactoryResolver(this.beans),
				components.listenerContainerFactoryConfigurer(backOff,
						components.deadLetterPublishingRecovererFactory(destinations),
						components.internalRetryTopicClock()),
				components.retryTopicNamesProviderFactory()) {

			@Override
			public void processMainAndRetryListeners(EndpointProcessor processor,
					MethodKafkaListenerEndpoint<?, ?> endpoint, RetryTopicConfiguration configuration,
					KafkaListenerEndpointRegistrar registrar, @Nullable KafkaListenerContainerFactory<?> factory,
					String defaultFactoryName) {
				processor.accept(endpoint);
				binder.register(new AnnotatedListener(endpoint, processor, registrar, factory, defaultFactoryName),
						configuration);
			}

		};
	}

}
