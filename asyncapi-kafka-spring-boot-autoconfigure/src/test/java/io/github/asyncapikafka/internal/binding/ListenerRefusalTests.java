package io.github.asyncapikafka.internal.binding;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

import io.github.asyncapikafka.retry.ListenerBindingException;
import io.github.asyncapikafka.support.Billing;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.testing.NeedsBroker;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.MockProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.env.Environment;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.annotation.RetryableTopic;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.config.ContainerCustomizer;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.KafkaMessageListenerContainer;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.listener.adapter.DefaultBatchToRecordAdapter;

import static org.assertj.core.api.Assertions.assertThat;

@ExtendWith(OutputCaptureExtension.class)
@NeedsBroker
class ListenerRefusalTests {

	@AutoClose
	private final Scenario app = new Scenario().billing("1s");

	@ParameterizedTest
	@CsvSource(delimiter = '|',
			textBlock = """
					parallelism=2 | spring.kafka.listener.type=batch                | is a batch listener, which parallelism does not support
					parallelism=2 | spring.kafka.producer.transaction-id-prefix=tx- | Set transaction.commit-interval
					""")
	void modesThatDoNotGoTogetherAreRefused(String setting, String mode, String reason) {
		this.app.with("asyncapi.kafka.defaults." + setting, mode);
		assertThat(problems(Billing.class)).singleElement().asString().contains("Billing.bill", "'bill'", reason);
	}

	@Test
	void commitIntervalNeedsTransactionsUnlessItIsOnlyTheDefault(CapturedOutput output) {
		this.app.with("asyncapi.kafka.defaults.transaction.commit-interval=100ms").start(Billing.class).close();
		assertThat(output).contains("the default transaction.commit-interval does not apply");
		this.app.with("asyncapi.kafka.operations.bill.transaction.commit-interval=100ms");
		assertThat(problems(Billing.class)).singleElement()
			.asString()
			.contains("does not run in Kafka transactions", "transaction-id-prefix");
	}

	@Test
	void operationsThatWouldShareATransactionMustAgreeOnIt() {
		this.app.operation("refund", "refunds", "billing")
			.with("spring.kafka.producer.transaction-id-prefix=tx-",
					"asyncapi.kafka.operations.bill.transaction.commit-interval=100ms");
		assertThat(problems(OfTwoTopics.class)).singleElement()
			.asString()
			.contains("'bill'", "'refund'", "differ in transaction.commit-interval");
	}

	@Test
	void commitIntervalIsRefusedForAFactoryThatMakesProducersOfItsOwn() {
		this.app.with("spring.kafka.producer.transaction-id-prefix=tx-",
				"asyncapi.kafka.defaults.transaction.commit-interval=100ms");
		assertThat(problems(Billing.class, OwnProducers.class)).singleElement()
			.asString()
			.contains("OwnProducers", "ProducerPostProcessor");
	}

	@Test
	void consumerParameterIsRefusedWithParallelism() {
		this.app.with("asyncapi.kafka.operations.bill.parallelism=2");
		assertThat(problems(WithConsumer.class)).singleElement().asString().contains("takes the Consumer");
	}

	@Test
	void metadataProviderIsRefusedWithKeyOrder() {
		this.app.with("asyncapi.kafka.operations.bill.ordering=key");
		assertThat(problems(Billing.class, OwnMetadata.class)).singleElement()
			.asString()
			.contains("OffsetAndMetadataProvider");
	}

	@Test
	void asynchronousResultIsRefusedInTransactions() {
		this.app.with("spring.kafka.producer.transaction-id-prefix=tx-");
		assertThat(problems(Deferred.class)).singleElement().asString().contains("outside its container's transaction");
	}

	@Test
	void batchToRecordAdapterIsRefused() {
		this.app.with("spring.kafka.listener.type=batch");
		assertThat(problems(Billing.class, Unbatching.class)).singleElement()
			.asString()
			.contains("BatchToRecordAdapter");
	}

	@Test
	void retryableTopicIsRefusedBeforeItCreatesAnything() {
		assertThat(problems(Annotated.class)).singleElement()
			.asString()
			.contains("Annotated.bill", "@RetryableTopic", "Remove the annotation");
		assertThat(this.app.broker.topics()).noneMatch((topic) -> topic.startsWith(this.app.prefix + "."));
	}

	@Test
	void topicPatternIsRefused() {
		assertThat(problems(ByPattern.class)).singleElement()
			.asString()
			.contains("ByPattern.bill", "topicPattern", "List its topics");
	}

	@Test
	void groupThatLeavesTheOperationUnboundIsRefused() {
		assertThat(problems(OtherGroup.class)).singleElement()
			.asString()
			.contains("OtherGroup.bill in group '" + this.app.name("other"), "groupId = \"" + this.app.name("billing"),
					"asyncapi.kafka.operations.bill.group-id");
	}

	@Test
	void severalGroupsForAnOperationWithoutOneAreRefused() {
		this.app.operation("bill", "orders", null);
		assertThat(problems(Billing.class, OtherGroup.class)).singleElement()
			.asString()
			.contains("Billing.bill", "OtherGroup.bill", "asyncapi.kafka.operations.bill.group-id");
	}

	@Test
	void resultThatTheContainerWouldNotWaitForIsRefused() {
		assertThat(problems(ReturnsStage.class)).singleElement()
			.asString()
			.contains("ReturnsStage.bill", "CompletionStage", "CompletableFuture");
	}

	@Test
	void containerBeanInTheOperationsGroupIsRefused() {
		assertThat(problems(ContainerBean.class)).singleElement().asString().contains("handMade", "no @KafkaListener");
	}

	@Test
	void allRefusalsAreReportedTogether(CapturedOutput output) {
		this.app.with("asyncapi.kafka.operations.bill.parallelism=2");
		assertThat(problems(WithConsumer.class, ByPattern.class, Annotated.class)).hasSize(3);
		assertThat(output).contains("APPLICATION FAILED TO START", "Change each listener as described");
	}

	private List<String> problems(Class<?>... sources) {
		Throwable failure = org.assertj.core.api.Assertions.catchThrowable(() -> this.app.start(sources));
		assertThat(failure).hasRootCauseInstanceOf(ListenerBindingException.class);
		return ((ListenerBindingException) NestedExceptionUtils.getRootCause(failure)).getProblems();
	}

	static class OwnProducers extends DefaultKafkaProducerFactory<Object, Object> {

		OwnProducers() {
			super(Map.of(ProducerConfig.TRANSACTIONAL_ID_CONFIG, "tx-"));
		}

		@Override
		protected Producer<Object, Object> createRawProducer(Map<String, Object> settings) {
			return new MockProducer<>();
		}

	}

	static class OfTwoTopics {

		@KafkaListener(topics = { "${p}.orders", "${p}.refunds" }, groupId = "${p}.billing")
		void bill(String order) {
		}

	}

	static class OwnMetadata {

		@Bean
		ContainerCustomizer<Object, Object, ConcurrentMessageListenerContainer<Object, Object>> customizer() {
			return (container) -> container.getContainerProperties()
				.setOffsetAndMetadataProvider((listener, offset) -> new OffsetAndMetadata(offset, "own"));
		}

	}

	static class Unbatching {

		@Bean
		static BeanPostProcessor unbatch() {
			return new BeanPostProcessor() {

				@Override
				public Object postProcessAfterInitialization(Object bean, String name) {
					if (bean instanceof ConcurrentKafkaListenerContainerFactory<?, ?> factory) {
						factory.setBatchToRecordAdapter(new DefaultBatchToRecordAdapter<>());
					}
					return bean;
				}

			};
		}

	}

	static class Deferred {

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing")
		CompletableFuture<Void> bill(String order) {
			return CompletableFuture.completedFuture(null);
		}

	}

	static class WithConsumer {

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing")
		void bill(String order, org.apache.kafka.clients.consumer.Consumer<?, ?> consumer) {
		}

	}

	static class Annotated {

		@RetryableTopic
		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing")
		void bill(String order) {
		}

	}

	static class ByPattern {

		@KafkaListener(topicPattern = "${p}.ord.*", groupId = "${p}.billing")
		void bill(String order) {
		}

	}

	static class OtherGroup {

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.other")
		void bill(String order) {
		}

	}

	static class ReturnsStage {

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing")
		CompletionStage<Void> bill(String order) {
			return CompletableFuture.completedStage(null);
		}

	}

	static class ContainerBean {

		@Bean
		MessageListenerContainer handMade(ConsumerFactory<Object, Object> consumers, Environment environment) {
			ContainerProperties properties = new ContainerProperties(environment.resolvePlaceholders("${p}.orders"));
			properties.setGroupId(environment.resolvePlaceholders("${p}.billing"));
			return new KafkaMessageListenerContainer<>(consumers, properties);
		}

	}

}
