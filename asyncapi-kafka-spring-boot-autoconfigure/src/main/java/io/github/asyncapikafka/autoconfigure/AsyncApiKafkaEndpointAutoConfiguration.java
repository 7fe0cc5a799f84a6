package io.github.asyncapikafka.autoconfigure;

import io.github.asyncapikafka.actuate.AsyncApiEndpoint;
import io.github.asyncapikafka.cluster.ClusterMonitor;
import io.github.asyncapikafka.topology.Topology;

import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;

/**
 * Auto-configuration for {@link AsyncApiEndpoint}.
 *
 * @since 0.1.0
 */
@AutoConfiguration(after = AsyncApiKafkaClusterAutoConfiguration.class)
@ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
@ConditionalOnBean(ClusterMonitor.class)
public final class AsyncApiKafkaEndpointAutoConfiguration {

	@Bean
	@ConditionalOnMissingBean
	@ConditionalOnAvailableEndpoint
	AsyncApiEndpoint asyncApiEndpoint(Topology topology, ClusterMonitor monitor) {
		return new AsyncApiEndpoint(topology, monitor);
	}

}
