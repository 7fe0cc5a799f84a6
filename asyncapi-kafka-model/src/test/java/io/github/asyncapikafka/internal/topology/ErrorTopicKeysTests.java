package io.github.asyncapikafka.internal.topology;

import java.nio.file.Path;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import static io.github.asyncapikafka.internal.topology.TestTopologies.failing;
import static io.github.asyncapikafka.internal.topology.TestTopologies.receiving;
import static org.assertj.core.api.Assertions.assertThat;

class ErrorTopicKeysTests {

	private final TestTopologies documents;

	ErrorTopicKeysTests(@TempDir Path directory) {
		this.documents = new TestTopologies(directory);
	}

	@ParameterizedTest
	@ValueSource(strings = { "x-error-topic", "errorTopic", "x_error_topics", "X-Error-Topics", "xErrorTopics",
			"x-eror-topics", "x-error-topcis", "x-errors-topic", "x-kafka-error-topics", "x\u2011error\u2011topics",
			"error topics" })
	void aNearMissIsAnError(String key) {
		assertThat(this.documents.problem(receiving(key + ": { dlq: {} }"))).startsWith("asyncapi.yml:9:")
			.endsWith("Did you mean 'x-error-topics'?");
	}

	@Test
	void anyOtherNameIsKnownByItsTemplate() {
		assertThat(this.documents.problem(failing("dlq: {}").replace("x-error-topics", "x-dead-letters")))
			.contains("Did you mean 'x-error-topics'?");
	}

	@ParameterizedTest
	@CsvSource({ "kafka:,kafak:", "bindings:,binding:", "operations:,operation:" })
	void aTypoAboveThemIsAnError(String key, String typo) {
		assertThat(this.documents.problem(failing("dlq: {}").replace(key, typo)))
			.contains("with the error topics below it");
		assertThat(this.documents.read(receiving("groupId: g").replace(key, typo)).warnings())
			.anyMatch((warning) -> warning.contains("is ignored"));
	}

	@Test
	void aTypoAboveThemIsAnErrorInAsyncApi2() {
		assertThat(this.documents.problem("""
				asyncapi: 2.6.0
				channels:
				  orders:
				    pubilsh: { message: { $ref: gone.yml }, bindings: { kafka: { x-error-topics: {} } } }
				""")).contains("with the error topics below it. Did you mean 'publish'?");
	}

	@Test
	void aSlipOfIndentationIsAnError() {
		assertThat(this.documents.problem(receiving("x-error-topics: ~, addressTemplate: a"))).contains("Indent it");
		assertThat(this.documents.problem(receiving("groupId: { const: g, x-error-topics: {} }")))
			.contains("no effect here");
		assertThat(this.documents.problem(receiving("") + "    x-error-topic: {}")).contains("no effect here");
	}

	@Test
	void otherToolsExtensionsAreLeftAlone() {
		assertThat(
				this.documents.read(receiving("").replace("kafka:", "sns:") + "    x-error-topic: alerts").operations())
			.isEmpty();
		assertThat(this.documents.read(receiving("x-topics: a, x-error-handler: { $ref: gone.yml }, x-retry-topics: 2"))
			.warnings()).isEmpty();
	}

}
