package io.github.asyncapikafka.internal.plan;

import java.nio.file.Path;

import io.github.asyncapikafka.internal.document.InvalidDocumentException;
import io.github.asyncapikafka.internal.topology.Subject;
import io.github.asyncapikafka.internal.topology.TestTopologies;
import io.github.asyncapikafka.plan.PlanFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

import static io.github.asyncapikafka.internal.plan.PlanFormatTests.write;
import static io.github.asyncapikafka.internal.topology.TestTopologies.owning;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

class SubjectFormatTests {

	private static final String MESSAGE = "{ payload: { description: '${a} %{b} \"c\"' }, bindings: { kafka: { compatibility: FULL } } }";

	private static final String SCHEMA_IN_HCL = """
			"{\\"description\\":\\"$${a} %%{b} \\\\\\"c\\\\\\"\\"}"
			""";

	private final TestTopologies documents;

	SubjectFormatTests(@TempDir Path directory) {
		this.documents = new TestTopologies(directory);
	}

	@Test
	void textAndJsonListEachMessage() {
		Plan plan = this.documents.plan(owning("placed: " + MESSAGE));
		assertThat(write(PlanFormat.TEXT, plan))
			.containsPattern("shop.orders-value +JSON +FULL +placed +shop.orders\n");
		JsonNode subject = JsonMapper.shared().readTree(write(PlanFormat.JSON, plan)).at("/subjects/0");
		assertThat(subject.propertyNames()).containsExactly("name", "topic", "message", "schemaType", "compatibility",
				"schema");
		assertThat(subject.get("schema").stringValue()).isEqualTo("{\"description\":\"${a} %{b} \\\"c\\\"\"}");
	}

	@Test
	void terraformHasEachSubjectOnceWithItsSchemaAsText() {
		Plan plan = this.documents.plan(owning("a: " + MESSAGE + ", b: " + MESSAGE));
		assertThat(write(PlanFormat.TERRAFORM, plan)).containsOnlyOnce("resource \"schemaregistry_schema\"")
			.containsSubsequence("source = \"cultureamp/schemaregistry\"", "subject     = \"shop.orders-value\"",
					"schema_type = \"JSON\"", "schema      = " + SCHEMA_IN_HCL, "compatibility_level = \"FULL\"",
					"prevent_destroy = true");
		assertThat(write(PlanFormat.TERRAFORM_CONFLUENT, plan)).containsOnlyOnce("resource \"confluent_schema\"")
			.containsSubsequence("resource \"confluent_subject_config\"", "compatibility_level = \"FULL\"",
					"subject_name = \"shop.orders-value\"", "format       = \"JSON\"",
					"schema       = " + SCHEMA_IN_HCL,
					"depends_on = [confluent_subject_config.subject_shop_orders-value_", "prevent_destroy = true");
	}

	@ParameterizedTest
	@EnumSource(names = { "TERRAFORM", "TERRAFORM_CONFLUENT" })
	void aCompatibilityThatIsNotGivenIsLeftAlone(PlanFormat format) {
		assertThat(write(format,
				this.documents
					.plan(owning("m: " + MESSAGE.replace("compatibility: FULL", "schemaIdLocation: payload")))))
			.contains("shop.orders-value")
			.doesNotContain("compatibility", "depends_on");
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			schemaFormat: application/vnd.google.protobuf, schema: 'message A {}' | schemas that are written in JSON
			title: An order                                                       | names of up to 249 letters
			""")
	void whatTheRegistryProviderWouldRefuseIsLeftOut(String payload, String reason) {
		Plan plan = this.documents.plan(owning("m: { payload: { " + payload
				+ " }, bindings: { kafka: { schemaLookupStrategy: RecordNameStrategy } } }"));
		assertThat(write(PlanFormat.TERRAFORM, plan)).contains(reason)
			.doesNotContain("schemaregistry_schema", "source = \"cultureamp");
		assertThat(write(PlanFormat.TERRAFORM_CONFLUENT, plan)).contains("confluent_schema").doesNotContain("Warning");
	}

	@ParameterizedTest
	@EnumSource(names = "ASYNCAPI", mode = EnumSource.Mode.EXCLUDE)
	void aDanglingPayloadStopsOnlyAFormatThatProvisionsSubjects(PlanFormat format) {
		String document = owning("a: " + MESSAGE + ", b: { payload: { $ref: gone.avsc } }");
		assertThat(this.documents.read(document).warnings()).isEmpty();
		Plan plan = this.documents.plan(document);
		assertThat(plan.subjects()).extracting(Subject::message).containsExactly("a");
		if (format.name().startsWith("TERRAFORM")) {
			assertThatExceptionOfType(InvalidDocumentException.class).isThrownBy(() -> write(format, plan))
				.withMessageContaining("gone.avsc");
		}
		else {
			assertThat(WrittenPlan.of(format, plan, new StrimziOptions("kafka", null)).notes()).startsWith("Warning: ")
				.contains("gone.avsc");
		}
	}

}
