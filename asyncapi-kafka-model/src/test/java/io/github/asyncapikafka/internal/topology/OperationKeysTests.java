package io.github.asyncapikafka.internal.topology;

import java.nio.file.Path;
import java.util.List;

import io.github.asyncapikafka.topology.Operation;
import io.github.asyncapikafka.topology.Topology;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import static io.github.asyncapikafka.internal.topology.TestTopologies.receiving;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

class OperationKeysTests {

	private final TestTopologies documents;

	OperationKeysTests(@TempDir Path directory) {
		this.documents = new TestTopologies(directory);
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			isolationLevel: read_committed, transactional: true               | read_committed   | true
			x-isolationLevel: READ_UNCOMMITTED, x-transactional: False        | read_uncommitted | false
			isolationLevel: { const: read_committed }                         | read_committed   |
			isolationLevel: read_committed, x-isolationLevel: read_committed  | read_committed   |
			groupId: billing                                                  |                  |
			""")
	void transactionKeysAreReadInBothSpellings(String binding, String level, Boolean transactional) {
		Topology topology = this.documents.read(receiving(binding));
		assertThat(topology.operations()).extracting(Operation::isolationLevel, Operation::transactional)
			.containsExactly(tuple(level, transactional));
		assertThat(topology.warnings()).isEmpty();
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			isolationLevel: committed                    | Must be 'read_committed' or 'read_uncommitted', but is
			isolationLevel: { type: string }             | Must be 'read_committed' or 'read_uncommitted'.
			x-transactional: yes                         | Must be 'true' or 'false', but is 'yes'
			transactional: true, x-transactional: false  | Contradicts transactional
			""")
	void aValueThatIsNotUnderstoodIsAnError(String binding, String problem) {
		assertThat(this.documents.problem(receiving(binding))).startsWith("asyncapi.yml:9:").contains(problem);
	}

	@Test
	void aMisspeltOrMisplacedKeyIsAWarning() {
		assertThat(warning(receiving("isolation-level: read_committed"))).contains("Did you mean 'isolationLevel'?");
		assertThat(warning(receiving("") + "    x-transactional: true\n")).contains("Move it under bindings.kafka");
		assertThat(warning(receiving("").replace("shop.orders", "a, bindings: { kafka: { isolationLevel: x } }")))
			.startsWith("channels.orders.bindings.kafka: 'isolationLevel' is ignored here");
	}

	@ParameterizedTest
	@ValueSource(strings = { "retry", "deadLetter", "x-retry", "x-dead-letter", "retryTopic", "dlq" })
	void errorHandlingInAnotherNotationIsAWarning(String key) {
		String setting = key + ": { channel: { $ref: '#/channels/orders' } }";
		for (String document : List.of(receiving("") + "    " + setting + "\n", receiving(setting))) {
			assertThat(warning(document)).contains("'" + key + "' is ignored", "x-error-topics");
		}
	}

	@ParameterizedTest
	@ValueSource(strings = { "groupId: billing", "x-groupId: billing", "isolationLevel: read_committed" })
	void aConsumersKeyOnAnOperationThatSendsIsAWarningUnlessItGetsReplies(String key) {
		String sending = receiving(key).replace("action: receive", "action: send");
		assertThat(warning(sending)).contains("is ignored, since 'bill' sends", "action: receive");
		assertThat(warning("asyncapi: 2.6.0\nchannels: { a: { subscribe: { bindings: { kafka: { " + key + " } } } } }"))
			.contains("receives under 'publish'");
		Topology asking = this.documents.read(sending + "    reply: { channel: { $ref: '#/channels/orders' } }\n");
		assertThat(asking.warnings()).isEmpty();
		Operation reply = asking.operations().get(1);
		assertThat(key).endsWith((reply.groupId() != null) ? reply.groupId() : reply.isolationLevel());
	}

	private String warning(String document) {
		List<String> warnings = this.documents.read(document).warnings();
		assertThat(warnings).hasSize(1);
		return warnings.get(0);
	}

}
