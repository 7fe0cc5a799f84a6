package io.github.asyncapikafka.internal.migration;

import java.time.Duration;
import java.util.Map;

import io.github.asyncapikafka.cluster.RetryHandoverException;
import io.github.asyncapikafka.deadletter.DeadLetter;
import io.github.asyncapikafka.deadletter.DeadLetters;
import io.github.asyncapikafka.deadletter.Selection;
import io.github.asyncapikafka.internal.binding.ListenerBindings;
import io.github.asyncapikafka.retry.FailureHeaders;
import io.github.asyncapikafka.support.Billing;
import io.github.asyncapikafka.support.Calls;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.testing.NeedsBroker;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.BackOff;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.annotation.RetryableTopic;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.DeadLetterPublishingRecoverer;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.util.backoff.FixedBackOff;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Moves a service from {@code @RetryableTopic} onto the starter, as docs/migration.md
 * describes.
 */
@ExtendWith(OutputCaptureExtension.class)
@NeedsBroker
class MigrationTests {

	private static final String OLD_NAMES = """
			x-error-topics: { addressTemplate: '${channel.topic}-${suffix}', retryTopics: 2, \
			retrySuffixes: [retry-100, retry-200], x-retryDelays: [100ms, 200ms], retry: {}, \
			dlq: { x-address: %s, x-ownership: owned } }""";

	private final Scenario scenario = new Scenario();

	@AfterEach
	void close() {
		this.scenario.close();
	}

	@ParameterizedTest
	@ValueSource(classes = { NamedGroup.class, DefaultGroup.class })
	void oldTopicsAreTakenOverOnceTheOldVersionHasStopped(Class<?> oldVersion) {
		this.scenario.receive("bill", "orders", "billing", OLD_NAMES.formatted(this.scenario.name("orders-dlt")));
		ConfigurableApplicationContext old = start(oldVersion);
		this.scenario.send("orders", "flaky-done", "bad-dead");
		this.scenario.awaitRecords("orders-dlt", 1);
		assertThatThrownBy(this::startNewVersion).rootCause()
			.isInstanceOf(RetryHandoverException.class)
			.hasMessageContainingAll(this.scenario.name("orders-retry-100"), "x-retryGroups", "Stop every instance");
		stopWithWaitingRecords(old, "flaky-waiting", "bad-waiting");

		DeadLetters deadLetters = startNewVersion().getBean(DeadLetters.class);

		assertThat(this.scenario.awaitValues("orders-dlt", 2)).containsExactly("bad-dead", "bad-waiting");
		assertThat(this.scenario.calls.of("billing")).containsExactlyInAnyOrder("flaky-done", "flaky-done", "bad-dead",
				"bad-dead", "bad-dead", "flaky-waiting", "flaky-waiting", "bad-waiting", "bad-waiting", "bad-waiting");
		assertThat(deadLetters.list("bill", 10, null).records()).hasSize(2)
			.extracting(DeadLetter::failure)
			.allSatisfy((failure) -> {
				assertThat(failure.topic()).isEqualTo(this.scenario.name("orders"));
				assertThat(failure.groupId()).isEqualTo(this.scenario.name("billing"));
				assertThat(failure.attempts()).isEqualTo(3);
			});
		assertThat(deadLetters.replay("bill", 1).await(Duration.ofSeconds(60)).records()).isEqualTo(1);
		assertThat(this.scenario.awaitValues("orders-dlt", 3)).endsWith("bad-dead");
	}

	@Test
	void formerGroupThatRunsAgainIsAProblemAndWhatItHasFinishedStaysFinished() throws Exception {
		String chain = OLD_NAMES.formatted(this.scenario.name("orders-dlt"));
		this.scenario.receive("bill", "orders", "billing", chain);
		this.scenario.broker.createTopics(this.scenario.name("orders"), this.scenario.name("orders-retry-100"));
		commit("billing-retry-100", "orders-retry-100", 0);
		ConfigurableApplicationContext adopted = startNewVersion();
		ListenerBindings bindings = adopted.getBean(ListenerBindings.class);
		ConfigurableApplicationContext old = start(NamedGroup.class);
		Scenario.eventually()
			.untilAsserted(() -> assertThat(bindings.problems()).anySatisfy((problem) -> assertThat(problem)
				.contains("also read in group '" + this.scenario.name("billing-retry-100") + "'", "x-retryGroups")));
		this.scenario.send("orders", "flaky-beside");
		this.scenario.awaitCommitted("billing-retry-100", 1);
		old.close();
		Scenario.eventually().until(() -> bindings.problems().isEmpty());
		this.scenario.awaitCommitted("billing.retry", 1);

		// A rollback, and then forward again
		adopted.close();
		old = start(NamedGroup.class);
		this.scenario.send("orders", "flaky-back");
		this.scenario.awaitCommitted("billing-retry-100", 2);
		stopWithWaitingRecords(old, "flaky-waiting");
		adopted = startNewVersion();
		this.scenario.awaitCommitted("billing.retry", 3);

		// With the key, the old groups learn what the starter's has finished
		adopted.close();
		this.scenario.receive("bill", "orders", "billing",
				chain.replace("retry: {}", "x-retryGroups: '${groupId}-${suffix}'"));
		startNewVersion();
		this.scenario.awaitCommitted("billing-retry-100", 3);
		assertThat(this.scenario.calls.of("billing")).containsExactly("flaky-beside", "flaky-beside", "flaky-back",
				"flaky-back", "flaky-waiting", "flaky-waiting");
	}

	@Test
	void lettersOfTheRecovererKeepTheirFailureAndOriginThroughAReplay() {
		this.scenario.receive("bill", "orders", "billing",
				"x-error-topics: { addressTemplate: '${channel.topic}-${suffix}', dlq: { x-address: %s } }"
					.formatted(this.scenario.name("orders-dlt")));
		this.scenario.broker.createTopics(this.scenario.name("orders"), this.scenario.name("orders-dlt"));
		ConfigurableApplicationContext old = this.scenario.with("asyncapi.kafka.enabled=false")
			.start(Billing.class, Recovering.class);
		this.scenario.send("orders", "good", "bad");
		this.scenario.awaitCommitted("billing", 2);
		old.close();
		DeadLetters deadLetters = startNewVersion().getBean(DeadLetters.class);
		assertDeclinedAtOffset1(deadLetters);
		assertThat(deadLetters.replay("bill", 1).await(Duration.ofSeconds(60)).records()).isEqualTo(1);
		assertThat(this.scenario.awaitRecords("orders-dlt", 2).get(1).headers()).extracting(Header::key)
			.doesNotContain(KafkaHeaders.DLT_EXCEPTION_MESSAGE);
		assertDeclinedAtOffset1(deadLetters);
	}

	private void assertDeclinedAtOffset1(DeadLetters deadLetters) {
		Selection declined = Selection.ALL.exception("IllegalStateException").message("Cannot handle");
		assertThat(deadLetters.list("bill", declined, 10, null).records()).singleElement().satisfies((letter) -> {
			assertThat(letter.failure())
				.extracting(FailureHeaders::topic, FailureHeaders::partition, FailureHeaders::offset,
						FailureHeaders::groupId)
				.containsExactly(this.scenario.name("orders"), 0, 1L, this.scenario.name("billing"));
			assertThat(letter.failure().stackTrace()).contains("Calls.handle");
			assertThat(letter.headers()).isEmpty();
		});
	}

	@Test
	void recordsLeftInOldTopicsAreReportedUnlessTheyAreAnotherServices(CapturedOutput output) throws Exception {
		this.scenario.billing("100ms");
		ConfigurableApplicationContext old = start(NamedGroup.class);
		this.scenario.send("orders", "bad-dead");
		this.scenario.awaitRecords("orders-dlt", 1);
		stopWithWaitingRecords(old, "flaky-waiting", "bad-waiting");
		this.scenario.broker.createTopics(this.scenario.name("orders-retry-1"), this.scenario.name("orders-retry-9"));
		this.scenario.send("orders-retry-1", "theirs", "theirs");
		this.scenario.send("orders-retry-9", "never-read");
		commit("shipping-retry-1", "orders-retry-1", 1);

		startNewVersion();

		Scenario.eventually()
			.untilAsserted(() -> assertThat(output).contains(leftBehind("orders-retry-100") + ", and holds 2 record",
					"retry suffix 'retry-100'", leftBehind("orders-retry-9") + ", and holds 1 record"));
		assertThat(output).doesNotContain(leftBehind("orders-retry-200"), leftBehind("orders-retry-1"));
	}

	@Test
	void anOffsetOfTheRetryGroupIsNeverReplaced() throws Exception {
		this.scenario.receive("bill", "orders", "billing", OLD_NAMES.formatted(this.scenario.name("orders-dlt")));
		this.scenario.broker.createTopic(this.scenario.name("orders-retry-100"), 2);
		commit("billing-retry-100", "orders-retry-100", 1);
		commit("billing.retry", "orders-retry-100", 5);
		this.scenario.with("auto-startup=false");
		startNewVersion();
		assertThat(this.scenario.committed("billing.retry")).isEqualTo(5);
	}

	private void commit(String group, String topic, long offset) throws Exception {
		this.scenario.broker.admin()
			.alterConsumerGroupOffsets(this.scenario.name(group),
					Map.of(new TopicPartition(this.scenario.name(topic), 0), new OffsetAndMetadata(offset)))
			.all()
			.get();
	}

	private String leftBehind(String topic) {
		return "'" + this.scenario.name(topic) + "' is a retry topic of @RetryableTopic";
	}

	private ConfigurableApplicationContext start(Class<?> oldVersion) {
		return this.scenario.with("asyncapi.kafka.enabled=false", "spring.kafka.consumer.group-id=${p}.billing")
			.start(oldVersion, Scheduling.class);
	}

	private ConfigurableApplicationContext startNewVersion() {
		return this.scenario.with("asyncapi.kafka.enabled=true").start(Billing.class);
	}

	private void stopWithWaitingRecords(ConfigurableApplicationContext old, String... values) {
		old.getBean(KafkaListenerEndpointRegistry.class)
			.getListenerContainers()
			.stream()
			.filter((container) -> container.getListenerId().contains("-retry"))
			.forEach(MessageListenerContainer::stop);
		int earlier = this.scenario.values("orders-retry-100").size();
		this.scenario.send("orders", values);
		this.scenario.awaitRecords("orders-retry-100", earlier + values.length);
		old.close();
	}

	@EnableScheduling
	static class Scheduling {

	}

	static class Recovering {

		@Bean
		DefaultErrorHandler errorHandler(KafkaTemplate<?, ?> template) {
			return new DefaultErrorHandler(new DeadLetterPublishingRecoverer(template), new FixedBackOff(0, 1));
		}

	}

	record NamedGroup(Calls calls) {

		@RetryableTopic(backOff = @BackOff(delay = 100, multiplier = 2))
		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing")
		void bill(String order) {
			this.calls.handle("billing", order);
		}

	}

	record DefaultGroup(Calls calls) {

		@RetryableTopic(backOff = @BackOff(delay = 100, multiplier = 2))
		@KafkaListener(topics = "${p}.orders")
		void bill(String order) {
			this.calls.handle("billing", order);
		}

	}

}
