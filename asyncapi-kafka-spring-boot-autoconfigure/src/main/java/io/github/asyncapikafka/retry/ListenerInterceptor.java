package io.github.asyncapikafka.retry;

import java.util.Objects;

import org.jspecify.annotations.Nullable;

import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.BeanFactoryAware;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.PriorityOrdered;
import org.springframework.kafka.config.KafkaListenerContainerFactory;
import org.springframework.kafka.config.KafkaListenerEndpointRegistrar;
import org.springframework.kafka.config.MethodKafkaListenerEndpoint;
import org.springframework.kafka.retrytopic.RetryTopicBeanNames;
import org.springframework.kafka.retrytopic.RetryTopicConfiguration;
import org.springframework.kafka.retrytopic.RetryTopicConfigurer;

/**
 * Wraps Spring Kafka's {@link RetryTopicConfigurer}, which picks a configuration by topic
 * alone, so that {@link ListenerBinder} decides by topic and group.
 */
public final class ListenerInterceptor implements BeanPostProcessor, BeanFactoryAware, PriorityOrdered {

	private @Nullable ListenerBinder binder;

	@Override
	public void setBeanFactory(BeanFactory beanFactory) {
		this.binder = new ListenerBinder((ListableBeanFactory) beanFactory);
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
						? new BindingConfigurer(configurer, Objects.requireNonNull(this.binder)) : bean;
	}

	private static final class BindingConfigurer extends RetryTopicConfigurer {

		private final RetryTopicConfigurer stock;

		private final ListenerBinder binder;

		@SuppressWarnings("NullAway") // Only the method that is overridden uses them
		BindingConfigurer(RetryTopicConfigurer stock, ListenerBinder binder) {
			super(null, null, null, null);
			this.stock = stock;
			this.binder = binder;
		}

		@Override
		public void processMainAndRetryListeners(EndpointProcessor processor,
				MethodKafkaListenerEndpoint<?, ?> endpoint, RetryTopicConfiguration configuration,
				KafkaListenerEndpointRegistrar registrar, @Nullable KafkaListenerContainerFactory<?> factory,
				String defaultFactoryName) {
			processor.accept(endpoint);
			this.binder.register(new AnnotatedListener(endpoint, processor, registrar, factory, defaultFactoryName),
					configuration, this.stock);
		}

	}

}
