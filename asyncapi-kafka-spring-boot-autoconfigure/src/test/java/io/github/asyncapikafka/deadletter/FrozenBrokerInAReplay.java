package io.github.asyncapikafka.deadletter;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;

import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.testing.TestBroker;
import org.junit.jupiter.api.Test;

import static io.github.asyncapikafka.deadletter.Desk.bury;
import static io.github.asyncapikafka.deadletter.Desk.finish;
import static io.github.asyncapikafka.deadletter.Desk.pending;
import static io.github.asyncapikafka.deadletter.Desk.replayAll;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * The broker answers nothing for longer than a replay's lease lasts. That takes half a
 * minute, so it is not part of {@code mvn verify}.
 */
class FrozenBrokerInAReplay {

	private static final Duration FREEZE = Duration.ofSeconds(22);

	@Test
	void letterInFlightIsRecordedOnceTheBrokerIsBack() {
		CompletableFuture<Void> frozen = new CompletableFuture<>();
		try (TestBroker broker = TestBroker.builder().proxied().start(); Scenario scenario = new Scenario(broker)) {
			DeadLetters deadLetters = scenario.billing().start((record) -> frozen.join()).getBean(DeadLetters.class);
			bury(scenario, "a", "b", "c");
			DeadLetterAction replay = deadLetters.start("bill",
					ActionRequest.of(DeadLetterAction.Kind.REPLAY, Selection.ALL).rate(0.2));
			scenario.calls.await("billing", 1);

			broker.blackHole(true);
			frozen.complete(null);
			assertThat(replay.await(FREEZE).state()).isEqualTo(Progress.State.RUNNING);
			broker.blackHole(false);

			assertThat(finish(replay)).extracting("state", "records").containsExactly(Progress.State.FAILED, 1L);
			assertThat(pending(deadLetters, "bill")).containsExactly("b", "c");
			assertThat(replayAll(deadLetters, "bill")).isEqualTo(2);
			assertThat(scenario.calls.of("billing")).containsExactly("a", "b", "c");
		}
	}

}
