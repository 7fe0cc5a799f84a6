package io.github.asyncapikafka.autoconfigure;

import java.time.Duration;
import java.util.Map;

import io.github.asyncapikafka.topology.Topology;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.core.env.SystemEnvironmentPropertySource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.tuple;

@ExtendWith(OutputCaptureExtension.class)
class AsyncApiKafkaAutoConfigurationTests {

	private final ApplicationContextRunner runner = new ApplicationContextRunner()
		.withConfiguration(AutoConfigurations.of(AsyncApiKafkaAutoConfiguration.class))
		.withPropertyValues("asyncapi.kafka.locations=classpath:documents/billing.yml");

	@Test
	void ownedTopicsAreBeansAndExternalOnesAreNot() {
		this.runner.run((context) -> {
			assertThat(context).hasSingleBean(Topology.class).hasBean("asyncApiTopology");
			assertThat(context.getBeansOfType(NewTopic.class).values())
				.extracting(NewTopic::name, NewTopic::numPartitions, (topic) -> (int) topic.replicationFactor())
				.containsExactly(tuple("billing.invoices", 6, 3), tuple("billing.shop.orders.journal", 1, -1),
						tuple("billing.shop.orders.retry-1m", 1, -1), tuple("billing.shop.orders.retry-5s", 1, -1));
			assertThat(context.getBean("asyncApiTopic.billing.invoices", NewTopic.class).configs())
				.containsOnly(entry("cleanup.policy", "compact,delete"));
		});
	}

	@Test
	void onlyValidatePayloadNeedsTheValidator() {
		ApplicationContextRunner without = this.runner.withClassLoader(new FilteredClassLoader("com.networknt"));
		without.run((context) -> assertThat(context).hasNotFailed());
		without.withPropertyValues("asyncapi.kafka.defaults.validate-payload=true")
			.run((context) -> assertThat(
					new InvalidDocumentFailureAnalyzer().analyze(context.getStartupFailure()).getDescription())
				.contains("validate-payload", "com.networknt:json-schema-validator"));
	}

	@Test
	void disabledLeavesNoTrace() {
		this.runner.withPropertyValues("asyncapi.kafka.enabled=false", "asyncapi.kafka.locations=missing.yml")
			.run((context) -> assertThat(context).doesNotHaveBean(Topology.class)
				.doesNotHaveBean(AsyncApiKafkaProperties.class));
	}

	@Test
	void skippedChannelsAreLoggedOnce(CapturedOutput output) {
		this.runner.run((context) -> assertThat(output.getAll()).containsOnlyOnce("Skipping the channel 'audit'")
			.contains("Set asyncapi.kafka.parameters.region"));
	}

	@Test
	void noDocumentIsExplainedWithoutAStackTrace() {
		this.runner.withPropertyValues("asyncapi.kafka.locations=")
			.run((context) -> assertThat(
					new InvalidDocumentFailureAnalyzer().analyze(context.getStartupFailure()).getDescription())
				.contains("No document was found at classpath:asyncapi.yml", "--asyncapi.kafka.plan.format=asyncapi",
						"asyncapi.kafka.enabled=false"));
	}

	@Test
	void environmentVariablesReachAnyIdAndWinOverOtherSources() {
		Map<String, Object> variables = Map.of("ASYNCAPI_KAFKA_OPERATIONS_BILLORDER_GROUP_ID", "blue",
				"ASYNCAPI_KAFKA_OPERATIONS_BILLORDER_RETRYDELAYS", "1s,2s",
				"ASYNCAPI_KAFKA_CHANNELS_BILLINGINVOICES_OWNERSHIP", "external");
		this.runner
			.withPropertyValues("asyncapi.kafka.operations[billOrder].group-id=green",
					"asyncapi.kafka.operations[billOrder].non-retryable[0]=java.lang.IllegalStateException")
			.withInitializer((context) -> context.getEnvironment()
				.getPropertySources()
				.addFirst(new SystemEnvironmentPropertySource("test-systemEnvironment", variables)))
			.run((context) -> {
				assertThat(context.getBeansOfType(NewTopic.class).values()).extracting(NewTopic::name)
					.containsExactly("blue.shop.orders.journal", "blue.shop.orders.retry-1m",
							"blue.shop.orders.retry-5s");
				assertThat(context.getBean(AsyncApiKafkaProperties.class).getOperations().values())
					.anySatisfy((given) -> assertThat(given.getRetryDelays()).containsExactly(Duration.ofSeconds(1),
							Duration.ofSeconds(2)))
					.anySatisfy((given) -> assertThat(given.getNonRetryable())
						.containsExactly(IllegalStateException.class));
			});
	}

	@Test
	void aDottedIdIsSetInBrackets() {
		this.runner.withPropertyValues("asyncapi.kafka.channels[billing.invoices].ownership=external")
			.run((context) -> assertThat(context).hasNotFailed().doesNotHaveBean("asyncApiTopic.billing.invoices"));
	}

	@Test
	void aDottedIdWithoutBracketsIsRefusedRatherThanIgnored() {
		this.runner.withPropertyValues("asyncapi.kafka.channels.billing.invoices.ownership=external")
			.run((context) -> assertThat(context).getFailure()
				.hasMessageContaining("An id with dots goes in brackets"));
	}

	@Test
	void anUnknownIdIsRefused() {
		this.runner.withPropertyValues("asyncapi.kafka.operations.bilOrder.retry-concurrency=2")
			.run((context) -> assertThat(context).getFailure().hasMessageContaining("Did you mean 'billOrder'?"));
	}

}
