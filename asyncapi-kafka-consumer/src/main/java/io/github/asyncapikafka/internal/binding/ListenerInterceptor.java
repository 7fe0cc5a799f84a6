package io.github.asyncapikafka.internal.binding;

import java.util.Objects;

import org.jspecify.annotations.Nullable;

import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.BeanFactoryAware;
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
 */
public final class ListenerInterceptor implements BeanPostProcessor, BeanFactoryAware, PriorityOrdered {

	private @Nullable ListableBeanFactory beanFactory;

	@Override
	public void setBeanFactory(BeanFactory beanFactory) {
		this.beanFactory = (ListableBeanFactory) beanFactory;
	}

	@Override
	public int getOrder() {
		// In place before another post-processor can need a bean that has a listener
		return LOWEST_PRECEDENCE;
	}

	@Override
	public Object postProcessAfterInitialization(Object bean, String beanName) {
		return (bean instanceof RetryTopicConfigurer configurer
				&& RetryTopicBeanNames.RETRY_TOPIC_CONFIGURER_BEAN_NAME.equals(beanName))
						? new BindingConfigurer(configurer, Objects.requireNonNull(this.beanFactory)) : bean;
	}

	/**
	 * A whole configurer, on the application's own back-off and destinations.
	 */
	private static final class BindingConfigurer extends RetryTopicConfigurer {

		private final ListenerBinder binder;

		BindingConfigurer(RetryTopicConfigurer stock, ListableBeanFactory beans) {
			this(stock, beans, new RetryTopicComponentFactory(), beans
				.getBean(RetryTopicBeanNames.DESTINATION_TOPIC_RESOLVER_BEAN_NAME, DestinationTopicResolver.class));
		}

		private BindingConfigurer(RetryTopicConfigurer stock, ListableBeanFactory beans,
				RetryTopicComponentFactory components, DestinationTopicResolver destinations) {
			super(components.destinationTopicProcessor(destinations),
					components.listenerContainerFactoryResolver(beans),
					components.listenerContainerFactoryConfigurer(
							beans.getBean(KafkaListenerConfigUtils.KAFKA_CONSUMER_BACK_OFF_MANAGER_BEAN_NAME,
									KafkaConsumerBackoffManager.class),
							components.deadLetterPublishingRecovererFactory(destinations),
							components.internalRetryTopicClock()),
					components.retryTopicNamesProviderFactory());
			this.binder = new ListenerBinder(beans, stock);
		}

		@Override
		public void processMainAndRetryListeners(EndpointProcessor processor,
				MethodKafkaListenerEndpoint<?, ?> endpoint, RetryTopicConfiguration configuration,
				KafkaListenerEndpointRegistrar registrar, @Nullable KafkaListenerContainerFactory<?> factory,
				String defaultFactoryName) {
			processor.accept(endpoint);
			this.binder.register(new AnnotatedListener(endpoint, processor, registrar, factory, defaultFactoryName),
					configuration);
		}

	}

}
