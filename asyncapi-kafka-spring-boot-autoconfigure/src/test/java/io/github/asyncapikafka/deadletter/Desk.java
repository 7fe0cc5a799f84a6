package io.github.asyncapikafka.deadletter;

import java.time.Duration;
import java.util.List;

import io.github.asyncapikafka.support.Scenario;
import org.apache.kafka.common.header.internals.RecordHeader;

import org.springframework.kafka.support.KafkaHeaders;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * A scenario seen from the desk of whoever is on call.
 */
final class Desk {

	private Desk() {
	}

	static Progress finish(DeadLetterAction action) {
		return action.await(Duration.ofSeconds(60));
	}

	/** Runs an action of the operation "bill" to its end. */
	static Progress act(DeadLetters deadLetters, ActionRequest request) {
		Progress progress = finish(deadLetters.start("bill", request));
		assertThat(progress.state()).as(progress.problem()).isEqualTo(Progress.State.DONE);
		return progress;
	}

	static Progress act(DeadLetters deadLetters, DeadLetterAction.Kind kind, Selection selection) {
		return act(deadLetters, ActionRequest.of(kind, selection));
	}

	static long replayAll(DeadLetters deadLetters, String operation) {
		Progress progress = finish(deadLetters.replay(operation, DeadLetters.ALL));
		assertThat(progress.state()).as(progress.problem()).isEqualTo(Progress.State.DONE);
		return progress.records();
	}

	static List<String> pending(DeadLetters deadLetters, String operation) {
		DeadLetterPage page = deadLetters.list(operation, 1000, null);
		assertThat(page.backlog().pending()).isEqualTo(page.records().size());
		return values(page);
	}

	static List<String> values(DeadLetterPage page) {
		return page.records().stream().map((letter) -> Scenario.text(letter.value())).toList();
	}

	/** Writes dead letters without headers to the DLQ of the operation "bill". */
	static void bury(Scenario scenario, String... values) {
		scenario.send("bill.dlq", values);
	}

	static void buryFrom(Scenario scenario, String dlq, String topic, String group, String value) {
		scenario.broker.send(scenario.name(dlq), null, Scenario.bytes(value),
				new RecordHeader(KafkaHeaders.ORIGINAL_TOPIC, Scenario.bytes(scenario.name(topic))),
				new RecordHeader(KafkaHeaders.ORIGINAL_CONSUMER_GROUP, Scenario.bytes(scenario.name(group))));
	}

}
