package io.github.asyncapikafka.internal.topology;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

import io.github.asyncapikafka.topology.Topology;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import static io.github.asyncapikafka.internal.topology.TestTopologies.failing;
import static io.github.asyncapikafka.internal.topology.TestTopologies.receiving;
import static org.assertj.core.api.Assertions.assertThat;

class PlaceholdersTests {

	private final TestTopologies documents;

	PlaceholdersTests(@TempDir Path directory) {
		this.documents = new TestTopologies(directory);
	}

	@Test
	void namesTakeTheApplicationsProperties() {
		this.documents.properties.putAll(Map.of("app.topic", "pay", "app.group", "${env}-billing", "env", "eu"));
		Topology topology = this.documents.read(receiving(
				"""
						groupId: { const: '${app.group}' }, principal: '${app.user:sa-1}',
						        x-error-topics: { addressTemplate: '${env}.${groupId}.${channel.address}.${suffix}', retryTopics: 1,
						        dlq: { x-address: '${env}.dlq' } }""")
			.replace("shop.orders", "'${app.topic}.{v}', parameters: { v: { default: '${app.v:v1}' } }"));
		assertThat(topology.operations()).singleElement().satisfies((operation) -> {
			assertThat(List.of(operation.topic(), operation.groupId(), operation.principal())).containsExactly("pay.v1",
					"eu-billing", "sa-1");
			assertThat(operation.chain().topics()).containsExactly("eu.eu-billing.pay.v1.retry-0", "eu.dlq");
		});
	}

	@Test
	void noPropertyReplacesTheTemplatesOwnVariables() {
		this.documents.properties.putAll(Map.of("groupId", "x", "suffix", "x", "channel.address", "x"));
		assertThat(this.documents.read(failing("dlq: {}")).operations().get(0).chain().dlq())
			.isEqualTo("billing.shop.orders.dlq");
	}

	@Test
	void aPlaceholderWithoutAValueIsNamed() {
		String advice = "The placeholder '${app.name}' has no value";
		assertThat(this.documents.read(receiving("groupId: g, principal: '${app.name}'")).warnings()).singleElement()
			.asString()
			.contains(advice);
		assertThat(this.documents.problem(receiving("groupId: '${app.name}'"))).contains(advice);
		assertThat(this.documents.problem(failing("dlq: {}").replace("shop.orders", "'${app.name}'"))).contains(advice)
			.doesNotContain("parameters");
		assertThat(this.documents.read(receiving("").replace("shop.orders", "'${app.name}'")).skipped()).singleElement()
			.asString()
			.contains(advice);
	}

	@Test
	void aCircleOfPropertiesIsAProblem() {
		this.documents.properties.put("a", "${a}");
		assertThat(this.documents.problems(receiving("groupId: '${a}'")))
			.anyMatch((problem) -> problem.contains("Circular"));
	}

}
