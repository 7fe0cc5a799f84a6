package io.github.asyncapikafka.autoconfigure;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.OptionalInt;

import io.github.asyncapikafka.testing.TestDocuments;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.mock.env.MockEnvironment;

import static org.assertj.core.api.Assertions.assertThat;

class PlanApplicationListenerTests {

	private final MockEnvironment environment = new MockEnvironment()
		.withProperty("asyncapi.kafka.locations", "classpath:documents/billing.yml")
		.withProperty("asyncapi.kafka.plan.format", "json");

	private final ByteArrayOutputStream out = new ByteArrayOutputStream();

	private final ByteArrayOutputStream err = new ByteArrayOutputStream();

	@Test
	void anApplicationPrintsThePlanOfItsProfileAloneAndCreatesNoBean(@TempDir Path directory) throws Exception {
		Files.writeString(directory.resolve("application-eu.properties"),
				"asyncapi.kafka.parameters.region=eu\nlogging.level.root=debug");
		Process process = new ProcessBuilder(Path.of(System.getProperty("java.home"), "bin", "java").toString(),
				"-XX:TieredStopAtLevel=1", "-cp", System.getProperty("java.class.path"), Application.class.getName(),
				"--spring.profiles.active=eu", "--asyncapi.kafka.locations=classpath:documents/billing.yml",
				"--asyncapi.kafka.plan.format=json")
			.directory(directory.toFile())
			.redirectError(ProcessBuilder.Redirect.DISCARD)
			.start();
		JsonNode plan = JsonMapper.shared().readTree(process.getInputStream().readAllBytes());
		assertThat(process.waitFor()).isZero();
		assertThat(plan.at("/topics/0/name").asString()).isEqualTo("audit.eu");
	}

	@Test
	void theOutputFileGetsThePlan(@TempDir Path directory) {
		Path file = directory.resolve("new/plan.json");
		assertThat(run("asyncapi.kafka.plan.output", file.toString())).hasValue(0);
		assertThat(file).content().contains("\"billOrder\"");
		assertThat(this.out.size()).isZero();
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|',
			textBlock = """
					asyncapi.kafka.server      | prod  | is not among the documents' servers
					asyncapi.kafka.plan.format | yaml  | Use one of [text, json, mermaid, terraform, terraform-confluent, strimzi, asyncapi]
					asyncapi.kafka.plan.format | asyncapi | Run the application itself
					asyncapi.kafka.plan.strimzi-authentication | scram | Use one of [scram-sha-512, tls, tls-external, none]
					asyncapi.kafka.replicas    | many  | asyncapi.kafka.replicas has an invalid value
					asyncapi.kafka.plan.output | .     | The plan cannot be written
					asyncapi.kafka.enabled     | false | There is no plan
					""")
	void aProblemGoesToStandardErrorAndFails(String property, String value, String message) {
		assertThat(run(property, value)).hasValue(1);
		assertThat(this.err.toString()).contains(message).doesNotContain("\tat ");
		assertThat(this.out.size()).isZero();
	}

	@Test
	void warningsAlsoGoToStandardError() {
		assertThat(run("asyncapi.kafka.plan.format", "strimzi")).hasValue(0);
		assertThat(this.err.toString()).startsWith("Skipped 'audit'").contains("\nWarning: No KafkaUser is written");
	}

	@Test
	void aPlanWithoutWarningsLeavesStandardErrorEmpty() {
		this.environment.withProperty("asyncapi.kafka.parameters.region", "eu")
			.withProperty("asyncapi.kafka.plan.strimzi-authentication", "scram-sha-512");
		assertThat(run("asyncapi.kafka.plan.format", "strimzi")).hasValue(0);
		assertThat(this.out.toString()).contains("type: \"scram-sha-512\"");
		assertThat(this.err.toString()).isEmpty();
	}

	@Test
	void placeholdersComeFromTheEnvironment(@TempDir Path directory) {
		String document = new TestDocuments(directory).write("asyncapi.yml",
				TestDocuments.receiving("groupId: '${app.group}'"));
		this.environment.withProperty("app.group", "${app.name}-eu").withProperty("app.name", "billing");
		assertThat(run("asyncapi.kafka.locations", document)).hasValue(0);
		assertThat(this.out.toString()).contains("\"groupId\": \"billing-eu\"");
	}

	@Test
	void subjectsAreNamedAsAskedFor(@TempDir Path directory) {
		String document = new TestDocuments(directory).write("asyncapi.yml", TestDocuments
			.owning("Placed: { payload: { schemaFormat: application/vnd.apache.avro, schema: long } }"));
		this.environment.withProperty("asyncapi.kafka.plan.format", "terraform-confluent")
			.withProperty("asyncapi.kafka.plan.subject-naming", "zenwave");
		assertThat(run("asyncapi.kafka.locations", document)).hasValue(0);
		assertThat(this.out.toString()).contains("subject_name = \"shop.orders-Placed-value\"");
	}

	@Test
	void anEmptyFormatLetsTheApplicationStart() {
		assertThat(run("asyncapi.kafka.plan.format", "")).isEmpty();
	}

	private OptionalInt run(String property, String value) {
		this.environment.setProperty(property, value);

		return new PlanApplicationListener().run(this.environment, BindHandler.DEFAULT, new PrintStream(this.out),
				new PrintStream(this.err));
	}

	static final class Application {

		Application() {
			throw new IllegalStateException("No bean may be created");
		}

		public static void main(String[] args) {
			SpringApplication.run(Application.class, args);
		}

	}

}
