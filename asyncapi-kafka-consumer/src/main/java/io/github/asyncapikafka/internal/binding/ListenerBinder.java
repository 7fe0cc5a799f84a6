package io.github.asyncapikafka.internal.binding;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

import io.github.asyncapikafka.internal.forward.OperationAttempt;
import io.github.asyncapikafka.topology.Operation;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.jspecify.annotations.Nullable;

import org.springframework.beans.BeansException;
import org.springframework.beans.factory.BeanCurrentlyInCreationException;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.NoSuchBeanDefinitionException;
import org.springframework.kafka.config.AbstractKafkaListenerContainerFactory;
import org.springframework.kafka.config.ShareKafkaListenerContainerFactory;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.retrytopic.RetryTopicConfiguration;
import org.springframework.kafka.retrytopic.RetryTopicConfigurer;
import org.springframework.util.StringUtils;

/**
 * Decides which of a listener's topics belong to an operation with error topics, and
 * registers the others as Spring Kafka would have.
 *
 * @param beanFactory has the application's factories and retry configurations
 * @param stock Spring Kafka's own configurer
 */
record ListenerBinder(ListableBeanFactory beanFactory, RetryTopicConfigurer stock) {

	/**
	 * Register a listener.
	 * @param listener the listener
	 * @param found the configuration that Spring Kafka has found for it
	 */
	void register(AnnotatedListener listener, RetryTopicConfiguration found) {
		ListenerBindings bindings = this.beanFactory.getBean(ListenerBindings.class);
		Map<String, RetryTopicConfiguration> beans = this.beanFactory.getBeansOfType(RetryTopicConfiguration.class);
		RetryTopicConfiguration annotated = beans.containsValue(found) ? null : found;
		String groupId = listener.topics().stream().anyMatch(bindings.operations::hasChain) ? groupId(listener) : null;
		Map<String, OperationAttempt> attempts = new LinkedHashMap<>();
		for (String topic : listener.topics()) {
			Operation operation = bindings.operations.find(topic, groupId);
			if (groupId != null && operation != null && operation.chain() != null) {
				attempts.put(topic, bindings.firstAttempt(operation, groupId,
						Objects.requireNonNull(beans.get(RetryConfigurations.beanName(operation)))));
			}
		}
		if (groupId == null || attempts.isEmpty()) {
			leaveAlone(listener, (annotated != null) ? annotated : ownConfiguration(listener, beans));
			return;
		}

		List<String> others = listener.topics().stream().filter((topic) -> !attempts.containsKey(topic)).toList();
		AnnotatedListener other = (others.isEmpty() || annotated != null) ? null
				: listener.otherTopics(others, groupId);
		RetryTopicConfiguration othersRetries = (other != null) ? ownConfiguration(other, beans) : null;
		Integer retryConcurrency = attempts.values()
			.stream()
			.map((attempt) -> Objects.requireNonNull(beans.get(RetryConfigurations.beanName(attempt.operation())))
				.getConcurrency())
			.filter(Objects::nonNull)
			.max(Comparator.naturalOrder())
			.orElse(null);
		BoundListener bound = new BoundListener(listener, attempts, bindings);
		bound.rules.checkRetryTopics(annotated != null, beans);
		if (other != null && othersRetries != null) {
			// Spring Kafka's retry topics need their containers in the registry
			leaveAlone(other, othersRetries);
		}
		bound.register(retryConcurrency, (other != null && othersRetries == null) ? other.endpoint() : null);
	}

	private static @Nullable RetryTopicConfiguration ownConfiguration(AnnotatedListener listener,
			Map<String, RetryTopicConfiguration> beans) {
		String[] topics = listener.topics().toArray(String[]::new);
		return beans.entrySet()
			.stream()
			.filter((bean) -> !RetryConfigurations.isOurs(bean.getKey()))
			.map(Map.Entry::getValue)
			.filter((configuration) -> configuration.hasConfigurationForTopics(topics))
			.findFirst()
			.orElse(null);
	}

	private void leaveAlone(AnnotatedListener listener, @Nullable RetryTopicConfiguration own) {
		if (own != null) {
			this.stock.processMainAndRetryListeners(listener.processor(), listener.endpoint(), own,
					listener.registrar(), listener.factory(), listener.defaultFactoryName());
		}
		else {
			listener.endpoint().setShareConsumer(listener.factory() instanceof ShareKafkaListenerContainerFactory);
			listener.registrar().registerEndpoint(listener.endpoint(), listener.factory());
		}
		this.beanFactory.getBean(ListenerBindings.class).name(listener.id(), listener.name());
	}

	private @Nullable String groupId(AnnotatedListener listener) {
		if (StringUtils.hasText(listener.endpoint().getGroupId())) {
			return listener.endpoint().getGroupId();
		}
		AbstractKafkaListenerContainerFactory<?, ?, ?> factory = factory(listener);
		if (factory != null && factory.getContainerProperties().getGroupId() != null) {
			return factory.getContainerProperties().getGroupId();
		}
		ConsumerFactory<?, ?> consumers = (factory != null) ? factory.getConsumerFactory()
				: this.beanFactory.getBeanProvider(ConsumerFactory.class).getIfUnique();
		return (consumers != null
				&& consumers.getConfigurationProperties().get(ConsumerConfig.GROUP_ID_CONFIG) instanceof String value
				&& StringUtils.hasText(value)) ? value : null;
	}

	private @Nullable AbstractKafkaListenerContainerFactory<?, ?, ?> factory(AnnotatedListener listener) {
		try {
			Object resolved = listener.resolveFactory(this.beanFactory);
			return (resolved instanceof AbstractKafkaListenerContainerFactory<?, ?, ?> factory) ? factory : null;
		}
		catch (BeansException ex) {
			// It may be set later by a KafkaListenerConfigurer, or need this very bean,
			// say as its rebalance listener. The group is checked again once the
			// container exists.
			if (!ex.contains(NoSuchBeanDefinitionException.class)
					&& !ex.contains(BeanCurrentlyInCreationException.class)) {
				throw ex;
			}
			return null;
		}
	}

}
