package io.github.asyncapikafka.internal.call;

import java.time.Duration;
import java.util.List;

import io.github.asyncapikafka.deadletter.DeadLetters;
import io.github.asyncapikafka.deadletter.Progress;
import io.github.asyncapikafka.internal.call.TransactionTests.LostAnswers;
import io.github.asyncapikafka.internal.call.TransactionTests.Replying;
import io.github.asyncapikafka.internal.call.TransactionTests.Sending;
import io.github.asyncapikafka.internal.call.TransactionTests.SendingBatches;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.testing.NeedsBroker;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.config.ContainerCustomizer;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Calls that share a transaction. What the topics hold is read with
 * {@code read_committed}.
 */
@NeedsBroker
class SharedTransactionTests {

	@AutoClose
	private final Scenario app = new Scenario();

	@BeforeEach
	void shareTransactions() {
		this.app.with("spring.kafka.producer.transaction-id-prefix=" + this.app.name("tx-"),
				"asyncapi.kafka.defaults.transaction.commit-interval=100ms").broker
			.createTopic(this.app.name("out"), 1);
	}

	@ParameterizedTest
	@ValueSource(classes = { Sending.class, Replying.class })
	void failedCallLeavesNoOutputAndNoOtherRunsAgain(Class<?> listener) {
		this.app.billing("10ms").start(listener);
		this.app.send("orders", "a", "bad", "flaky", "b");
		assertThat(this.app.awaitValues("bill.dlq", 1)).containsExactly("bad");
		assertThat(this.app.awaitValues("out", 3)).containsExactlyInAnyOrder("a", "flaky", "b");
		this.app.awaitCommitted("billing", 4);
		assertThat(this.app.calls.of("billing")).containsExactlyInAnyOrder("a", "bad", "bad", "flaky", "flaky", "b");
		assertThat(this.app.problems()).isEmpty();
	}

	@ParameterizedTest
	@CsvSource({ "1,false", "8,false", "1,true" })
	void keyKeepsItsOrderThroughFailuresAndARefusedOutput(int parallelism, boolean batch) {
		this.app.broker.createTopic(this.app.name("orders"), 1);
		List<String> orders = List.of("a", "flaky", "b", "huge", "c", "bad", "d");
		orders.forEach((order) -> this.app.sendTo("orders", 0, "account", order));
		this.app.sendTo("orders", 0, "other", "x");
		this.app.billing("10ms")
			.with("asyncapi.kafka.defaults.ordering=key", "asyncapi.kafka.defaults.parallelism=" + parallelism,
					"spring.kafka.producer.properties.max.request.size=5000000")
			.start(batch ? SendingBatches.class : Sending.class);
		this.app.awaitCommitted("billing", 8);
		assertThat(this.app.awaitValues("out", 6)).containsOnlyOnce("x")
			.filteredOn(orders::contains)
			.containsExactly("a", "flaky", "b", "c", "d");
		assertThat(this.app.values("bill.dlq")).containsExactly("huge", "bad");
	}

	@ParameterizedTest(name = "stopContainerWhenFenced: {0}")
	@ValueSource(booleans = { false, true })
	void fenceRepeatsNoCallAndStopsTheListenerOnlyIfAskedTo(boolean stops) throws Exception {
		this.app.billing().with("stops=" + stops).start(Sending.class, StoppingWhenFenced.class);
		this.app.send("orders", "a");
		this.app.awaitCommitted("billing", 1);
		this.app.broker.admin().fenceProducers(List.of(this.app.name("tx-shared-0"))).all().get();
		this.app.send("orders", "b");
		if (stops) {
			this.app.awaitProblem("has stopped abnormally");
		}
		else {
			this.app.awaitCommitted("billing", 2);
		}
		assertThat(this.app.awaitValues("out", stops ? 1 : 2)).isEqualTo(stops ? List.of("a") : List.of("a", "b"));
		assertThat(this.app.calls.of("billing")).containsExactly("a", "b");
	}

	@ParameterizedTest(name = "it took effect: {0}")
	@ValueSource(booleans = { true, false })
	void commitWhoseAnswerIsLostRepeatsNoCallInAReplayEither(boolean tookEffect) {
		this.app.billing().start(Sending.class, LostAnswers.class);
		LostAnswers answers = this.app.bean(LostAnswers.class);
		answers.loseNext(tookEffect);
		this.app.send("orders", "a", "b");
		this.app.awaitCommitted("billing", 2);
		assertThat(answers.next).hasNullValue();
		this.app.send("bill.dlq", "c", "d");
		answers.loseNext(tookEffect);
		Progress replay = this.app.bean(DeadLetters.class)
			.replay("bill", DeadLetters.ALL)
			.await(Duration.ofSeconds(60));
		assertThat(replay.succeeded()).isEqualTo(2);
		assertThat(answers.next).hasNullValue();
		assertThat(this.app.awaitValues("out", 4)).containsExactly("a", "b", "c", "d");
		assertThat(this.app.calls.of("billing")).containsExactly("a", "b", "c", "d");
	}

	static class StoppingWhenFenced {

		@Bean
		ContainerCustomizer<Object, Object, ConcurrentMessageListenerContainer<Object, Object>> stopping(
				@Value("${stops}") boolean stops) {
			return (container) -> container.getContainerProperties().setStopContainerWhenFenced(stops);
		}

	}

}
