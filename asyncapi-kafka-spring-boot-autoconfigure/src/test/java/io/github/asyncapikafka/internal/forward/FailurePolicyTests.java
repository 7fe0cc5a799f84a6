package io.github.asyncapikafka.internal.forward;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;

import io.github.asyncapikafka.deadletter.DeadLetters;
import io.github.asyncapikafka.support.Billing;
import io.github.asyncapikafka.support.Calls;
import io.github.asyncapikafka.support.PickyDeserializer;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.support.Scripted;
import io.github.asyncapikafka.testing.NeedsBroker;
import io.micrometer.core.instrument.MeterRegistry;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.BeanDefinitionRegistryPostProcessor;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.EnvironmentAware;
import org.springframework.context.annotation.Bean;
import org.springframework.core.PriorityOrdered;
import org.springframework.core.env.Environment;
import org.springframework.kafka.annotation.DltHandler;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.retrytopic.RetryTopicConfiguration;
import org.springframework.kafka.retrytopic.RetryTopicConfigurationBuilder;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.util.Assert;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Which exceptions are retried, what is told of a dead letter, and the beans that govern.
 */
@ExtendWith(OutputCaptureExtension.class)
@NeedsBroker
class FailurePolicyTests {

	private static final Scripted.Script THROWING = (record) -> {
		throw switch (record.value()) {
			case "state" -> new RuntimeException(new IllegalStateException());
			case "cancelled" -> new CancellationException();
			default -> new IllegalArgumentException();
		};
	};

	@AutoClose
	private final Scenario app = new Scenario();

	@Test
	void onlyRetryableExceptionsAreRetriedAndNonRetryableWins() {
		this.app.billing("10ms")
			.with("asyncapi.kafka.defaults.retryable=java.lang.IllegalArgumentException",
					"asyncapi.kafka.operations.bill.retryable=java.lang.IllegalStateException",
					"asyncapi.kafka.defaults.non-retryable=java.util.concurrent.CancellationException")
			.start(THROWING);
		this.app.send("orders", "state", "cancelled", "argument");
		this.app.awaitRecords("bill.dlq", 3);
		assertThat(this.app.values("bill.retry-0")).containsExactly("state");
	}

	@ParameterizedTest
	@CsvSource({ "defaults.group-id=x, The defaults are", "operations.bill.outage.afetr=2, outage.after",
			"defaults.outage.after=0, at least 1" })
	void wrongSettingIsRefused(String setting, String advice) {
		assertThatThrownBy(() -> this.app.billing().with("asyncapi.kafka." + setting).start())
			.hasStackTraceContaining(advice);
	}

	@Test
	void dltHandlerIsCalledBetweenTheCopyAndTheCommit(CapturedOutput output) {
		this.app.billing("10ms")
			.with("spring.kafka.consumer.value-deserializer=" + PickyDeserializer.class.getName())
			.start(Handling.class);
		this.app.send("orders", "bad");
		assertThat(this.app.calls.await("handler", 1))
			.containsExactly("bad in " + this.app.name("bill.dlq") + ": Cannot handle this one");
		assertThat(this.app.values("bill.dlq")).containsExactly("bad");
		assertThat(this.app.committed("billing.retry")).isZero();
		this.app.calls.note("go on", "");
		this.app.send("orders", "bad for the handler too", "poison4111");
		this.app.awaitCommitted("billing", 3);
		this.app.awaitCommitted("billing.retry", 2);
		assertThat(
				this.app.bean(MeterRegistry.class).get("asyncapi.kafka.dlt.handler.failures").functionCounter().count())
			.isEqualTo(2);
		assertThat(this.app.bean(DeadLetters.class).list("bill", 10, null).records()).hasSize(3);
		assertThat(output).contains("The @DltHandler of operation 'bill' failed").doesNotContain("poison4111");
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void configurationThatReplacesTheOperationsGoverns(boolean overriding) {
		this.app.errorTopics("{ partitions: 2 }")
			.billing("1h", "1h")
			.with("spring.main.allow-bean-definition-overriding=" + overriding)
			.start(THROWING, Replacing.class);
		this.app.send("orders", "state", "argument");
		this.app.awaitRecords("bill.dlq", 2);
		assertThat(this.app.values("bill.retry-1")).containsExactly("argument");
		this.app.awaitMembers("billing.retry", 2);
	}

	@Test
	void configurationThatDisagreesWithTheDocumentIsRefused() {
		assertThatThrownBy(() -> this.app.billing("1h").start(Billing.class, Replacing.class)).rootCause()
			.hasMessageContainingAll("asyncApiRetry.bill", "2 retry topics", "the document has 1", "maxAttempts(2)");
	}

	@Test
	void configuredDelayMustBeShorterThanTheRetention() {
		this.app.broker.createTopic(this.app.name("bill.retry-0"), 1, Map.of("retention.ms", "5"));
		assertThatThrownBy(() -> this.app.billing("1ms", "1ms").start(Billing.class, Replacing.class))
			.hasStackTraceContaining("no longer than its delay of 10 ms");
	}

	@Test
	void reusedTopicOfAConfigurationTakesEffectAndShortRetentionIsWarnedOf(CapturedOutput output) {
		this.app.broker.createTopic(this.app.name("bill.retry-0"), 1, Map.of("retention.ms", "1800000"));
		this.app.billing("1m").start(THROWING, Reusing.class);
		this.app.send("orders", "argument");
		this.app.awaitRecords("bill.dlq", 1);
		assertThat(this.app.values("bill.retry-0")).hasSize(3);
		assertThat(output).contains("3 retries for up to 600000 ms, then",
				"with its outage.max-hold a record may wait there for 3600010 ms");
	}

	@Test
	void ownConfigurationThatMatchesABoundTopicIsRefused() {
		assertThatThrownBy(() -> this.app.billing("1h").start(Billing.class, CatchAll.class)).rootCause()
			.hasMessageContainingAll("'everything'", "Exclude that topic", "asyncApiRetry.bill");
	}

	@Test
	void topicBeansGovernCreationAndStillAlterNothing() {
		this.app.broker.createTopics(this.app.name("orders"));
		this.app.billing("1s").start(Billing.class, ResizedTopics.class);
		assertThat(this.app.broker.describe(this.app.name("bill.dlq")).partitions()).hasSize(4);
		assertThat(this.app.broker.config(this.app.name("bill.dlq"), "retention.ms")).isEqualTo("123456789");
		assertThat(this.app.broker.config(this.app.name("bill.dlq"), "max.message.bytes")).isEqualTo("1114124");
		assertThat(this.app.broker.describe(this.app.name("bill.retry-0")).partitions()).hasSize(2);
		assertThat(this.app.broker.describe(this.app.name("orders")).partitions()).hasSize(1);
	}

	@Test
	void summarySaysWhatBecomesOfFailuresWithoutErrorTopics(CapturedOutput output) {
		this.app.receive("bill", "orders", "billing", "").start(Billing.class);
		assertThat(output).contains("no error topics, so Spring's default error handler drops");
	}

	record Handling(Calls calls) {

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing")
		void bill(String order) {
			this.calls.handle("billing", order);
		}

		@DltHandler
		void deadLetter(String order, @Header(KafkaHeaders.RECEIVED_TOPIC) String topic,
				@Header(KafkaHeaders.EXCEPTION_MESSAGE) String message) {
			this.calls.note("handler", order + " in " + topic + ": " + message);
			this.calls.await("go on", 1);
			Assert.state(!order.contains("handler"), "No mail server");
		}

	}

	static class Replacing {

		@Bean("asyncApiRetry.bill")
		static RetryTopicConfiguration billing(KafkaTemplate<?, ?> template) {
			return RetryTopicConfigurationBuilder.newInstance()
				.maxAttempts(3)
				.exponentialBackoff(10, 2, 100)
				.notRetryOn(IllegalStateException.class)
				.concurrency(2)
				.create(template);
		}

	}

	static class Reusing {

		@Bean("asyncApiRetry.bill")
		static RetryTopicConfiguration billing(KafkaTemplate<?, ?> template) {
			return RetryTopicConfigurationBuilder.newInstance()
				.maxAttempts(4)
				.fixedBackOff(10)
				.useSingleTopicForSameIntervals()
				.timeoutAfter(600_000)
				.create(template);
		}

	}

	static class CatchAll {

		@Bean
		static RetryTopicConfiguration everything(KafkaTemplate<?, ?> template) {
			return RetryTopicConfigurationBuilder.newInstance()
				.notRetryOn(IllegalStateException.class)
				.create(template);
		}

	}

	static class ResizedTopics
			implements BeanDefinitionRegistryPostProcessor, PriorityOrdered, EnvironmentAware, BeanPostProcessor {

		private String prefix;

		@Override
		public void setEnvironment(Environment environment) {
			this.prefix = environment.getProperty("p");
		}

		@Override
		public void postProcessBeanDefinitionRegistry(BeanDefinitionRegistry registry) {
			for (String topic : List.of(this.prefix + ".orders", this.prefix + ".bill.retry-0")) {
				registry.registerBeanDefinition("asyncApiTopic." + topic,
						new RootBeanDefinition(NewTopic.class, () -> new NewTopic(topic, 2, (short) 1)));
			}
		}

		@Override
		public Object postProcessAfterInitialization(Object bean, String name) {
			return (bean instanceof NewTopic topic && name.endsWith("dlq"))
					? new NewTopic(topic.name(), 4, (short) 1).configs(Map.of("retention.ms", "123456789")) : bean;
		}

		@Override
		public int getOrder() {
			return LOWEST_PRECEDENCE;
		}

	}

}
