package io.github.asyncapikafka.internal.endpoint;

import java.time.Duration;

import io.github.asyncapikafka.deadletter.DeadLetters;
import io.github.asyncapikafka.deadletter.Progress;
import io.github.asyncapikafka.support.Calls;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.testing.NeedsBroker;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

import org.springframework.boot.actuate.endpoint.SecurityContext;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.kafka.annotation.KafkaListener;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * The answers for an action that outlasts its request. The example has the others, over
 * HTTP.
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
