package io.github.asyncapikafka.testing;

import org.testcontainers.kafka.KafkaContainer;

import org.springframework.boot.test.context.TestConfiguration;
import org.springframework.boot.testcontainers.service.connection.ServiceConnection;
import org.springframework.context.annotation.Bean;

/**
 * Connects a {@code @SpringBootTest} to {@link TestBroker#shared()}, which runs in a
 * container.
 */
@TestConfiguration(proxyBeanMethods = false)
public class SharedBrokerConfiguration {

	private static final SharedContainer container = new SharedContainer();

	static Nodes startNodes() {
		container.start();
		return new Nodes() {

			@Override
			public String bootstrapServers() {
				return container.getBootstrapServers();
			}

			@Override
			public String superuserServers() {
				return bootstrapServers();
			}

			@Override
			public void close() {
				container.remove();
			}

		};
	}

	@Bean
	@ServiceConnection
	static KafkaContainer sharedBroker() {
		return container;
	}

	private static final class SharedContainer extends KafkaContainer {

		SharedContainer() {
			super("apache/kafka:4.1.1");
			withEnv("KAFKA_AUTO_CREATE_TOPICS_ENABLE", "false");
		}

		@Override
		public void stop() {
			// Boot stops a container bean with its context, but later tests need it.
		}

		void remove() {
			super.stop();
		}

	}

}
