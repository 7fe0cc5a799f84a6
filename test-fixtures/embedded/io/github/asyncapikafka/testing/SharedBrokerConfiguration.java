package io.github.asyncapikafka.testing;

import org.springframework.boot.test.context.TestConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.test.context.DynamicPropertyRegistrar;

/**
 * Connects a {@code @SpringBootTest} to {@link TestBroker#shared()}, which runs in this
 * JVM. The {@code testcontainers} profile swaps this class for one of the same name.
 */
@TestConfiguration(proxyBeanMethods = false)
public class SharedBrokerConfiguration {

	static Nodes startNodes() {
		return TestBroker.builder().startNodes();
	}

	@Bean
	static DynamicPropertyRegistrar sharedBrokerAddress() {
		return (registry) -> registry.add("spring.kafka.bootstrap-servers", TestBroker.shared()::bootstrapServers);
	}

}
