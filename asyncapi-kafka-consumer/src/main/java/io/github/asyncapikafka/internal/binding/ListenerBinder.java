package io.github.asyncapikafka.internal.binding;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;

import io.github.asyncapikafka.internal.container.OtherTopics;
import io.github.asyncapikafka.internal.container.SingleContainerFactory;
import io.github.asyncapikafka.internal.container.Turns;
import io.github.asyncapikafka.internal.forward.Hop;
import io.github.asyncapikafka.topology.Operation;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.jspecify.annotations.Nullable;

import org.springframework.beans.BeansException;
import org.springframework.beans.factory.BeanCurrentlyInCreationException;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.NoSuchBeanDefinitionException;
import org.springframework.kafka.config.AbstractKafkaListenerContainerFactory;
import org.springframework.kafka.config.KafkaListenerContainerFactory;
import org.springframework.kafka.config.ShareKafkaListenerContainerFactory;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.retrytopic.RetryTopicConfiguration;
import org.springframework.kafka.retrytopic.RetryTopicConfigurer;
import org.springframework.util.StringUtils;

/**
 * Decides which of a listener's topics belong to an operation with error topics, and
 * registers the others as Spring Kafka would have.
 */
final class ListenerBinder {

	private final ListableBeanFactory beanFactory;

	ListenerBinder(ListableBeanFactory beanFactory) {
		this.beanFactory = beanFactory;
	}

	/**
	 * Register a listener.
	 * @param listener the listener
	 * @param found the configuration that Spring Kafka has found for it
	 * @param stock Spring Kafka's own configurer
	 */
	void register(AnnotatedListener listener, RetryTopicConfiguration found, RetryTopicConfigurer stock) {
		ListenerBindings bindings = this.beanFactory.getBean(ListenerBindings.class);
		Map<String, RetryTopicConfiguration> beans = this.beanFactory.getBeansOfType(RetryTopicConfiguration.class);
		RetryTopicConfiguration annotated = beans.containsValue(found) ? null : found;
		String groupId = listener.topics().stream().anyMatch(bindings.operations()::hasChain) ? groupId(listener)
				: null;
		Map<String, Hop> hops = new LinkedHashMap<>();
		if (groupId != null) {
			for (String topic : listener.topics()) {
				Operation operation = bindings.operations().find(topic, groupId);
				if (operation != null && operation.chain() != null) {
					hops.put(topic, bindings.firstHop(operation, groupId,
							Objects.requireNonNull(beans.get(RetryConfigurations.beanName(operation)))));
				}
			}
		}
		if (groupId == null || hops.isEmpty()) {
			leaveAlone(listener, annotated, beans, stock, listener.factory());
			return;
		}

		listener = listener.withClientId(clientId(listener));
		List<String> others = listener.topics().stream().filter((topic) -> !hops.containsKey(topic)).toList();
		Turns turns = new Turns();
		if (!others.isEmpty() && annotated == null) {
			AnnotatedListener part = listener.part(BoundListener.OTHER_SUFFIX, others, groupId);
			distinguishStaticMember(part);
			leaveAlone(part, null, beans, stock, new SingleContainerFactory(() -> OtherTopics
				.fit(part.resolveFactory(this.beanFactory).createListenerContainer(part.endpoint()), turns)));
		}
		Integer retryConcurrency = hops.values()
			.stream()
			.map((hop) -> Objects.requireNonNull(beans.get(RetryConfigurations.beanName(hop.operation())))
				.getConcurrency())
			.filter(Objects::nonNull)
			.max(Comparator.naturalOrder())
			.orElse(null);
		BoundListener bound = new BoundListener(listener, groupId, hops, turns, bindings);
		if (annotated != null) {
			bound.refuse("has @RetryableTopic, which would send failures to other topics than the document's",
					"Remove the annotation. To finish the records that wait in its retry topics, "
							+ "name those topics in the document, with addressTemplate '${channel.topic}-${suffix}'.");
		}
		beans.forEach((name, configuration) -> hops.values()
			.stream()
			.filter((hop) -> RetryConfigurations.isTheApplications(name)
					&& configuration.hasConfigurationForTopics(new String[] { hop.topic() }))
			.forEach((hop) -> bound.refuse(
					"the RetryTopicConfiguration '%s' matches %s too, and would not be applied".formatted(name,
							hop.topic()),
					"Exclude that topic from it. To have it govern the operation, name the bean '%s'."
						.formatted(RetryConfigurations.beanName(hop.operation())))));
		bound.register(retryConcurrency);
	}

	private void leaveAlone(AnnotatedListener listener, @Nullable RetryTopicConfiguration annotated,
			Map<String, RetryTopicConfiguration> beans, RetryTopicConfigurer stock,
			@Nullable KafkaListenerContainerFactory<?> factory) {
		String[] topics = listener.topics().toArray(String[]::new);
		RetryTopicConfiguration own = (annotated != null) ? annotated
				: beans.entrySet()
					.stream()
					.filter((bean) -> !RetryConfigurations.isOurs(bean.getKey()))
					.map(Map.Entry::getValue)
					.filter((configuration) -> configuration.hasConfigurationForTopics(topics))
					.findFirst()
					.orElse(null);
		if (own != null) {
			stock.processMainAndRetryListeners(listener.processor(), listener.endpoint(), own, listener.registrar(),
					listener.factory(), listener.defaultFactoryName());
		}
		else {
			listener.endpoint().setShareConsumer(listener.factory() instanceof ShareKafkaListenerContainerFactory);
			listener.registrar().registerEndpoint(listener.endpoint(), factory);
		}
		this.beanFactory.getBean(ListenerBindings.class).name(listener.id(), listener.name());
	}

	private @Nullable String groupId(AnnotatedListener listener) {
		if (StringUtils.hasText(listener.endpoint().getGroupId())) {
			return listener.endpoint().getGroupId();
		}
		AbstractKafkaListenerContainerFactory<?, ?, ?> factory = factory(listener);
		String groupId = (factory != null) ? factory.getContainerProperties().getGroupId() : null;
		return (groupId != null) ? groupId : consumerProperty(listener, ConsumerConfig.GROUP_ID_CONFIG);
	}

	/**
	 * Consumers that share a client id would hide each other's metrics.
	 */
	private @Nullable String clientId(AnnotatedListener listener) {
		AbstractKafkaListenerContainerFactory<?, ?, ?> factory = factory(listener);
		String clientId = (factory != null) ? factory.getContainerProperties().getClientId() : null;
		return StringUtils.hasText(clientId) ? clientId : consumerProperty(listener, ConsumerConfig.CLIENT_ID_CONFIG);
	}

	/**
	 * Two containers of one group that share a static member's id would fence each other.
	 */
	private void distinguishStaticMember(AnnotatedListener listener) {
		String name = ConsumerConfig.GROUP_INSTANCE_ID_CONFIG;
		Properties properties = Objects.requireNonNullElseGet(listener.endpoint().getConsumerProperties(),
				Properties::new);
		String id = properties.getProperty(name, consumerProperty(listener, name));
		if (id != null) {
			properties.setProperty(name, id + BoundListener.OTHER_SUFFIX);
			listener.endpoint().setConsumerProperties(properties);
		}
	}

	private @Nullable String consumerProperty(AnnotatedListener listener, String name) {
		AbstractKafkaListenerContainerFactory<?, ?, ?> factory = factory(listener);
		ConsumerFactory<?, ?> consumers = (factory != null) ? factory.getConsumerFactory()
				: this.beanFactory.getBeanProvider(ConsumerFactory.class).getIfUnique();
		return (consumers != null && consumers.getConfigurationProperties().get(name) instanceof String value
				&& StringUtils.hasText(value)) ? value : null;
	}

	private @Nullable AbstractKafkaListenerContainerFactory<?, ?, ?> factory(AnnotatedListener listener) {
		try {
			return (listener
				.resolveFactory(this.beanFactory) instanceof AbstractKafkaListenerContainerFactory<?, ?, ?> factory)
						? factory : null;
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
