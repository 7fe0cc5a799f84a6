package io.github.asyncapikafka.testing;

import org.testcontainers.kafka.KafkaContainer;

/**
 * The shared broker in a container, under the {@code testcontainers} profile.
 */
final class DockerNodes implements Nodes {

	static final SharedContainer container = new SharedContainer();

	DockerNodes() {
		container.start();
	}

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

	static final class SharedContainer extends KafkaContainer {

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
