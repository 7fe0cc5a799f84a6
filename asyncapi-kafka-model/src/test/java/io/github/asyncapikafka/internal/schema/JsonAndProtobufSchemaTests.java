package io.github.asyncapikafka.internal.schema;

import java.nio.file.Path;
import java.util.List;

import io.github.asyncapikafka.internal.plan.Plan;
import io.github.asyncapikafka.internal.topology.Subject;
import io.github.asyncapikafka.internal.topology.TestTopologies;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static io.github.asyncapikafka.internal.topology.TestTopologies.owning;
import static org.assertj.core.api.Assertions.assertThat;

class JsonAndProtobufSchemaTests {

	private static final String BY_RECORD = "bindings: { kafka: { schemaLookupStrategy: RecordNameStrategy } }";

	private final TestTopologies documents;

	JsonAndProtobufSchemaTests(@TempDir Path directory) {
		this.documents = new TestTopologies(directory);
	}

	@Test
	void aJsonSchemaTakesWhatItRefersToWithIt() {
		this.documents.write("money.json",
				"""
						{"$id": "urn:money", "properties": {"cents": {"$ref": "#/$defs/a%20b"}}, "$defs": {"a b": {"minimum": 0.5}}}""");
		Subject subject = subject("m: { payload: { $ref: '#/x-schemas/Order' }, " + BY_RECORD + " }", """
				x-schemas:
				  Order:
				    title: shop.Order
				    properties:
				      parent: { $ref: '#/x-schemas/Order' }
				      price: { $ref: money.json }
				      cost: { $ref: '#/x-schemas/money' }
				      $ref: { enum: ['1', 1, false] }
				  money: { schemaFormat: application/schema+yaml, schema: { type: string } }
				""");
		assertThat(subject.name()).isEqualTo("shop.Order");
		assertThat(subject.schema()).isEqualTo(
				"""
						{"title":"shop.Order","properties":{"parent":{"$ref":"#"},"price":{"$ref":"#/definitions/money"},\
						"cost":{"$ref":"#/definitions/schema"},"$ref":{"enum":["1",1,false]}},"definitions":{\
						"money":{"$defs":{"a b":{"minimum":0.5}},"properties":{"cents":{"$ref":"#/definitions/money/$defs/a%20b"}}},\
						"schema":{"type":"string"}}}""");
	}

	@ParameterizedTest
	@CsvSource({ "Paid,shop.v1.Paid", "Inner,shop.v1.Placed" })
	void aProtobufSchemaIsNamedByItsMessageOrItsFirst(String id, String name) {
		String proto = """
				syntax = "proto3";
				/* message Old {} */ // import "old.proto";
				package shop.v1;
				import "google/protobuf/timestamp.proto";
				option go_package = "a//b;{";
				message Placed { message Inner {} }
				message Paid {}
				""";
		this.documents.write("order.proto", proto);
		Subject subject = subject(id
				+ ": { payload: { schemaFormat: 'application/vnd.google.protobuf;version=3', schema: { $ref: order.proto } }, "
				+ BY_RECORD + " }", "");
		assertThat(List.of(subject.name(), subject.schemaType(), subject.schema())).containsExactly(name,
				SchemaType.PROTOBUF, proto);
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			import "money.proto"; message A {} | imports "money.proto"
			order.proto                        | defines no Protobuf message
			""")
	void aProtobufSchemaThatCannotStandAloneIsAProblem(String proto, String advice) {
		assertThat(this.documents
			.plan(owning("m: { payload: { schemaFormat: application/vnd.google.protobuf, schema: '" + proto + "' }, "
					+ BY_RECORD + " }"))
			.subjectProblems()).singleElement().asString().contains(advice);
	}

	private Subject subject(String message, String rest) {
		Plan plan = this.documents.plan(owning(message) + rest);
		assertThat(plan.warnings()).isEmpty();
		return plan.subjects().get(0);
	}

}
