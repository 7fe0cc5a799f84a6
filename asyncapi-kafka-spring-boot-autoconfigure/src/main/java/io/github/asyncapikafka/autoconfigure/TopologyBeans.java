package io.github.asyncapikafka.autoconfigure;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

import io.github.asyncapikafka.internal.binding.RetryConfigurations;
import io.github.asyncapikafka.internal.document.InvalidDocumentException;
import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.internal.guard.NewTopicGuard;
import io.github.asyncapikafka.internal.inspection.NewTopics;
import io.github.asyncapikafka.topology.Operation;
import io.github.asyncapikafka.topology.Topic;
import io.github.asyncapikafka.topology.Topology;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.config.TopicConfig;

import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.BeanRegistry;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.BeanDefinitionRegistryPostProcessor;
import org.springframework.beans.factory.support.BeanRegistryAdapter;
import org.springframework.core.env.Environment;
import org.springframework.kafka.retrytopic.RetryTopicConfiguration;

/**
 * Registers a {@link NewTopic} for each owned topic and a {@link RetryTopicConfiguration}
 * for each operation with error topics, unless the application has a bean of that name.
 *
 * @param topology the topology
 * @param environment the application's environment
 */
record TopologyBeans(Topology topology, Environment environment) implements BeanDefinitionRegistryPostProcessor {

	@Override
	public void postProcessBeanDefinitionRegistry(BeanDefinitionRegistry definitions) {
		BeanRegistry registry = new BeanRegistryAdapter(definitions, (ListableBeanFactory) definitions,
				this.environment, TopologyRegistrar.class);
		for (Topic topic : this.topology.topics()) {
			String name = NewTopicGuard.BEAN_PREFIX + topic.name();
			if (topic.isOwned() && !definitions.containsBeanDefinition(name)) {
				// KafkaAdmin acts only on singletons. It must not see these, since it
				// would expand an existing topic and swallow a failure.
				registry.registerBean(name, NewTopic.class,
						(spec) -> spec.prototype().fallback().supplier((context) -> NewTopics.of(topic)));
			}
		}
		List<Operation> chained = this.topology.operations().stream().filter((each) -> each.chain() != null).toList();
		for (Operation operation : chained) {
			if (!definitions.containsBeanDefinition(RetryConfigurations.beanName(operation))) {
				registry.registerBean(
						RetryConfigurations.beanName(operation), RetryTopicConfiguration.class, (
								spec) -> spec.fallback()
									.supplier((context) -> new OperationSettings(
											context.bean(AsyncApiKafkaProperties.class), operation.id())
										.retryConfiguration(operation)));
			}
		}
		if (!chained.isEmpty()) {
			registry.registerBean(RetryConfigurations.MARKER_BEAN_NAME, RetryTopicConfiguration.class,
					(spec) -> spec.fallback().supplier((context) -> RetryConfigurations.matchingEveryListener()));
		}
	}

	/**
	 * Return the topology with the sizes, settings and delays of the beans, which the
	 * application may have replaced or post-processed.
	 */
	static Topology asTheBeansHaveIt(Topology topology, BeanFactory beans) {
		return new Topology(topology.topics().stream().map((topic) -> declared(topic, beans)).toList(),
				topology.operations().stream().map((operation) -> configured(operation, beans)).toList(),
				topology.skipped(), topology.warnings(), topology.defaultGroupId(), topology.transactionalIdPrefix());
	}

	private static Topic declared(Topic topic, BeanFactory beans) {
		String name = NewTopicGuard.BEAN_PREFIX + topic.name();
		if (!topic.isOwned() || !beans.containsBean(name)) {
			return topic;
		}
		NewTopic bean = beans.getBean(name, NewTopic.class);
		if (!bean.name().equals(topic.name()) || bean.replicasAssignments() != null) {
			throw new InvalidDocumentException(List.of("The bean " + Text.quote(name)
					+ " disagrees with the document: it must keep the topic's name, and cannot assign replicas."
					+ " Change only its partitions, replication factor and settings."));
		}
		Map<String, String> config = new HashMap<>(Objects.requireNonNullElse(bean.configs(), Map.of()));
		String size = topic.config().get(TopicConfig.MAX_MESSAGE_BYTES_CONFIG);
		if (size != null && topic.role() != Topic.Role.MAIN) {
			// Without it, the main topic's largest records could not be forwarded
			config.putIfAbsent(TopicConfig.MAX_MESSAGE_BYTES_CONFIG, size);
		}
		return new Topic(topic.name(), topic.role(), topic.ownership(), topic.ownershipReason(),
				(bean.numPartitions() > 0) ? bean.numPartitions() : null,
				(bean.replicationFactor() > 0) ? (Integer) (int) bean.replicationFactor() : null, config,
				topic.sizeGuessed(),
				topic.retentionDerived() && "-1".equals(config.get(TopicConfig.RETENTION_MS_CONFIG)));
	}

	private static Operation configured(Operation operation, BeanFactory beans) {
		return (operation.chain() == null) ? operation : RetryConfigurations.withDelays(operation,
				beans.getBean(RetryConfigurations.beanName(operation), RetryTopicConfiguration.class));
	}

}
