package io.github.asyncapikafka.autoconfigure;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

import io.github.asyncapikafka.actuate.AsyncApiEndpoint;
import io.github.asyncapikafka.actuate.AsyncApiHealthIndicator;
import io.github.asyncapikafka.cluster.ClusterAdmin;
import io.github.asyncapikafka.cluster.MissingTopicsException;
import io.github.asyncapikafka.cluster.Shop;
import io.github.asyncapikafka.cluster.StartupCheck;
import io.github.asyncapikafka.testing.NeedsBroker;
import io.github.asyncapikafka.testing.TestBroker;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

import org.springframework.boot.LazyInitializationBeanFactoryPostProcessor;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.health.actuate.endpoint.HealthEndpoint;
import org.springframework.boot.health.actuate.endpoint.HealthEndpointGroups;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.kafka.autoconfigure.KafkaAutoConfiguration;
import org.springframework.boot.kafka.autoconfigure.KafkaConnectionDetails;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.kafka.annotation.EnableKafka;
import org.springframework.kafka.core.KafkaAdmin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

@ExtendWith(OutputCaptureExtension.class)
@NeedsBroker
class AsyncApiKafkaClusterAutoConfigurationTests {

	private static final String EXPOSE = "management.endpoints.web.exposure.include=*";

	private final TestBroker broker = TestBroker.shared();

	private final Shop shop = new Shop().channel("partitions: 1");

	@Test
	void disabledLeavesNoTrace() {
		this.shop.on(this.broker).withPropertyValues("asyncapi.kafka.enabled=false", EXPOSE).run((context) -> {
			assertThat(context.getBeanDefinitionNames())
				.noneMatch((name) -> name.toLowerCase(Locale.ROOT).contains("asyncapi"));
			assertThat(this.broker.topics()).doesNotContain(this.shop.orders);
		});
	}

	@Test
	void worksWithoutActuator() {
		this.shop.on(this.broker)
			.withPropertyValues(EXPOSE)
			.withClassLoader(
					new FilteredClassLoader("org.springframework.boot.health", "org.springframework.boot.actuate"))
			.run((context) -> assertThat(context).hasSingleBean(StartupCheck.class)
				.doesNotHaveBean(AsyncApiHealthIndicator.class)
				.doesNotHaveBean(AsyncApiEndpoint.class)
				.doesNotHaveBean(Admin.class));
	}

	@Test
	void healthCanBeTurnedOffAndTheEndpointNeedsExposure() {
		this.shop.on(this.broker)
			.withPropertyValues("management.health.asyncapi.enabled=false")
			.run((context) -> assertThat(context).doesNotHaveBean(AsyncApiHealthIndicator.class)
				.doesNotHaveBean(AsyncApiEndpoint.class));
	}

	@Test
	void healthIsNamedAsyncapiAndStaysOutOfLiveness() {
		try (ConfigurableApplicationContext context = run("management.endpoint.health.probes.enabled=true")) {
			assertThat(context.getBean(HealthEndpoint.class).healthForPath("asyncapi").getStatus())
				.isEqualTo(Status.UP);
			assertThat(context.getBean(HealthEndpointGroups.class).get("liveness").isMember("asyncapi")).isFalse();
		}
	}

	@Test
	void connectsThroughConnectionDetails() {
		this.shop.on("spring.kafka.bootstrap-servers=" + TestBroker.unusedAddress())
			.withBean(KafkaConnectionDetails.class, () -> () -> List.of(this.broker.bootstrapServers()))
			.run((context) -> assertThat(this.broker.topics()).contains(this.shop.orders));
	}

	@Test
	void worksWithTheApplicationsOwnKafkaAdminInPlaceOfBootsConfiguration() {
		new ApplicationContextRunner().withUserConfiguration(ByHand.class)
			.withPropertyValues(this.shop.properties())
			.withBean(KafkaAdmin.class, () -> new KafkaAdmin(this.broker.clientProperties()))
			.run((context) -> assertThat(this.broker.topics()).contains(this.shop.orders));
	}

	@Test
	void checksUnderLazyInitialization() {
		ApplicationContextRunner runner = new Shop().on(this.broker)
			.withInitializer(
					(context) -> context.addBeanFactoryPostProcessor(new LazyInitializationBeanFactoryPostProcessor()));
		assertThat(Shop.refusal(runner, MissingTopicsException.class)).hasMessageContaining("must be provisioned");
	}

	@Test
	void aRestartedContextIsCheckedAgain() {
		this.shop.on(this.broker).run((context) -> {
			HealthIndicator health = context.getBean(AsyncApiHealthIndicator.class);
			context.stop();
			assertThat(health.health().getStatus()).isEqualTo(Status.UNKNOWN);
			this.broker.deleteTopic(this.shop.orders);
			context.start();
			assertThat(health.health().getStatus()).isEqualTo(Status.UP);
			assertThat(this.broker.topics()).contains(this.shop.orders);
		});
	}

	@Test
	void closingEndsItsThreads() {
		Set<Thread> before = Thread.getAllStackTraces().keySet();
		this.shop.on(this.broker).run((context) -> assertThat(context).hasNotFailed());
		await().untilAsserted(
				() -> assertThat(Thread.getAllStackTraces().keySet()).filteredOn((thread) -> !before.contains(thread))
					.noneMatch((thread) -> thread.getName().matches("(asyncapi|kafka-admin).*")));
	}

	@Test
	void theApplicationsOwnBeansReplaceOurs() {
		AtomicInteger opened = new AtomicInteger();
		HealthIndicator own = () -> Health.outOfService().build();
		this.shop.on(this.broker)
			.withBean(ClusterAdmin.class, () -> new ClusterAdmin(this.broker::clientProperties, (properties) -> {
				opened.incrementAndGet();
				return Admin.create(properties);
			}))
			.withBean("asyncapiHealthIndicator", HealthIndicator.class, () -> own)
			.run((context) -> {
				assertThat(context).hasSingleBean(ClusterAdmin.class).getBean(HealthIndicator.class).isSameAs(own);
				assertThat(opened).hasValue(1);
			});
	}

	@Test
	void aRefusalIsReportedWithEveryReasonAndItsAction(CapturedOutput output) {
		this.shop.channel("").errorTopics("dlq: {partitions: 1}");
		this.broker.createTopic(this.shop.dlq, 1, Map.of("cleanup.policy", "compact"));
		assertThat(catchThrowable(this::run)).hasCauseInstanceOf(MissingTopicsException.class);
		assertThat(output).containsSubsequence("APPLICATION FAILED TO START", "must be provisioned", this.shop.orders,
				"is compacted", "Action:", "kafka-topics.sh", "kafka-configs.sh");
	}

	private ConfigurableApplicationContext run(String... properties) {
		return SpringApplication.run(Application.class,
				Stream
					.of(this.shop.properties(), this.broker.springProperties(), properties,
							new String[] { "spring.main.web-application-type=none" })
					.flatMap(Stream::of)
					.map((property) -> "--" + property)
					.toArray(String[]::new));
	}

	@EnableAutoConfiguration
	static class Application {

	}

	@EnableKafka
	@EnableAutoConfiguration(exclude = KafkaAutoConfiguration.class)
	static class ByHand {

	}

}
