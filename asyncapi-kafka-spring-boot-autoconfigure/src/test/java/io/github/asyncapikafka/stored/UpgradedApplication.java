package io.github.asyncapikafka.stored;

import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;

import io.github.asyncapikafka.deadletter.DeadLetter;
import io.github.asyncapikafka.deadletter.DeadLetters;
import io.github.asyncapikafka.deadletter.Progress;
import io.github.asyncapikafka.testing.TestBroker;
import org.apache.kafka.common.TopicPartition;

import org.springframework.boot.WebApplicationType;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

import static io.github.asyncapikafka.support.Scenario.eventually;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Today's code, running on a broker of its own that holds what an earlier release left.
 */
final class UpgradedApplication implements AutoCloseable {

	private final TestBroker broker = BrokerDump.startBroker();

	private ConfigurableApplicationContext context;

	/** Restore a version's dump, start the listeners, and return their bean. */
	<T> T start(String version, Class<T> listeners) throws Exception {
		BrokerDump.read("stored/" + version + "/broker.yml").restoreTo(this.broker);
		this.context = new SpringApplicationBuilder(listeners).web(WebApplicationType.NONE)
			.registerShutdownHook(false)
			.properties(this.broker.springProperties())
			.properties("asyncapi.kafka.locations=classpath:stored/" + version + "/asyncapi.yml",
					"spring.main.banner-mode=off", "spring.kafka.consumer.auto-offset-reset=earliest",
					"spring.kafka.consumer.properties.heartbeat.interval.ms=200")
			.run();
		return this.context.getBean(listeners);
	}

	/** Wait until a group has committed the end of some topics of one partition. */
	void awaitDrained(String group, String... topics) {
		for (String topic : topics) {
			Map<TopicPartition, Long> end = Map.of(new TopicPartition(topic, 0),
					(long) this.broker.records(topic).size());
			eventually().untilAsserted(() -> assertThat(this.broker.committed(group)).containsAllEntriesOf(end));
		}
	}

	DeadLetters deadLetters() {
		return this.context.getBean(DeadLetters.class);
	}

	List<DeadLetter> pending(String operation) {
		return deadLetters().list(operation, 100, null).records();
	}

	void replayAll(String operation) {
		Progress progress = deadLetters().replay(operation, DeadLetters.ALL).await(Duration.ofSeconds(60));
		assertThat(progress.state()).as(progress.problem()).isEqualTo(Progress.State.DONE);
	}

	void stop() {
		if (this.context != null) {
			this.context.close();
		}
	}

	@Override
	public void close() {
		try (this.broker) {
			stop();
		}
	}

	static String value(DeadLetter letter) {
		return new String(letter.value(), StandardCharsets.UTF_8);
	}

}
