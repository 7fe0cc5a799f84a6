package io.github.asyncapikafka.internal.endpoint;

import java.time.Duration;
import java.util.List;

import io.github.asyncapikafka.deadletter.DeadLetters;
import io.github.asyncapikafka.deadletter.Progress;
import io.github.asyncapikafka.deadletter.Selection;
import io.github.asyncapikafka.deadletter.Steering;
import io.github.asyncapikafka.deadletter.SteeringRequest;
import io.github.asyncapikafka.support.Calls;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.testing.NeedsBroker;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

import org.springframework.boot.actuate.endpoint.SecurityContext;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.kafka.annotation.KafkaListener;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.BDDMockito.given;
import static org.mockito.Mockito.mock;

/**
 * The answers for an action that outlasts its request, and for steering. The example has
 * the others, over HTTP.
 */
@NeedsBroker
class DeadLettersEndpointTests {

	private static final String[] BILL = { "bill" };

	@AutoClose
	private final Scenario scenario = new Scenario();

	@Test
	void longReplayIsAcceptedShowsItsProgressAndCanBeStopped() {
		DeadLetters deadLetters = this.scenario.billing().start(Stalling.class).getBean(DeadLetters.class);
		DeadLettersEndpoint endpoint = new DeadLettersEndpoint(deadLetters, Duration.ofMillis(50));
		this.scenario.send("bill.dlq", "a", "stall", "b");

		WebEndpointResponse<Object> accepted = act(endpoint, "replay");
		assertThat(accepted.getStatus()).isEqualTo(202);
		assertThat(accepted.getBody()).extracting("state").isEqualTo("running");
		this.scenario.calls.await("billing", 2);
		assertThat(endpoint.backlogs().getBody()).extracting("operations.bill.lastAction")
			.extracting("state", "records", "total")
			.containsExactly("running", 1L, 3L);
		assertThat(act(endpoint, "discard").getStatus()).isEqualTo(409);

		assertThat(endpoint.stop(BILL, () -> "ada", "an-earlier-action").getStatus()).isEqualTo(409);
		assertThat(endpoint.stop(BILL, () -> "ada", deadLetters.lastAction("bill").id()).getStatus()).isEqualTo(202);
		this.scenario.calls.note("go on", "");
		Progress stopped = deadLetters.lastAction("bill").await(Duration.ofSeconds(60));
		assertThat(stopped).extracting("state", "records").containsExactly(Progress.State.STOPPED, 2L);
		assertThat(this.scenario.calls.of("billing")).containsExactly("a", "stall");
		assertThat(stopped.problem()).contains("'ada'");
		assertThat(endpoint.backlogs().getBody()).extracting("operations.bill.pending").isEqualTo(1L);
	}

	@Test
	void steeringRefusesWhatMakesNoSenseAndNeedsNoJournalUntilItActs() {
		// One of the two members has no partition, and must confirm all the same
		this.scenario.groupProtocol("consumer").with("spring.kafka.listener.concurrency=2");
		this.scenario.receive("rolling", "orders", "audit", "x-error-topics: { addressTemplate: '"
				+ this.scenario.name("rolling.${suffix}") + "', retry: { partitions: 1 }, dlq: { partitions: 1 }, "
				+ "retryTopics: 1, x-retryDelays: [1s], x-retryGroups: [" + this.scenario.name("audit-retry") + "] }");
		DeadLettersEndpoint endpoint = new DeadLettersEndpoint(
				this.scenario.billing().start(Stalling.class).getBean(DeadLetters.class), Duration.ofMillis(50));
		this.scenario.send("orders", "a");
		this.scenario.awaitCommitted("billing", 1);
		assertThat(List.of(steer(endpoint, "pause", "true", null, null), steer(endpoint, "pause", null, null, "a"),
				steer(endpoint, "resume", null, "5/s", null), steer(endpoint, "throttle", null, "0/s", null),
				steer(endpoint, "throttle", null, "fast", null), steer(endpoint, "throttle", null, "", null),
				steer(endpoint, "give-up", "yes", null, null), steer(endpoint, "retry_now", null, null, null)))
			.extracting(WebEndpointResponse::getStatus)
			.containsOnly(400);
		assertThat(steer(endpoint, "give-up", "true", null, "a").getBody()).extracting("dryRun", "records")
			.containsExactly(true, 0L);
		assertThatThrownBy(
				() -> this.scenario.bean(Steering.class).perform("rolling", SteeringRequest.giveUp(Selection.ALL)))
			.hasMessageContaining("has x-retryGroups");
		assertThat(this.scenario.broker.topics()).doesNotContain(this.scenario.name("bill.journal"));

		assertThat(steer(endpoint, "throttle", null, "600/m", null).getBody())
			.extracting("action", "principal", "rate", "unconfirmed")
			.containsExactly("throttle", "ada", 10.0, List.of());
		assertThat(this.scenario.broker.topics()).contains(this.scenario.name("bill.journal"));
		assertThat(endpoint.backlogs().getBody()).extracting("operations.bill.steering.throttle.rate").isEqualTo(10.0);
		assertThat(steer(endpoint, "throttle", null, null, null).getStatus()).isEqualTo(200);
		assertThat(this.scenario.bean(Steering.class).states().get("bill").throttle()).isNull();
	}

	private static WebEndpointResponse<Object> steer(DeadLettersEndpoint endpoint, String action, String dryRun,
			String rate, String key) {
		SecurityContext caller = mock();
		given(caller.getPrincipal()).willReturn(() -> "ada");
		return endpoint.act(BILL, caller, action, null, dryRun, null, rate, null, null, null, key, null, null, null,
				null, null, null, null, null, null, null);
	}

	private static WebEndpointResponse<Object> act(DeadLettersEndpoint endpoint, String action) {
		return endpoint.act(BILL, SecurityContext.NONE, action, null, null, null, null, null, null, null, null, null,
				null, null, null, null, null, null, null, null, null);
	}

	record Stalling(Calls calls) {

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing")
		void bill(String order) {
			this.calls.note("billing", order);
			if (order.equals("stall")) {
				this.calls.await("go on", 1);
			}
		}

	}

}
