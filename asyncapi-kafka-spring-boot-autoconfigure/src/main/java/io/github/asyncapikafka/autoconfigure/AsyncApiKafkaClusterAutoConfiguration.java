package io.github.asyncapikafka.autoconfigure;

import java.time.Duration;
import java.util.Map;
import java.util.function.Supplier;

import io.github.asyncapikafka.cluster.Clients;
import io.github.asyncapikafka.cluster.ClusterAdmin;
import io.github.asyncapikafka.cluster.ClusterMonitor;
import io.github.asyncapikafka.cluster.StartupCheck;
import io.github.asyncapikafka.internal.binding.ListenerBindings;
import io.github.asyncapikafka.internal.connection.ConsumerChanges;
import io.github.asyncapikafka.internal.guard.NewTopicGuard;
import io.github.asyncapikafka.topology.Topology;
import org.apache.kafka.clients.admin.Admin;

import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.kafka.autoconfigure.KafkaAutoConfiguration;
import org.springframework.boot.kafka.autoconfigure.KafkaProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.KafkaAdmin;
import org.springframework.kafka.core.ProducerFactory;

/**
 * Auto-configuration that creates, verifies and watches the topology's topics.
 *
 * @since 0.1.0
 */
@AutoConfiguration(after = { AsyncApiKafkaAutoConfiguration.class, KafkaAutoConfiguration.class })
@ConditionalOnBooleanProperty(name = "asyncapi.kafka.enabled", matchIfMissing = true)
@EnableConfigurationProperties(KafkaProperties.class)
public final class AsyncApiKafkaClusterAutoConfiguration {

	private static final Duration INSPECTION_INTERVAL = Duration.ofSeconds(3);

	@Bean
	static NewTopicGuard asyncApiNewTopicGuard(ObjectProvider<Topology> topology) {
		return new NewTopicGuard(topology::getObject);
	}

	@Bean
	ConsumerChanges asyncApiConsumerChanges(ObjectProvider<DefaultKafkaConsumerFactory<?, ?>> consumers) {
		return new ConsumerChanges(consumers::stream);
	}

	@Bean
	@ConditionalOnMissingBean
	ClusterAdmin asyncApiClusterAdmin(KafkaAdmin kafkaAdmin, ConsumerChanges changes) {
		return new ClusterAdmin(() -> changes.applyTo(kafkaAdmin.getConfigurationProperties()), Admin::create);
	}

	@Bean
	@ConditionalOnMissingBean
	ClusterMonitor asyncApiClusterMonitor(Topology topology, ClusterAdmin admin, KafkaProperties kafka,
			BeanFactory beans) {
		return new ClusterMonitor(TopologyBeans.asTheBeansHaveIt(topology, beans), admin,
				kafka.getAdmin().isAutoCreate(), INSPECTION_INTERVAL);
	}

	@Bean
	@ConditionalOnMissingBean
	StartupCheck asyncApiStartupCheck(ClusterMonitor monitor, AsyncApiKafkaProperties properties,
			ObjectProvider<ListenerBindings> bindings, ObjectProvider<DefaultKafkaConsumerFactory<?, ?>> consumers,
			ObjectProvider<DefaultKafkaProducerFactory<?, ?>> producers) {
		Supplier<Clients> clients = () -> new Clients(
				bindings.stream().flatMap((source) -> source.all().stream()).toList(),
				consumers.stream().map(ConsumerFactory::getConfigurationProperties).toList(),
				producers.stream().map(ProducerFactory::getConfigurationProperties).toList(),
				bindings.stream().findFirst().map(ListenerBindings::connections).orElse(Map.of()));
		StartupCheck check = new StartupCheck(monitor, clients, properties.getStartup().getTimeout(),
				properties.getStartup().isAllowAutoCreate());
		check.setEnabled(properties.getStartup().isEnabled());
		return check;
	}

}
