package io.github.asyncapikafka.internal.schema;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Supplier;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

import io.github.asyncapikafka.internal.plan.Plan;
import io.github.asyncapikafka.internal.topology.TestTopologies;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.json.JsonMapper;

import org.springframework.boot.test.context.FilteredClassLoader;

import static io.github.asyncapikafka.internal.topology.TestTopologies.owning;
import static org.assertj.core.api.Assertions.assertThat;

class AvroSchemaTests {

	private static final String DOCUMENT = owning("m: { payload: { $ref: avro/Order.avsc } }");

	private final TestTopologies documents;

	AvroSchemaTests(@TempDir Path directory) {
		this.documents = new TestTopologies(directory);
	}

	@Test
	void aSchemaInYamlKeepsItsTypesAndOrder() {
		assertThat(schema(owning("m: { payload: { $ref: '#/x-schema' } }") + """
				x-schema:
				  schemaFormat: application/vnd.apache.avro+yaml
				  schema:
				    type: record
				    name: Order
				    fields:
				      - { name: a, type: [null, string], default: null }
				      - { name: b, type: string, default: '1' }
				      - { name: c, type: long, default: 9007199254740993 }
				      - { name: d, type: boolean, default: true }
				""")).isEqualTo("""
				{"type":"record","name":"Order","fields":[{"name":"a","type":["null","string"],"default":null},\
				{"name":"b","type":"string","default":"1"},{"name":"c","type":"long","default":9007199254740993},\
				{"name":"d","type":"boolean","default":true}]}""");
	}

	@ParameterizedTest
	@ValueSource(strings = { "{'type':'string'}", "{'type':'string','doc':'dropped','name':'too'}",
			"['null',{'type':'long','logicalType':'timestamp-millis'},{'type':'array','items':{'type':'int'}}]",
			"{'values':{'type':'Order'},'type':'map','avro.java.string':'String'}", "['null','shop.Order']",
			"{'type':'enum','namespace':'shop','name':'State','symbols':['A'],'default':'A','doc':'','aliases':['shop.S','old.S']}",
			"{'type':'fixed','name':'other.Hash','namespace':'ignored','size':4,'aliases':[],'x':{'a':[1.5]}}",
			"{'type':'error','name':'Bare','namespace':'','fields':[{'name':'in','type':{'type':'fixed','name':'F','size':1}},{'name':'again','type':'F'}]}",
			"{'type':'record','name':'shop.Early','fields':[{'name':'use','type':'Late'},{'name':'definition','type':{'type':'enum','name':'Late','symbols':['A']}}]}",
			"'int','order':'ascending','aliases':[],'doc':null",
			"'double','x':1,'default':'1.5','order':'IGNORE','aliases':['a','a'],'doc':'d'" })
	void aSchemaIsInAvrosOwnFormWithOrWithoutThatLibrary(String type) throws Exception {
		record("avro/Order.avsc", "Order", type);
		String own = parse(json("Order", type)).toString();
		assertThat(JsonMapper.shared().readTree(schema(DOCUMENT))).isEqualTo(JsonMapper.shared().readTree(own));
		assertThat(
				JsonMapper.shared().readTree(with(new FilteredClassLoader("org.apache.avro"), () -> schema(DOCUMENT))))
			.isEqualTo(JsonMapper.shared().readTree(own));
	}

	@Test
	void typesFromOtherFilesAreWrittenIntoTheSchema() {
		record("avro/Order.avsc", "Order", "{'type':'array','items':'Line'}", "'common.Money'",
				"'State','default':'NEW'");
		record("avro/Line.avsc", "Line", "'common.Money'", "['null','Order']");
		this.documents.write("avro/State.avsc",
				"// A comment\n{\"type\":\"enum\",\"name\":\"shop.State\",\"symbols\":[\"NEW\"]}");
		record("common/Money.avsc", "common.Money", "'long'");
		record("old/Line.avsc", "Line", "'int'");
		this.documents.write("avro/Unrelated.avsc", "{ not JSON");
		org.apache.avro.Schema order = parse(schema(DOCUMENT));
		org.apache.avro.Schema line = order.getField("f0").schema().getElementType();
		assertThat(line.getField("f1").schema().getTypes().get(1)).isSameAs(order);
		assertThat(order.getField("f1").schema().getFullName()).isEqualTo("common.Money");
		assertThat(order.getField("f2").defaultVal()).isEqualTo("NEW");
	}

	@Test
	void aTypeThatArrivesTwiceIsDefinedOnce() {
		record("avro/Order.avsc", "Order", "{'$ref':'Money.avsc'}", "{'$ref':'Money.avsc'}", "'Line'");
		record("avro/Money.avsc", "Money", "'long'");
		record("avro/Line.avsc", "Line", "{'type':'record','name':'Money','fields':[{'name':'f0','type':'long'}]}");
		org.apache.avro.Schema order = parse(schema(DOCUMENT));
		assertThat(order.getField("f2").schema().getField("f0").schema()).isSameAs(order.getField("f1").schema());
	}

	@Test
	void typesAreFoundInAJar(@TempDir Path directory) throws Exception {
		Path jar = directory.resolve("contracts.jar");
		try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar))) {
			for (Map.Entry<String, String> file : Map
				.of("api/", "", "api/avro/", "", "api/asyncapi.yml", DOCUMENT, "api/avro/Order.avsc",
						json("Order", "'Line'"), "api/Line.avsc", json("Line", "'int'"))
				.entrySet()) {
				out.putNextEntry(new JarEntry(file.getKey()));
				out.write(file.getValue().getBytes(StandardCharsets.UTF_8));
			}
		}
		Plan plan = with(new URLClassLoader(new URL[] { jar.toUri().toURL() }),
				() -> this.documents.planAt("classpath:api/asyncapi.yml"));
		assertThat(parse(plan.subjects().get(0).schema()).getField("f0").schema().getFullName()).isEqualTo("shop.Line");
	}

	@Test
	void onlyTypesFromOtherFilesNeedApacheAvro() throws Exception {
		record("avro/Order.avsc", "Order", "'int'");
		assertThat(with(new FilteredClassLoader("org.apache.avro"), () -> schema(DOCUMENT)))
			.isEqualTo(schema(DOCUMENT));
		record("avro/Order.avsc", "Order", "'Line'");
		record("avro/Line.avsc", "Line", "'int'");
		assertThat(with(new FilteredClassLoader("org.apache.avro"), this::problem))
			.contains("Add org.apache.avro:avro");
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
			'Gone'                          | No readable .avsc file defines the Avro type 'shop.Gone'
			'Twin'                          | Several .avsc files define the Avro type 'shop.Twin' differently
			{'type':'enum','name':'Bare'}   | Not a valid Avro schema
			{'$ref':'Order.avsc'}           | Refer to a recursive Avro type by its name
			{'$ref':'Gone.avsc'}            | There is no file
			""")
	void aSchemaThatCannotStandAloneIsAProblem(String type, String advice) {
		record("avro/Order.avsc", "Order", type);
		record("a/Twin.avsc", "Twin", "'int'");
		record("b/Twin.avsc", "Twin", "'long'");
		assertThat(problem()).contains(advice);
	}

	private String problem() {
		Plan plan = this.documents.plan(DOCUMENT);
		assertThat(plan.subjects()).isEmpty();
		assertThat(plan.subjectProblems()).hasSize(1);
		return plan.subjectProblems().get(0);
	}

	private String schema(String document) {
		Plan plan = this.documents.plan(document);
		assertThat(plan.warnings()).isEmpty();
		return plan.subjects().get(0).schema();
	}

	private void record(String file, String name, String... types) {
		this.documents.write(file, json(name, types));
	}

	private static String json(String name, String... types) {
		return IntStream.range(0, types.length)
			.mapToObj((i) -> "{'name':'f" + i + "','type':" + types[i] + "}")
			.collect(Collectors.joining(",", "{'type':'record','namespace':'shop','name':'" + name + "','fields':[",
					"]}"))
			.replace('\'', '"');
	}

	private static org.apache.avro.Schema parse(String schema) {
		return new org.apache.avro.Schema.Parser().parse(schema);
	}

	private static <T> T with(URLClassLoader loader, Supplier<T> action) throws IOException {
		ClassLoader before = Thread.currentThread().getContextClassLoader();
		try (loader) {
			Thread.currentThread().setContextClassLoader(loader);
			return action.get();
		}
		finally {
			Thread.currentThread().setContextClassLoader(before);
		}
	}

}
