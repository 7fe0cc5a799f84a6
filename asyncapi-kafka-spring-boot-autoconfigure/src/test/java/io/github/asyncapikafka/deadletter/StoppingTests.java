package io.github.asyncapikafka.deadletter;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

import io.github.asyncapikafka.support.Billing;
import io.github.asyncapikafka.support.Calls;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.testing.NeedsBroker;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.ContainerCustomizer;
import org.springframework.kafka.listener.BatchListenerFailedException;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.kafka.support.Acknowledgment;

import static io.github.asyncapikafka.deadletter.Desk.act;
import static io.github.asyncapikafka.deadletter.Desk.bury;
import static io.github.asyncapikafka.deadletter.Desk.finish;
import static io.github.asyncapikafka.deadletter.Desk.pending;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * A replay that is stopped leaves each letter either finished or untouched, in every mode
 * of a listener.
 */
@NeedsBroker
class StoppingTests {

	private static final String PARALLEL = "asyncapi.kafka.operations.bill.parallelism=4";

	private static final String ORDERED = "asyncapi.kafka.operations.bill.ordering=key";

	private static final String BATCH = "spring.kafka.listener.type=batch";

	private static final String TRANSACTIONS = "spring.kafka.producer.transaction-id-prefix=${p}-";

	@AutoClose
	private final Scenario scenario = new Scenario();

	private final Calls calls = this.scenario.calls;

	@ParameterizedTest
	@MethodSource
	void callThatOutlastsTheShutdownTimeoutKeepsTheTurn(Class<?> listener, String setting) {
		stopInMidCall(
				this.scenario.billing().with(setting).start(listener, Impatient.class).getBean(DeadLetters.class));
	}

	static Stream<Arguments> callThatOutlastsTheShutdownTimeoutKeepsTheTurn() {
		return Stream.of(Arguments.of(Waiting.class, PARALLEL),
				Arguments.of(WaitingElsewhere.class, "spring.kafka.listener.concurrency=1"));
	}

	@Test
	void acknowledgmentFromAnotherThreadIsWaitedFor() {
		stopInMidCall(this.scenario.billing()
			.with("spring.kafka.listener.ack-mode=manual")
			.start(AcknowledgingElsewhere.class)
			.getBean(DeadLetters.class));
	}

	private void stopInMidCall(DeadLetters deadLetters) {
		bury(this.scenario, "slow");
		DeadLetterAction replay = deadLetters.replay("bill", DeadLetters.ALL);
		this.calls.await("billing", 1);
		replay.stop();
		try {
			assertThat(replay.await(Duration.ofSeconds(1)).state()).isEqualTo(Progress.State.RUNNING);
			assertThatThrownBy(() -> deadLetters.discard("bill", 1)).hasMessageContaining("is running");
		}
		finally {
			this.calls.note("go on", "");
		}
		assertThat(finish(replay).succeeded()).isOne();
		assertThat(pending(deadLetters, "bill")).isEmpty();
	}

	@ParameterizedTest
	@MethodSource
	void stoppedReplayAndTheNextRunEachLetterOnce(Class<?> listener, List<String> settings) {
		DeadLetters deadLetters = this.scenario.billing("1h")
			.with(settings.toArray(String[]::new))
			.start(listener)
			.getBean(DeadLetters.class);
		this.scenario.sendAll("bill.dlq", 120, (i) -> ((i % 10 == 3) ? "bad" : "good") + i);
		ActionRequest all = ActionRequest.of(DeadLetterAction.Kind.REPLAY, Selection.ALL);
		DeadLetterAction first = deadLetters.start("bill", all.rate(100.0));
		this.calls.await("billing", 15);
		first.stop();
		Progress stopped = finish(first);
		assertThat(stopped.records()).isEqualTo(this.calls.of("billing").size());
		Progress rest = act(deadLetters, all);
		assertThat(this.calls.of("billing")).hasSize(120).doesNotHaveDuplicates();
		assertThat(stopped.failed() + rest.failed()).isEqualTo(12);
		assertThat(pending(deadLetters, "bill")).isEmpty();
	}

	static Stream<Arguments> stoppedReplayAndTheNextRunEachLetterOnce() {
		return Stream.of(Arguments.of(Billing.class, List.of(PARALLEL, ORDERED)),
				Arguments.of(Billing.class, List.of(TRANSACTIONS)), Arguments.of(Batching.class,
						List.of(BATCH, "asyncapi.kafka.operations.bill.batch.earlier-records-done=true")));
	}

	static class Impatient {

		@Bean
		ContainerCustomizer<Object, Object, ConcurrentMessageListenerContainer<Object, Object>> impatience() {
			return (container) -> container.getContainerProperties().setShutdownTimeout(100);
		}

	}

	record Waiting(Calls calls) {

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing")
		void bill(String order) {
			this.calls.note("billing", order);
			this.calls.await("go on", 1);
		}

	}

	record WaitingElsewhere(Calls calls) {

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing")
		CompletableFuture<Void> bill(String order) {
			this.calls.note("billing", order);
			return CompletableFuture.runAsync(() -> this.calls.await("go on", 1));
		}

	}

	record AcknowledgingElsewhere(Calls calls) {

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing")
		void bill(String order, Acknowledgment acknowledgment) {
			this.calls.note("billing", order);
			CompletableFuture.runAsync(() -> this.calls.await("go on", 1)).thenRun(acknowledgment::acknowledge);
		}

	}

	record Batching(Calls calls) {

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing")
		void bill(List<String> orders) {
			for (int i = 0; i < orders.size(); i++) {
				try {
					this.calls.handle("billing", orders.get(i));
				}
				catch (RuntimeException ex) {
					throw new BatchListenerFailedException("Declined", ex, i);
				}
			}
		}

	}

}
