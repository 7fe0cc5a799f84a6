package io.github.asyncapikafka.autoconfigure;

import java.util.List;

import io.github.asyncapikafka.binding.RetryConfigurations;
import io.github.asyncapikafka.document.Text;
import io.github.asyncapikafka.topology.Operation;
import io.github.asyncapikafka.topology.Topic;
import io.github.asyncapikafka.topology.Topology;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.admin.NewTopic;

import org.springframework.beans.factory.BeanRegistrar;
import org.springframework.beans.factory.BeanRegistry;
import org.springframework.core.env.Environment;
import org.springframework.kafka.retrytopic.RetryTopicConfiguration;

/**
 * Registers the {@link Topology} and the beans that follow from it. A registrar runs
 * again in an application that was processed ahead of time, so these follow its runtime
 * properties.
 */
final class TopologyRegistrar implements BeanRegistrar {

	static final String TOPOLOGY_BEAN_NAME = "asyncApiTopology";

	private static final Log logger = LogFactory.getLog(TopologyRegistrar.class);

	@Override
	public void register(BeanRegistry registry, Environment environment) {
		Topology topology = new TopologyLoader(environment).load();
		topology.warnings().forEach(logger::warn);
		topology.skipped()
			.forEach((skipped) -> logger
				.warn("Skipping the channel " + Text.quote(skipped.channel()) + ". " + skipped.reason()));
		registry.registerBean(TOPOLOGY_BEAN_NAME, Topology.class, (spec) -> spec.supplier((context) -> topology));
		for (Topic topic : topology.topics()) {
			if (topic.isOwned()) {
				// KafkaAdmin acts only on singletons. It must not see these, since it
				// would expand an existing topic and swallow a failure.
				registry.registerBean("asyncApiTopic." + topic.name(), NewTopic.class,
						(spec) -> spec.prototype().fallback().supplier((context) -> topic.toNewTopic()));
			}
		}
		registerRetryConfigurations(registry, topology);
	}

	private void registerRetryConfigurations(BeanRegistry registry, Topology topology) {
		List<Operation> chained = topology.operations()
			.stream()
			.filter((operation) -> operation.chain() != null)
			.toList();
		for (Operation operation : chained) {
			registry.registerBean(RetryConfigurations.beanName(operation), RetryTopicConfiguration.class,
					(spec) -> spec.fallback().supplier((context) -> {
						AsyncApiKafkaProperties.Operation settings = context.bean(AsyncApiKafkaProperties.class)
							.operation(operation.id());
						return RetryConfigurations.of(operation, settings.getNonRetryable(),
								settings.getRetryConcurrency());
					}));
		}
		if (!chained.isEmpty()) {
			registry.registerBean(RetryConfigurations.MARKER_BEAN_NAME, RetryTopicConfiguration.class,
					(spec) -> spec.fallback().supplier((context) -> RetryConfigurations.matchingEveryListener()));
		}
	}

}
