package io.github.asyncapikafka.autoconfigure;

import java.util.List;
import java.util.stream.Stream;

import io.github.asyncapikafka.actuate.AsyncApiHealthIndicator;
import io.github.asyncapikafka.actuate.HealthDetails;
import io.github.asyncapikafka.cluster.ClusterMonitor;
import io.github.asyncapikafka.internal.binding.ListenerBindings;
import io.github.asyncapikafka.internal.monitoring.ListenerHealthDetails;

import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;

/**
 * Auto-configuration for {@link AsyncApiHealthIndicator}.
 *
 * @since 0.1.0
 */
@AutoConfiguration(after = AsyncApiKafkaClusterAutoConfiguration.class)
@ConditionalOnClass({ HealthIndicator.class, ConditionalOnEnabledHealthIndicator.class })
@ConditionalOnBean(ClusterMonitor.class)
public final class AsyncApiKafkaHealthAutoConfiguration {

	@Bean
	@ConditionalOnEnabledHealthIndicator("asyncapi")
	@ConditionalOnMissingBean(name = { "asyncapiHealthIndicator", "asyncapiHealthContributor" })
	AsyncApiHealthIndicator asyncapiHealthIndicator(ClusterMonitor monitor, ObjectProvider<ListenerBindings> bindings,
			ObjectProvider<HealthDetails> details) {
		ListenerBindings listeners = bindings.getIfAvailable();
		return new AsyncApiHealthIndicator(monitor, (listeners != null) ? listeners::problems : List::of,
				Stream.concat(Stream.ofNullable(listeners).map(ListenerHealthDetails::new), details.orderedStream())
					.toList());
	}

}
