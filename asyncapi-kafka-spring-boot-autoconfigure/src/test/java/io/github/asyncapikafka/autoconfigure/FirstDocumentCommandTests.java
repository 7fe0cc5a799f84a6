package io.github.asyncapikafka.autoconfigure;

import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

import io.github.asyncapikafka.internal.binding.ListenerBindings;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.testing.NeedsBroker;
import io.github.asyncapikafka.testing.TestBroker;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Import;
import org.springframework.kafka.annotation.BackOff;
import org.springframework.kafka.annotation.KafkaHandler;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.annotation.RetryableTopic;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

/**
 * Adopts the starter as docs/plan.md describes.
 */
@NeedsBroker
class FirstDocumentCommandTests {

	@Test
	void theCommandsOutputStartsTheApplicationOnTheTopicsThatItHad(@TempDir Path directory) throws Exception {
		Path document = directory.resolve("asyncapi.yml");
		Process command = new ProcessBuilder(Path.of(System.getProperty("java.home"), "bin", "java").toString(),
				"-XX:TieredStopAtLevel=1", "-cp", System.getProperty("java.class.path"), Command.class.getName(),
				"--asyncapi.kafka.plan.format=asyncapi", "--p=dev", "--spring.kafka.consumer.group-id=dev",
				"--spring.main.banner-mode=console", "--spring.kafka.bootstrap-servers=" + TestBroker.unusedAddress())
			.redirectOutput(document.toFile())
			.redirectError(directory.resolve("err").toFile())
			.start();
		try (Scenario scenario = new Scenario()) {
			scenario.broker.createTopics(scenario.name("orders"), scenario.name("events"));
			scenario.with("spring.kafka.consumer.group-id=" + scenario.name("shop"));
			start(scenario, Before.class, "asyncapi.kafka.enabled=false", "spring.kafka.listener.auto-startup=false")
				.close();
			Set<String> before = Scenario.eventually().until(() -> topics(scenario), (topics) -> topics.size() == 7);
			assertThat(command.waitFor()).as(() -> contentOf(directory.resolve("err").toFile())).isZero();
			assertThat(document).content().startsWith("# Written from");

			try (ConfigurableApplicationContext after = start(scenario, After.class,
					"asyncapi.kafka.locations=" + document.toUri())) {
				scenario.send("orders", "bad");
				scenario.send("events", "worse");
				assertThat(scenario.awaitValues("orders-dlt", 1)).containsExactly("bad");
				assertThat(scenario.awaitValues("events-dlt", 1)).containsExactly("worse");
				assertThat(List.of("orders-retry-50", "orders-retry-100")).map((topic) -> scenario.values(topic).size())
					.containsExactly(1, 2);
				assertThat(topics(scenario)).isEqualTo(before);
				assertThat(after.getBean(ListenerBindings.class).problems()).isEmpty();
			}
		}
		finally {
			command.destroy();
		}
	}

	private static Set<String> topics(Scenario scenario) {
		return scenario.broker.topics()
			.stream()
			.filter((topic) -> topic.startsWith(scenario.prefix))
			.collect(Collectors.toSet());
	}

	private static ConfigurableApplicationContext start(Scenario scenario, Class<?> application, String... properties) {
		return new SpringApplicationBuilder(application).web(WebApplicationType.NONE)
			.properties(scenario.properties().toArray(String[]::new))
			.properties(properties)
			.run();
	}

	@EnableAutoConfiguration
	@Import(EventsBefore.class)
	static class Before {

		@RetryableTopic(attempts = "4", backOff = @BackOff(delay = 50, multiplier = 2, maxDelay = 100))
		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing")
		void bill(String order) {
		}

	}

	@EnableAutoConfiguration
	@Import(Events.class)
	static class After {

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing")
		void bill(String order) {
			throw new IllegalStateException("Declined");
		}

	}

	@KafkaListener(topics = "${p}.events")
	static class Events {

		@KafkaHandler
		void on(String event) {
			throw new IllegalStateException("Unknown");
		}

	}

	@RetryableTopic(backOff = @BackOff(50))
	static class EventsBefore extends Events {

	}

	@Import({ Before.class, Adopters.Database.class })
	static class Command {

		public static void main(String[] args) {
			SpringApplication.run(Command.class, args);
		}

	}

}
