package io.github.asyncapikafka.autoconfigure;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

import io.github.asyncapikafka.cluster.ClusterAdmin;
import io.github.asyncapikafka.internal.binding.EagerListeners;
import io.github.asyncapikafka.internal.binding.ListenerBindings;
import io.github.asyncapikafka.internal.binding.ListenerInterceptor;
import io.github.asyncapikafka.internal.binding.TransactionalSends;
import io.github.asyncapikafka.internal.connection.ConsumerChanges;
import io.github.asyncapikafka.internal.container.AliasingListenerRegistry;
import io.github.asyncapikafka.internal.forward.Forwarder;
import io.github.asyncapikafka.internal.forward.ForwardingObserver;
import io.github.asyncapikafka.internal.forward.TopicLookup;
import io.github.asyncapikafka.internal.topology.PayloadChecks;
import io.github.asyncapikafka.internal.topology.TopicNames;
import io.github.asyncapikafka.topology.Topology;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.jspecify.annotations.Nullable;

import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.kafka.autoconfigure.KafkaAutoConfiguration;
import org.springframework.boot.kafka.autoconfigure.KafkaProperties;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.kafka.config.KafkaListenerConfigUtils;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.ProducerFactory;
import org.springframework.kafka.listener.KafkaConsumerBackoffManager;
import org.springframework.kafka.listener.ListenerContainerRegistry;
import org.springframework.kafka.retrytopic.DestinationTopicResolver;
import org.springframework.kafka.retrytopic.RetryTopicBeanNames;
import org.springframework.kafka.retrytopic.RetryTopicComponentFactory;
import org.springframework.kafka.retrytopic.RetryTopicConfigurationSupport;
import org.springframework.kafka.retrytopic.RetryTopicConfigurer;
import org.springframework.kafka.retrytopic.RetryTopicSchedulerWrapper;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;
import org.springframework.util.function.SingletonSupplier;

/**
 * Auto-configuration that binds listeners to operations and forwards their failed
 * records.
 *
 * @since 0.1.0
 */
@AutoConfiguration(after = { AsyncApiKafkaClusterAutoConfiguration.class, KafkaAutoConfiguration.class })
@ConditionalOnBooleanProperty(name = "asyncapi.kafka.enabled", matchIfMissing = true)
public final class AsyncApiKafkaRetryAutoConfiguration {

	@Bean
	static ListenerInterceptor asyncApiListenerInterceptor(ListableBeanFactory beanFactory) {
		return new ListenerInterceptor(beanFactory);
	}

	@Bean
	static BeanFactoryPostProcessor asyncApiListenerRegistryInstaller() {
		return AliasingListenerRegistry::install;
	}

	@Bean
	static EagerListeners asyncApiEagerListeners(ListableBeanFactory beanFactory, Environment environment) {
		return new EagerListeners(TopicNames.index(beanFactory.getBean(Topology.class)).keySet(), environment);
	}

	@Bean
	CallbackBeans asyncApiCallbackBeans(BeanFactory beanFactory) {
		return new CallbackBeans(beanFactory);
	}

	@Bean
	Forwarder asyncApiForwarder(ObjectProvider<ProducerFactory<?, ?>> producers, ObjectProvider<ClusterAdmin> admin,
			ObjectProvider<ForwardingObserver> observer, CallbackBeans callbacks, ConsumerChanges changes,
			Topology topology, KafkaProperties kafka, Environment environment) {
		boolean createTopics = kafka.getAdmin().isAutoCreate();

		Supplier<Optional<ProducerFactory<?, ?>>> factory = SingletonSupplier
			.of(() -> Optional.ofNullable(producers.getIfUnique()));
		return new Forwarder(() -> changes.applyTo(producerProperties(factory.get().orElse(null), environment)),
				(properties) -> callbacks.customizers.get().forEach((customizer) -> customizer.customize(properties)),
				(consumer) -> new TopicLookup(() -> admin.getObject().beside(consumer), () -> topology, createTopics),
				() -> observer.getIfAvailable(() -> new ForwardingObserver() {
				}));
	}

	private static Map<String, Object> producerProperties(@Nullable ProducerFactory<?, ?> factory,
			Environment environment) {
		Map<String, Object> properties = new HashMap<>(
				(factory instanceof DefaultKafkaProducerFactory) ? factory.getConfigurationProperties() : Map.of());
		properties.computeIfAbsent(ProducerConfig.CLIENT_ID_CONFIG,
				(key) -> environment.getProperty("spring.application.name"));
		return properties;
	}

	@Bean
	ListenerBindings asyncApiListenerBindings(Topology topology, PayloadChecks payloads, Forwarder forwarder,
			ObjectProvider<AsyncApiKafkaProperties> properties, CallbackBeans callbacks, ApplicationContext context) {
		return new ListenerBindings(topology, forwarder,
				(operation) -> new OperationSettings(properties.getObject(), operation.id())
					.callRules(callbacks.classifiers, payloads),
				(operation) -> new OperationSettings(properties.getObject(), operation.id()).parallelism(), context);
	}

	@Bean
	TransactionalSends asyncApiTransactionalSends(Topology topology, ObjectProvider<ProducerFactory<?, ?>> producers) {
		return new TransactionalSends(topology, producers);
	}

	/**
	 * The beans that Spring Kafka would otherwise create out of reach of
	 * {@link ListenerInterceptor}. They serve the application's own retry topics.
	 */
	@Configuration(proxyBeanMethods = false)
	@ConditionalOnMissingBean(name = RetryTopicBeanNames.RETRY_TOPIC_CONFIGURER_BEAN_NAME)
	static class StockRetryTopicConfiguration {

		private final RetryTopicConfigurationSupport support = new RetryTopicConfigurationSupport();

		@Bean(RetryTopicBeanNames.DESTINATION_TOPIC_RESOLVER_BEAN_NAME)
		DestinationTopicResolver destinationTopicResolver(ObjectProvider<RetryTopicComponentFactory> components) {
			return this.support.destinationTopicResolver(components);
		}

		@Bean(RetryTopicBeanNames.DEFAULT_SCHEDULER_WRAPPER_BEAN_NAME)
		@ConditionalOnMissingBean
		RetryTopicSchedulerWrapper retryTopicSchedulerWrapper() {
			return new RetryTopicSchedulerWrapper(new ThreadPoolTaskScheduler());
		}

		@Bean(KafkaListenerConfigUtils.KAFKA_CONSUMER_BACK_OFF_MANAGER_BEAN_NAME)
		KafkaConsumerBackoffManager kafkaConsumerBackoffManager(ApplicationContext context,
				@Qualifier(KafkaListenerConfigUtils.KAFKA_LISTENER_ENDPOINT_REGISTRY_BEAN_NAME) ListenerContainerRegistry registry,
				ObjectProvider<RetryTopicComponentFactory> components, RetryTopicSchedulerWrapper scheduler) {
			return this.support.kafkaConsumerBackoffManager(context, registry, components, scheduler, null);
		}

		@Bean(RetryTopicBeanNames.RETRY_TOPIC_CONFIGURER_BEAN_NAME)
		RetryTopicConfigurer retryTopicConfigurer(
				@Qualifier(KafkaListenerConfigUtils.KAFKA_CONSUMER_BACK_OFF_MANAGER_BEAN_NAME) KafkaConsumerBackoffManager backoff,
				@Qualifier(RetryTopicBeanNames.DESTINATION_TOPIC_RESOLVER_BEAN_NAME) DestinationTopicResolver resolver,
				ObjectProvider<RetryTopicComponentFactory> components, BeanFactory beanFactory) {
			return this.support.retryTopicConfigurer(backoff, resolver, components, beanFactory);
		}

	}

}
