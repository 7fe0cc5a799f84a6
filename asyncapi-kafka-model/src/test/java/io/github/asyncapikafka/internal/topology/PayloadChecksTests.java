package io.github.asyncapikafka.internal.topology;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import io.github.asyncapikafka.internal.document.Documents;
import io.github.asyncapikafka.internal.document.InvalidDocumentException;
import io.github.asyncapikafka.internal.validation.PayloadCheck;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.LoggerFactory;

import static io.github.asyncapikafka.internal.topology.TestTopologies.failing;
import static io.github.asyncapikafka.internal.topology.TestTopologies.receiving;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

class PayloadChecksTests {

	private final TestTopologies files;

	private Documents documents;

	PayloadChecksTests(@TempDir Path directory) {
		this.files = new TestTopologies(directory);
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', quoteCharacter = '`',
			textBlock = """
					properties: { amount: { minimum: 0 } }         | {"amount":0}         | {"amount":-500}      | /amount breaks minimum: 0
					required: [id]                                 | {"id":null}          | {}                   | /id breaks required
					items: { properties: { n: { type: integer } } } | [{"n":1.0}]         | [{},{"n":1.5}]       | /1/n breaks type: integer
					enum: [EUR, 1, null]                           | 1.00                 | "secret"             | the root breaks enum: ["EUR",1,null]
					const: { a: [10] }                             | {"a":[1e1]}          | {"a":[1]}            | the root breaks const
					const: null                                    | null                 | 0                    | the root breaks const: null
					multipleOf: 0.01                               | 19.99                | 19.990000000000000001 | the root breaks multipleOf: 0.01
					multipleOf: 2                                  | 9007199254740994     | 9007199254740993     | the root breaks multipleOf: 2
					type: integer, maximum: 100                    | -1e30                | 18446744073709551617 | the root breaks maximum: 100
					maxLength: 10                                  | "0123456789"         | "secret secret"      | the root breaks maxLength: 10
					format: date-time                              | "2027-01-02T03:04:05Z" | "secret"           | the root breaks format: date-time
					format: int64, x-a: { $ref: none.yml }, type: number | 1              | "1"                  | the root breaks type: number
					additionalProperties: false                    | {}                   | {"secret":1}         | /* breaks additionalProperties: false
					additionalProperties: { type: string }         | {"a":"b"}            | {"secret":1}         | /* breaks type: string
					propertyNames: { maxLength: 1 }                | {"a":1}              | {"secret":1}         | /* breaks propertyNames
					properties: { a: false }                       | {}                   | {"a":1}              | /a breaks false
					minimum: 0, exclusiveMinimum: true             | 0.1                  | 0                    | the root breaks exclusiveMinimum: 0
					prefixItems: [{ const: 1 }], items: { const: 2 } | [1,2,2]            | [1,2,1]              | /2 breaks const: 2
					dependencies: { a: [b] }                       | {"a":1,"b":1}        | {"a":1}              | the root breaks dependencies
					type: string, enum: [a], nullable: true        | null                 | "b"                  | the root breaks enum: ["a",null]
					allOf: [{ type: object }], nullable: true      | null                 | 1                    | the root breaks type: object; the root breaks type: null
					nullable: true, properties: { a: { type: string } } | null            | {"a":null}           | /a breaks type: string
					if: { const: 1 }, else: { not: { type: number } } | 1                 | 2                    | the root breaks not
					""")
	void aViolationHasThePathAndTheRule(String schema, String valid, String invalid, String violation) {
		PayloadCheck check = check(payload("{ " + schema + " }"));
		assertThat(violation(check, valid)).isNull();
		assertThat(violation(check, invalid))
			.isEqualTo("The value does not match the message 'order' (" + violation + ")");
	}

	@Test
	void whatIsNotOneJsonTextWithinTheLimitsIsInvalid() {
		PayloadCheck check = check(payload("{ multipleOf: 3 }"));
		for (String value : List.of("secret", "{\"a\":secret}", "{\"a\":", "NaN", "{} secret", "{}{}", "", " ", "\0")) {
			assertThat(violation(check, value)).contains("not JSON").doesNotContain("secret");
		}
		assertThat(violation(check, "[{\"secret\":1,\"secret\":1}]"))
			.isEqualTo("The value has an object with a duplicate key");
		for (String value : List.of("[".repeat(100_000), "3e999999999", "3e99999999999", "3".repeat(1001))) {
			assertThat(violation(check, value)).contains("passes the limit");
		}
		for (String value : List.of("[".repeat(200) + "]".repeat(200), "3".repeat(1000), "\uFEFF{}\r\n")) {
			assertThat(violation(check, value)).isNull();
		}
	}

	@Test
	void aRegistrysIdIsSkippedAndTheBufferIsLeftAsItWas() {
		PayloadCheck check = check(payload("{ minimum: 0 }"));
		ByteBuffer value = StandardCharsets.UTF_8.encode("xx\0\0\0\1{-1").position(2).asReadOnlyBuffer();
		assertThat(check.violation(value)).contains("minimum");
		assertThat(value.position()).isEqualTo(2);
		assertThat(violation(check, "\0\0\0\1{1")).isNull();
		assertThat(violation(check(payload("{}, bindings: { kafka: { schemaIdPayloadEncoding: apicurio-legacy } }")),
				"\0\0\0\0\0\0\0\0{1"))
			.isNull();
	}

	@Test
	void theValidatorLogsNothingOfAValueAtAnyLevel() {
		PayloadCheck check = check(payload("{ format: date-time, pattern: '^(a|b)*$' }"));
		Logger logger = (Logger) LoggerFactory.getLogger("com.networknt");
		ListAppender<ILoggingEvent> lines = new ListAppender<>();
		lines.start();
		logger.addAppender(lines);
		logger.setLevel(Level.TRACE);
		try {
			assertThat(violation(check, "\"2027-secret\"")).contains("format").doesNotContain("secret");
			assertThat(violation(check, "\"" + "ab".repeat(500_000) + "\"")).contains("cannot be checked",
					"the pattern ^(a|b)*$ repeats a group too often");
			assertThat(lines.list).isEmpty();
		}
		finally {
			logger.setLevel(null);
			logger.detachAppender(lines);
		}
	}

	@ParameterizedTest
	@ValueSource(strings = { "items: { pattern: '%s' }", "items: { not: { pattern: '%s' } }" })
	void patternsShareALimitOfStepsForEachValue(String schema) {
		PayloadCheck check = check(payload("{ " + schema.formatted("^(.*a){12}$") + " }"));
		String slow = "\"" + "a".repeat(16) + "!\"";
		assertThat(String.valueOf(violation(check, "[" + slow + "]"))).doesNotContain("cannot be checked");
		for (String value : List.of("[\"" + "a".repeat(100) + "!\"]", "[" + (slow + ",").repeat(1000) + "1]")) {
			assertThat(violation(check, value)).startsWith("The value cannot be checked against the message 'order', "
					+ "since the pattern ^(.*a){12}$ takes too many steps");
		}
	}

	@Test
	void aMessageWhosePatternGivesUpLeavesTheOthersToMatch() {
		PayloadCheck check = check(messages("a: { payload: { patternProperties: { '^(.*a){12}$': true } } }, "
				+ "b: { payload: { additionalProperties: { const: 1 } } }"));
		String value = "{\"" + "a".repeat(100) + "!\":%d}";
		assertThat(violation(check, value.formatted(1))).isNull();
		assertThat(violation(check, value.formatted(2))).contains("too many steps").doesNotContain("aaa");
	}

	@ParameterizedTest
	@CsvSource(delimiter = ';', textBlock = """
			^[a-z]+$;                                           1000000
			^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==)?$;     1000000
			^(\\w|-)+$;                                          199999
			""")
	void aLongTextMatchesAnOrdinaryPattern(String pattern, int length) {
		PayloadCheck check = check(payload("{ pattern: '" + pattern + "' }"));
		assertThat(violation(check, "\"" + "a".repeat(length) + "\"")).isNull();
		assertThat(violation(check, "\"" + "a".repeat(length) + "\\n\"")).contains("breaks pattern");
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|',
			textBlock = """
					shop.Payment | {"kind":"Card","number":"1234"}            |
					shop.Payment | {"kind":"Card","number":"12345"}           | /number breaks maxLength: 4
					shop.Payment | {"kind":"shop.Card"}                       | /number breaks required
					shop.Payment | {"kind":"Transfer","number":5}             |
					shop.Payment | {"kind":"Transfer","amount":-1}            | /amount breaks minimum: 0
					shop.Payment | {"kind":"Instant","seconds":11}            | /seconds breaks maximum: 10
					shop.Payment | {"kind":"Instant","iban":1}                | /iban breaks type: string
					shop.Payment | {"kind":"Transfer","fee":{"kind":"Card"}}  | /fee/number breaks required
					shop.Payment | {"kind":"by-card","number":"1234"}         |
					shop.Payment | {"kind":"by-card","number":"12345"}        | /number breaks maxLength: 4
					shop.Payment | {"number":"1234"}                          | /kind breaks required
					shop.Card    | {"kind":"Card","number":"1234"}            |
					shop.Card    | {"kind":"Card","number":"1","amount":-1}   | /amount breaks minimum: 0
					shop.Instant | {"kind":"Instant","amount":-1}             | /amount breaks minimum: 0
					Optional     | null                                       |
					Optional     | {"kind":"Card"}                            | /number breaks required; the root breaks type: null
					Mapped       | {"kind":"by-card"}                         | /number breaks required
					Mapped       | {"kind":"by-wire","number":5}              |
					Constant     | {"kind":"a","n":"not its own"}             |
					Constant     | {"kind":"b","n":"1"}                       | /kind breaks const: a; /n breaks type: number
					Versioned    | {"kind":"Order","version":2}               |
					""")
	void aValueMustMatchTheSubtypeThatItNames(String schema, String value, String violation) {
		this.files.write("types.yml",
				"""
						shop.Payment:
						  discriminator: kind
						  type: object
						  required: [kind]
						  properties: { kind: { type: string }, amount: { minimum: 0 } }
						  oneOf: [{ $ref: '#/shop.Card' }, { $ref: '#/shop.Transfer' }]
						shop.Card:
						  allOf: [{ $ref: '#/shop.Payment' }, { required: [number], properties: { number: { maxLength: 4 } } }]
						shop.Transfer:
						  allOf:
						    - $ref: '#/shop.Payment'
						    - properties: { iban: { type: string }, fee: { $ref: '#/shop.Payment', description: Paid too } }
						  oneOf: [{ $ref: '#/shop.Transfer' }, { $ref: '#/shop.Instant' }]
						shop.Instant:
						  allOf: [{ $ref: '#/shop.Transfer' }, { properties: { seconds: { maximum: 10 } } }]
						Optional: { nullable: true, allOf: [{ $ref: '#/shop.Payment' }] }
						Mapped:
						  discriminator: { propertyName: kind, mapping: { by-card: '#/shop.Card', by-wire: shop.Transfer } }
						  oneOf: [{ $ref: '#/shop.Card' }, { $ref: '#/shop.Transfer' }]
						Versioned: { discriminator: kind, oneOf: [{ $ref: '#/Order' }, { $ref: '#/OrderV2' }] }
						Order: { properties: { kind: { const: Order }, version: { const: 1 } } }
						OrderV2: { properties: { kind: { const: Order }, version: { const: 2 } } }
						Constant:
						  discriminator: kind
						  oneOf: [{ properties: { kind: { const: a } } }, { properties: { kind: { const: b }, n: { type: number } } }]
						""");
		assertThat(violation(check(payload("{ $ref: 'types.yml#/" + schema + "' }")), value))
			.isEqualTo((violation != null) ? "The value does not match the message 'order' (" + violation + ")" : null);
	}

	@Test
	void referencesCrossFilesRecurAndTakeTheKeysBesideThem() {
		this.files.write("schemas/order.json", """
				{ "$schema": "https://json-schema.org/draft/2020-12/schema", "$id": "urn:shop:order",
				  "$ref": "#/$defs/base", "required": ["total"], "unevaluatedProperties": false,
				  "properties": { "total": { "$ref": "money.yml#/Money", "maximum": 10 },
				                  "parts": { "$id": "urn:shop:parts", "items": { "$ref": "#" } } },
				  "$defs": { "base": { "required": ["id"], "properties": { "id": true } } } }""");
		this.files.write("schemas/money.yml",
				"Money: { minimum: 0 }\nOrder: { schemaFormat: application/schema+json, schema: { $ref: order.json } }");
		PayloadCheck check = check(payload("{ allOf: [{ $ref: 'schemas/money.yml#/Order' }] }"));
		assertThat(violation(check, "{\"id\":1,\"total\":10,\"parts\":[{\"id\":2,\"total\":0}]}")).isNull();
		assertThat(violation(check, "{\"id\":1,\"total\":11,\"parts\":[{\"total\":-1,\"secret\":1}]}"))
			.contains("/total breaks maximum: 10", "/parts/0/total breaks minimum: 0", "/parts/0/id breaks required",
					"/parts/0/* breaks unevaluatedProperties")
			.doesNotContain("secret");
	}

	@Test
	void aRecursiveChoiceEndsOnADeepValue() {
		this.files.write("term.yml", """
				oneOf:
				  - properties: { of: { $ref: '#' }, op: { const: plus } }
				  - properties: { of: { $ref: '#' }, op: { const: minus } }
				""");
		PayloadCheck check = check(payload("{ $ref: term.yml }"));
		String deep = "{\"op\":\"plus\",\"of\":".repeat(150) + "{\"op\":\"%s\"}" + "}".repeat(150);
		assertThat(violation(check, deep.formatted("minus"))).isNull();
		assertThat(violation(check, deep.formatted("times"))).contains("breaks oneOf");
	}

	@Test
	void aValueNeedsOneOfTheMessagesOfItsListenersOperations() {
		String document = messages("""
				placed: { payload: { properties: { type: { const: placed }, amount: { minimum: 0 } } } },
				paid: { payload: { properties: { type: { const: paid }, amount: { minimum: 0 } } } }""".replace('\n',
				' '));
		String paid = "{\"type\":\"paid\",\"amount\":1}";
		assertThat(violation(check(document), paid)).isNull();
		assertThat(violation(check(document), paid.replace("1", "-1")))
			.startsWith("The value does not match the message 'paid' (/amount breaks minimum: 0) or 'placed' (");
		String placedOnly = document + "    messages: [{ $ref: '#/channels/orders/messages/placed' }]\n";
		assertThat(violation(check(placedOnly), paid)).endsWith("'placed' (/type breaks const: placed)");
		String other = "  settle: { action: receive, channel: { $ref: '#/channels/orders' }, bindings: { kafka: { groupId: %s } } }";
		assertThat(violation(check(placedOnly + other.formatted("billing")), paid)).isNull();
		assertThat(violation(check(placedOnly + other.formatted("audit")), paid)).isNotNull();
	}

	@Test
	void version2HasItsMessagesAndFormatsInOtherPlaces() {
		PayloadCheck check = check(
				"""
						asyncapi: 2.6.0
						channels:
						  orders:
						    subscribe: { message: { payload: { type: string } } }
						    publish:
						      operationId: bill
						      bindings: { kafka: { groupId: billing, x-error-topics: { %s } } }
						      message:
						        oneOf:
						          - { name: count, schemaFormat: 'application/vnd.oai.openapi;version=3.0.0', payload: { type: integer } }
						          - { name: flag, contentType: application/cloudevents+json, payload: { type: boolean } }
						"""
					.formatted(TestTopologies.TEMPLATE));
		assertThat(violation(check, "1")).isNull();
		assertThat(violation(check, "true")).isNull();
		assertThat(violation(check, "\"a\"")).contains("'count' (", "'flag' (");
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
			{ properties: { a: { type: strng } } }        | payload.properties.a.type: Not valid in a schema
			{ properties: { a: { required: true } } }     | a.required: Must be a list of names
			{ properties: { a: string } }                 | properties.a: Must be a schema
			{ minimum: low }                              | minimum: Not valid in a schema
			{ multipleOf: 0 }                             | multipleOf: Not valid in a schema
			{ discriminator: a, oneOf: [{ properties: { b: { type: strng } } }] } | b.type: Not valid in a schema
			{ discriminator: a, oneOf: [{}, { $ref: none.yml }] } | Cannot follow
			{ pattern: '(' }                              | is not a regular expression
			{ items: { $ref: 'http://127.0.0.1:1/a' } }   | Cannot follow
			{ items: { $ref: '#/components/none' } }      | Cannot follow
			{ $dynamicRef: '#a' }                         | Use $ref
			{ anyOf: [{ $ref: '#/channels/orders/messages/order/payload' }] } | a check would never end
			{ schemaFormat: application/vnd.apache.avro, schema: { type: string } } | needs a JSON Schema
			{ items: { schemaFormat: application/raml+yaml, schema: {} } } | needs a JSON Schema
			{}, contentType: application/xml              | checks JSON, but the message 'order' is 'application/xml'
			null                                          | Give it a payload
			""")
	void aSchemaThatCannotBeUsedIsAProblemAtItsLine(String schema, String problem) {
		assertThatExceptionOfType(InvalidDocumentException.class).isThrownBy(() -> check(payload(schema)))
			.satisfies((ex) -> assertThat(ex.getProblems()).singleElement()
				.asString()
				.contains("asyncapi.yml:3: channels.orders.messages.order", problem));
		assertThat(checks(payload(schema), (id) -> false, (id) -> false).of("bill")).isNull();
	}

	@Test
	void aMisspeltKeywordIsAWarning() {
		check(payload("{ minimun: 0, description: a, example: 1, discriminator: type, x-pattern: a }"));
		assertThat(this.documents.problems().warnings()).singleElement().asString().contains("Did you mean 'minimum'?");
	}

	@Test
	void anOperationNeedsMessagesAndADlq() {
		assertThatExceptionOfType(InvalidDocumentException.class).isThrownBy(() -> check(failing("dlq: {}")))
			.withMessageContaining("needs the messages of 'bill'");
		assertThatExceptionOfType(InvalidDocumentException.class).isThrownBy(() -> check(receiving("")))
			.withMessageContaining("operations.bill.validate-payload: The operation has no DLQ");
		assertThat(checks(receiving(""), (id) -> true, (id) -> false).of("bill")).isNull();
		assertThat(this.documents.problems().warnings()).singleElement().asString().contains("does not apply");
	}

	private static String payload(String schema) {
		return messages("order: { payload: " + schema + " }");
	}

	private static String messages(String messages) {
		return failing("dlq: {}").replace("address: shop.orders",
				"address: shop.orders, messages: { " + messages + " }");
	}

	private PayloadCheck check(String document) {
		return checks(document, "bill"::equals, "bill"::equals).of("bill");
	}

	private PayloadChecks checks(String document, Predicate<String> validates, Predicate<String> itself) {
		String location = this.files.write("asyncapi.yml", document);
		this.documents = Documents.open(List.of(location));
		return new PayloadChecks(this.documents, this.files.open(location), validates, itself);
	}

	private static String violation(PayloadCheck check, String value) {
		return check.violation(StandardCharsets.UTF_8.encode(value));
	}

}
