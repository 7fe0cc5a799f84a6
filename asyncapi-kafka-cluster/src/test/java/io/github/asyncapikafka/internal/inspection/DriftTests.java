package io.github.asyncapikafka.internal.inspection;

import java.util.List;
import java.util.Map;
import java.util.Set;

import io.github.asyncapikafka.inspection.Drift;
import io.github.asyncapikafka.inspection.TopicState;
import io.github.asyncapikafka.topology.Ownership;
import io.github.asyncapikafka.topology.Topic;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static org.assertj.core.api.Assertions.assertThat;

class DriftTests {

	private final KafkaCommands commands = new KafkaCommands("a:9092,b:9092");

	@ParameterizedTest
	@CsvSource(delimiter = '|', value = { "compact,delete|delete, compact", "1|1.0", "True|true", "0.50|0.5" })
	void theBrokersSpellingIsNoDrift(String declared, String actual) {
		assertThat(drift(2, 1, declared, actual)).isEmpty();
	}

	@Test
	void partitionsCanOnlyBeAdded() {
		assertThat(drift(3, 1, "x", "x")).extracting(Drift::fix)
			.containsExactly("kafka-topics.sh --bootstrap-server a:9092,b:9092 --alter --topic orders --partitions 3");
		assertThat(drift(1, 1, "x", "x")).singleElement().satisfies((drift) -> {
			assertThat(drift.fix()).isNull();
			assertThat(drift.describe()).contains("has partitions=2, but should have 1", "correct the document");
		});
	}

	@Test
	void replicasAreMendedByAReassignment() {
		assertThat(drift(2, 3, "x", "x").get(0).describe()).contains("has replicas=1, but should have 3",
				"kafka-reassign-partitions.sh");
	}

	@Test
	void aValueStaysTextInItsCommand() {
		assertThat(drift(2, 1, "a,b", "x").get(0).fix()).endsWith("--add-config 'key=[a,b]'");
		assertThat(drift(2, 1, "it's $(date)", "x").get(0).fix()).endsWith("--add-config 'key=it'\\''s $(date)'");
		assertThat(drift(2, 1, "two\nlines", "x").get(0).describe()).hasLineCount(1);
	}

	private List<Drift> drift(int partitions, int replicas, String declared, String actual) {
		Topic topic = new Topic("orders", Topic.Role.MAIN, Ownership.OWNED, "sized", partitions, replicas,
				Map.of("key", declared));
		TopicState state = new TopicState(TopicState.Presence.PRESENT, null, 2, 1, List.of(), Set.of(),
				Map.of("key", actual));
		return this.commands.drift(topic, state);
	}

}
