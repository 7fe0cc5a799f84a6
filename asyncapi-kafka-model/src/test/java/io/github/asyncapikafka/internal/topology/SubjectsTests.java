package io.github.asyncapikafka.internal.topology;

import java.nio.file.Path;
import java.util.List;

import io.github.asyncapikafka.internal.plan.Plan;
import io.github.asyncapikafka.internal.schema.SchemaType;
import io.github.asyncapikafka.topology.Ownership;
import io.github.asyncapikafka.topology.SubjectNaming;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static io.github.asyncapikafka.internal.topology.TestTopologies.owning;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

class SubjectsTests {

	private static final String AVRO = "payload: { schemaFormat: application/vnd.apache.avro, schema: { type: record, name: Placed, namespace: shop, fields: [] } }";

	private static final String JSON = "payload: { type: object }";

	private final TestTopologies documents;

	SubjectsTests(@TempDir Path directory) {
		this.documents = new TestTopologies(directory);
	}

	@ParameterizedTest
	@CsvSource(textBlock = """
			STRATEGY, ~, shop.orders-value
			STRATEGY, TopicNameStrategy, shop.orders-value
			STRATEGY, TopicIdStrategy, shop.orders-value
			STRATEGY, RecordNameStrategy, shop.Placed
			STRATEGY, io.confluent.kafka.serializers.subject.TopicRecordNameStrategy, shop.orders-shop.Placed
			ZENWAVE, RecordNameStrategy, shop.orders-PlacedEvent-value
			""")
	void aSubjectIsNamedAsItsReaderLooksItUp(SubjectNaming naming, String strategy, String name) {
		this.documents.naming = naming;
		Plan plan = this.documents.plan(owning(
				"PlacedEvent: { " + AVRO + ", traits: [{ " + binding("schemaLookupStrategy: " + strategy) + " }] }"));
		assertThat(plan.subjects()).extracting(Subject::name, Subject::topic, Subject::message, Subject::schemaType)
			.containsExactly(tuple(name, "shop.orders", "PlacedEvent", SchemaType.AVRO));
		assertThat(plan.warnings()).isEmpty();
	}

	@ParameterizedTest
	@CsvSource({ "compatibility: FULL,FULL", "x-schemaCompatibility: forward_transitive,FORWARD_TRANSITIVE",
			"key: {}," })
	void compatibilityComesFromTheBinding(String setting, String level) {
		assertThat(subjects(owning("m: { " + AVRO + ", " + binding(setting) + " }"))).extracting(Subject::compatibility)
			.containsExactly(level);
	}

	@Test
	void jsonSchemaHasASubjectOnlyWhereARegistryIsNamed() {
		String document = owning("m: { " + JSON + " }");
		String servers = "servers: { dev: { protocol: kafka }, prod: { protocol: kafka, "
				+ binding("schemaRegistryUrl: r") + " } }";
		assertThat(subjects(document)).isEmpty();
		assertThat(subjects(owning("m: { " + JSON + ", " + binding("schemaIdLocation: payload") + " }"))).hasSize(1);
		assertThat(subjects(document + servers)).extracting(Subject::schemaType).containsExactly(SchemaType.JSON);
		assertThat(subjects(document + "    servers: [{ $ref: '#/servers/dev' }]\n" + servers)).isEmpty();
		this.documents.server = "dev";
		assertThat(subjects(document + servers)).isEmpty();
	}

	@Test
	void theMessagesOfAnExternalTopicAreNotOpened() {
		this.documents.channels.put("orders", Ownership.EXTERNAL);
		Plan plan = this.documents.plan(owning("a: { " + AVRO + " }, b: { $ref: gone.yml }"));
		assertThat(plan.subjects()).isEmpty();
		assertThat(plan.warnings()).isEmpty();
	}

	@Test
	void asyncApi2HasTheFormatOnTheMessageAndMayNameItTwice() {
		this.documents.naming = SubjectNaming.ZENWAVE;
		assertThat(subjects("""
				asyncapi: 2.6.0
				channels:
				  orders:
				    bindings: { kafka: { partitions: 1 } }
				    publish: { message: { $ref: '#/components/messages/Placed' } }
				    subscribe:
				      message:
				        oneOf:
				          - $ref: '#/components/messages/Placed'
				          - { messageId: Paid, schemaFormat: application/vnd.apache.avro, payload: long }
				components:
				  messages:
				    Placed: { traits: [{ schemaFormat: application/vnd.apache.avro }], payload: { type: string } }
				""")).extracting(Subject::name, Subject::schema)
			.containsExactly(tuple("orders-Paid-value", "\"long\""), tuple("orders-Placed-value", "\"string\""));
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			schemaLookupStrategy: TopicRecordStrategy | Did you mean 'TopicRecordNameStrategy'?
			schemaLookupStrategy: RecordNameStrategy  | give a JSON Schema a title
			compatibility: BACKWARDS                  | Did you mean 'BACKWARD'?
			""")
	void aBindingThatGivesNoSubjectIsAProblem(String setting, String advice) {
		assertThat(this.documents.plan(owning("m: { " + JSON + ", " + binding(setting) + " }")).subjectProblems())
			.singleElement()
			.asString()
			.contains(advice);
	}

	@Test
	void aMisspeltBindingIsAWarning() {
		assertThat(
				this.documents.plan(owning("m: { " + AVRO + ", " + binding("compatability: FULL") + " }")).warnings())
			.singleElement()
			.asString()
			.contains("Did you mean 'compatibility'?");
	}

	@Test
	void messagesThatShareASubjectMustAgree() {
		String first = "a: { " + AVRO + " }, ";
		assertThat(
				this.documents.plan(owning(first + "b: { " + AVRO.replace("Placed", "Paid") + " }")).subjectProblems())
			.singleElement()
			.asString()
			.contains("has another schema");
		assertThat(this.documents.plan(owning(first + "b: { " + AVRO + ", " + binding("compatibility: NONE") + " }"))
			.subjectProblems()).singleElement().asString().contains("has another compatibility");
	}

	private List<Subject> subjects(String document) {
		Plan plan = this.documents.plan(document);
		assertThat(plan.warnings()).isEmpty();
		return plan.subjects();
	}

	private static String binding(String settings) {
		return "bindings: { kafka: { " + settings + " } }";
	}

}
