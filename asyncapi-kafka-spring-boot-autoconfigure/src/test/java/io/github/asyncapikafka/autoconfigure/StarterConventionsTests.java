package io.github.asyncapikafka.autoconfigure;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

import javax.management.MBeanServer;
import javax.management.ObjectName;

import io.github.asyncapikafka.actuate.AsyncApiEndpoint;
import io.github.asyncapikafka.actuate.HealthDetails;
import io.github.asyncapikafka.cluster.Clients;
import io.github.asyncapikafka.cluster.ClusterAdmin;
import io.github.asyncapikafka.cluster.ClusterMonitor;
import io.github.asyncapikafka.cluster.Shop;
import io.github.asyncapikafka.cluster.StartupCheck;
import io.github.asyncapikafka.deadletter.DeadLetterRuntime;
import io.github.asyncapikafka.deadletter.DeadLetters;
import io.github.asyncapikafka.internal.endpoint.DeadLettersEndpoint;
import io.github.asyncapikafka.internal.monitoring.AsyncApiMeters;
import io.github.asyncapikafka.internal.monitoring.DeadLetterHealthDetails;
import io.github.asyncapikafka.support.Billing;
import io.github.asyncapikafka.support.Calls;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.testing.NeedsBroker;
import io.github.asyncapikafka.testing.TestBroker;
import io.github.asyncapikafka.topology.Topology;
import org.junit.jupiter.api.Test;

import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.BackOff;
import org.springframework.kafka.annotation.DltHandler;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.annotation.RetryableTopic;
import org.springframework.scheduling.annotation.EnableScheduling;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

/**
 * What users expect of any starter, with all of its auto-configurations at once. That a
 * packaged application runs without the optional jars is proved by scripts/check-release.
 */
@NeedsBroker
class StarterConventionsTests {

	private static final String[] EVERY_ENDPOINT = { "management.endpoints.web.exposure.include=*",
			"management.endpoint.deadletters.access=UNRESTRICTED" };

	private final TestBroker broker = TestBroker.shared();

	private final Shop shop = new Shop().channel("partitions: 1").errorTopics(Shop.OWNED_CHAIN);

	@Test
	void deadLettersWithoutActuatorAndMicrometer() {
		this.shop.on(this.broker)
			.withPropertyValues(EVERY_ENDPOINT)
			.withClassLoader(new FilteredClassLoader("io.micrometer.core", "org.springframework.boot.health",
					"org.springframework.boot.actuate"))
			.withBean(Shop.Billing.class)
			.run((context) -> {
				assertThat(context).doesNotHaveBean(AsyncApiMeters.class)
					.doesNotHaveBean(DeadLettersEndpoint.class)
					.doesNotHaveBean(HealthDetails.class);
				this.broker.send(this.shop.orders, null, Scenario.bytes("bad"));
				Scenario.eventually()
					.until(() -> context.getBean(DeadLetters.class).list("bill", 10, null).records().size() == 1);
			});
	}

	@Test
	void actuatorAnswersOverJmxWithoutAWebServer() throws Exception {
		try (Scenario scenario = new Scenario().billing("100ms")) {
			scenario
				.with("spring.jmx.enabled=true", "management.endpoints.jmx.exposure.include=*",
						"management.endpoints.jmx.domain=" + scenario.prefix)
				.start(Billing.class);
			MBeanServer server = ManagementFactory.getPlatformMBeanServer();
			assertThat(server.queryNames(new ObjectName(scenario.prefix + ":type=Endpoint,*"), null))
				.extracting((name) -> name.getKeyProperty("name"))
				.contains("Health", "Asyncapi");
			ObjectName endpoint = new ObjectName(scenario.prefix + ":type=Endpoint,name=Asyncapi");
			String read = server.getMBeanInfo(endpoint).getOperations()[0].getName();
			assertThat(server.invoke(endpoint, read, new Object[0], new String[0])).asString()
				.contains(scenario.name("bill.dlq"));
		}
	}

	@Test
	void disabledStartsNoThreadAndOpensNoConnection() throws IOException {
		try (ServerSocket kafka = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"));
				Scenario scenario = new Scenario().billing("100ms")) {
			Set<Thread> before = Thread.getAllStackTraces().keySet();
			scenario.with(EVERY_ENDPOINT)
				.with("asyncapi.kafka.enabled=false", "auto-startup=false",
						"spring.kafka.bootstrap-servers=127.0.0.1:" + kafka.getLocalPort())
				.start(Billing.class);
			assertThat(Thread.getAllStackTraces().keySet()).filteredOn((thread) -> !before.contains(thread))
				.noneMatch((thread) -> thread.getName().matches("(asyncapi|kafka-admin|kafka-producer).*"));
			kafka.setSoTimeout(200);
			assertThatExceptionOfType(SocketTimeoutException.class).isThrownBy(kafka::accept);
		}
	}

	@Test
	void disabledHasTheBeansOfAnApplicationWithoutTheStarterAlsoWithRetryableTopic() {
		String ours = ImportCandidates.load(AutoConfiguration.class, null)
			.getCandidates()
			.stream()
			.filter((name) -> name.startsWith("io.github.asyncapikafka."))
			.collect(Collectors.joining(","));
		try (Scenario scenario = new Scenario().billing("100ms").with(EVERY_ENDPOINT)) {
			String[] disabled;
			try (var context = scenario.with("asyncapi.kafka.enabled=false").start(Retryable.class)) {
				disabled = context.getBeanDefinitionNames();
				scenario.send("orders", "bad");
				assertThat(scenario.awaitValues("orders-dlt", 1)).containsExactly("bad");
			}
			assertThat(disabled).containsExactlyInAnyOrder(scenario.with("spring.autoconfigure.exclude=" + ours)
				.start(Retryable.class)
				.getBeanDefinitionNames());
			assertThat(this.broker.topics()).doesNotContain(scenario.name("bill.dlq"));
		}
	}

	@Test
	void theApplicationsOwnBeansReplaceOurs() {
		this.shop.on(this.broker)
			.withPropertyValues(EVERY_ENDPOINT)
			.withUserConfiguration(OwnBeans.class)
			.run((context) -> {
				for (Class<?> type : List.of(ClusterMonitor.class, StartupCheck.class, AsyncApiEndpoint.class,
						DeadLetters.class, DeadLettersEndpoint.class, DeadLetterHealthDetails.class,
						AsyncApiMeters.class)) {
					assertThat(context).getBeanNames(type).singleElement().asString().startsWith("own");
				}
				assertThat(this.broker.topics()).contains(this.shop.dlq);
			});
	}

	@EnableScheduling
	record Retryable(Calls calls) {

		// Spring Kafka registers its default handler only once in a JVM.
		@DltHandler
		void dead(String order) {
		}

		@RetryableTopic(attempts = "2", backOff = @BackOff(10))
		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing")
		void bill(String order) {
			this.calls.handle("billing", order);
		}

	}

	static class OwnBeans {

		@Bean
		ClusterMonitor ownMonitor(Topology topology, ClusterAdmin admin) {
			return new ClusterMonitor(topology, admin, true, Duration.ofMinutes(1));
		}

		@Bean
		StartupCheck ownCheck(ClusterMonitor monitor) {
			return new StartupCheck(monitor, () -> new Clients(List.of(), List.of(), List.of()), Duration.ofMinutes(1),
					false);
		}

		@Bean
		AsyncApiEndpoint ownEndpoint(Topology topology, ClusterMonitor monitor) {
			return new AsyncApiEndpoint(topology, monitor);
		}

		@Bean
		DeadLetters ownDeadLetters(DeadLetterRuntime runtime) {
			return new DeadLetters(runtime);
		}

		@Bean
		DeadLettersEndpoint ownDeadLettersEndpoint(DeadLetters deadLetters) {
			return new DeadLettersEndpoint(deadLetters);
		}

		@Bean
		DeadLetterHealthDetails ownDetails(DeadLetterRuntime runtime) {
			return new DeadLetterHealthDetails(runtime);
		}

		@Bean
		AsyncApiMeters ownMeters(Topology topology, DeadLetterRuntime runtime) {
			return new AsyncApiMeters(topology, runtime);
		}

	}

}
