package io.github.asyncapikafka.autoconfigure;

import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Import;

/**
 * Auto-configuration for the Kafka topology that an application's AsyncAPI documents
 * describe.
 *
 * @since 0.1.0
 */
@AutoConfiguration
@ConditionalOnBooleanProperty(name = "asyncapi.kafka.enabled", matchIfMissing = true)
@EnableConfigurationProperties(AsyncApiKafkaProperties.class)
@Import(TopologyRegistrar.class)
public final class AsyncApiKafkaAutoConfiguration {

}
