package io.github.asyncapikafka.actuate;

import java.time.Duration;
import java.util.Map;

import io.github.asyncapikafka.deadletter.DeadLetters;
import io.github.asyncapikafka.deadletter.Progress;
import io.github.asyncapikafka.retry.Calls;
import io.github.asyncapikafka.retry.Scenario;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.kafka.annotation.KafkaListener;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * The answers for an action that outlasts its request. The example has the others, over
 * HTTP.
 */
class DeadLettersEndpointTests {

	private static final String[] BILL = { "bill" };

	@AutoClose
	private final Scenario scenario = new Scenario();

	@Test
	void longReplayIsAcceptedShowsItsProgressAndCanBeStopped() {
		DeadLetters deadLetters = this.scenario.billing().start(Stalling.class).getBean(DeadLetters.class);
		DeadLettersEndpoint endpoint = new DeadLettersEndpoint(deadLetters, Duration.ofMillis(50));
		this.scenario.send("bill.dlq", "a", "stall", "b");

		WebEndpointResponse<Map<String, Object>> accepted = endpoint.act(BILL, "replay", null, null);
		assertThat(accepted.getStatus()).isEqualTo(202);
		assertThat(accepted.getBody()).containsEntry("state", "running");
		this.scenario.calls.await("billing", 2);
		assertThat(endpoint.list(BILL, null, null).getBody()).extractingByKey("lastAction")
			.extracting("state", "records", "total")
			.containsExactly("running", 1L, 3L);
		assertThat(endpoint.act(BILL, "discard", null, null).getStatus()).isEqualTo(409);

		assertThat(endpoint.stop(BILL).getStatus()).isEqualTo(202);
		this.scenario.calls.note("go on", "");
		Progress stopped = deadLetters.lastAction("bill").await(Duration.ofSeconds(60));
		assertThat(stopped).extracting("state", "records").containsExactly(Progress.State.STOPPED, 2L);
		assertThat(this.scenario.calls.of("billing")).containsExactly("a", "stall");
		assertThat(endpoint.list(BILL, null, null).getBody()).containsEntry("pending", 1L);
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
