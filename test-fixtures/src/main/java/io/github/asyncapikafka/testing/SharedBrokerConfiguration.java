package io.github.asyncapikafka.testing;

import org.testcontainers.kafka.KafkaContainer;

import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.test.context.TestConfiguration;
import org.springframework.boot.testcontainers.service.connection.ServiceConnection;
import org.springframework.context.annotation.Bean;
import org.springframework.test.context.DynamicPropertyRegistrar;

/**
 * Connects a {@code @SpringBootTest} to {@link TestBroker#shared()}, wherever that runs.
 */
@TestConfiguration(proxyBeanMethods = false)
public class SharedBrokerConfiguration {

	@Bean
	@ConditionalOnProperty(name = "shared-broker", havingValue = "embedded", matchIfMissing = true)
	static DynamicPropertyRegistrar sharedBrokerAddress() {
		return (registry) -> registry.add("spring.kafka.bootstrap-servers", TestBroker.shared()::bootstrapServers);
	}

	/**
	 * A class of its own, since Testcontainers is on the classpath only when it is used.
	 */
	@TestConfiguration(proxyBeanMethods = false)
	@ConditionalOnProperty(name = "shared-broker", havingValue = "testcontainers")
	static class InDocker {

		@Bean
		@ServiceConnection
		static KafkaContainer sharedBroker() {
			return DockerNodes.container;
		}

	}

}
