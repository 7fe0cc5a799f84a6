package io.github.asyncapikafka.internal.document;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

import io.github.asyncapikafka.internal.topology.TestTopologies;
import io.github.asyncapikafka.topology.Topic;
import io.github.asyncapikafka.topology.Topology;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.tuple;

class ReadingTests {

	private static final String DOCUMENT = """
			asyncapi: 3.0.0
			channels:
			  orders:
			    address: shop.orders
			    bindings:
			      kafka:
			        partitions: 6
			        topicConfiguration:
			          retention.ms: 604800000
			""";

	private static final String JSON = """
			{
			\t"asyncapi": "3.0.0", "info": { "title": "\\ud83d\\ude00 a\\/b" },
			\t"channels": { "orders": { "address": "shop.orders",
			\t\t"bindings": { "kafka": { "partitions": 6.0, "topicConfiguration": { "retention.ms": 6.048E8 } } } } }
			}""";

	private final TestTopologies documents;

	ReadingTests(@TempDir Path directory) {
		this.documents = new TestTopologies(directory);
	}

	@Test
	void aDocumentAsEditorsSaveItGivesTheSameTopology() {
		Topology clean = this.documents.read(DOCUMENT);
		assertThat(clean.topics().get(0).config()).containsOnly(entry("retention.ms", "604800000"));
		assertThat(List.of("\uFEFF" + DOCUMENT, DOCUMENT.replace("\n", "\r\n"), DOCUMENT.strip(),
				"---\n" + DOCUMENT + "---\n", DOCUMENT.replaceAll(": (\\d+)\n", ": '$1'\n"), JSON, "\uFEFF" + JSON))
			.allSatisfy((text) -> assertThat(this.documents.read(text)).isEqualTo(clean));
		assertThat(this.documents.open(this.documents.write("utf16.yml", DOCUMENT.getBytes(StandardCharsets.UTF_16))))
			.isEqualTo(clean);
		String spaced = this.documents.write("my api/async api.json", JSON);
		assertThat(List.of(spaced, "file:" + spaced, Path.of(spaced).toUri().toString()))
			.allSatisfy((location) -> assertThat(this.documents.open(location)).isEqualTo(clean));
	}

	@ParameterizedTest
	@ValueSource(strings = { "#", "# " })
	void anEmojiMayStraddleTheEndOfTheBuffer(String start) {
		assertThat(this.documents.read(start + "\uD83D\uDE00".repeat(600_000) + "\n" + DOCUMENT).topics()).hasSize(1);
	}

	@Test
	void anchorsAndMergeKeysFollowYaml() {
		Topology topology = this.documents.read("""
				asyncapi: 3.0.0
				x-sizes: [&name first, &small { partitions: 1, replicas: 1 }, &safe { replicas: 3, topic: *name }]
				channels:
				  a: { bindings: { kafka: { partitions: 9, <<: [*safe, *small] } } }
				  b: { address: second, bindings: { kafka: *small } }
				  c: { address: ~ }
				  d: { address: 'null' }
				""");
		assertThat(topology.topics()).extracting(Topic::name, Topic::partitions, Topic::replicas)
			.containsExactly(tuple("first", 9, 3), tuple("null", null, null), tuple("second", 1, 1));
	}

	@Test
	void aDuplicateKeyNamesBothLines() {
		assertThat(this.documents.problem(DOCUMENT + "        partitions: 7\n"))
			.startsWith("asyncapi.yml:10: Duplicate key 'partitions', first given on line 7.");
		assertThat(this.documents.problem("{\"asyncapi\": \"3.0.0\",\n\"asyncapi\": \"2.6.0\"}"))
			.startsWith("asyncapi.yml:2: Duplicate key");
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
			x: [1,\\n  2                 | asyncapi.yml:3: Not valid YAML while parsing a flow sequence from line 2
			x:\\n\\ty: 1                  | asyncapi.yml:3: Not valid YAML
			x: *nowhere                  | asyncapi.yml:2: The alias '*nowhere' has no anchor
			x: &self [*self]             | asyncapi.yml:2: The alias '*self' has no anchor that ends before it
			x: { <<: text }              | asyncapi.yml:2: '<<' merges mappings
			x: !include other.yml        | asyncapi.yml:2: AsyncAPI does not allow the tag '!include'
			x: {{ helm }}                | asyncapi.yml:2: A key must be text
			x: 1\\ny: a\\1b                | asyncapi.yml:3: YAML does not allow the character U+0001
			---\\nasyncapi: 3.0.0         | asyncapi.yml:3: A second YAML document starts here
			channels: [orders]           | asyncapi.yml:2: channels: Must be a mapping, but is a list.
			""")
	void whatCannotBeReadIsReportedWithItsLine(String text, String message) {
		assertThat(this.documents.problem("asyncapi: 3.0.0\n" + text.translateEscapes())).startsWith(message);
	}

	@Test
	void brokenJsonIsReportedWithItsLine() {
		assertThat(this.documents.problem("{\"asyncapi\": \"3.0.0\",\n// note\n}"))
			.startsWith("asyncapi.yml:2: Not valid JSON")
			.doesNotContain("Feature");
		assertThat(this.documents.problem("{\"asyncapi\": [\n")).contains("Not valid JSON").doesNotContain("Source");
	}

	@ParameterizedTest
	@ValueSource(strings = { "", "just text", "openapi: 3.1.0", "asyncapi: 1.2.0", "asyncapi: 30" })
	void otherFilesAreNotTakenForAsyncApi(String text) {
		assertThat(this.documents.problem(text)).contains("needs a top-level 'asyncapi' with a version 2.x or 3.x");
	}

	@Test
	void anotherEncodingIsNotGuessed() {
		assertThat(this.documents.problemsAt(
				this.documents.write("old.yml", ("# caf\u00e9\n" + DOCUMENT).getBytes(StandardCharsets.ISO_8859_1))))
			.containsExactly("old.yml: The file is not valid UTF-8. Save it as UTF-8.");
	}

	@Test
	void everyLocationMustExistAndBeLocal() {
		assertThat(this.documents.problemsAt(this.documents.write("a.yml", DOCUMENT), "classpath:gone.yml",
				"https://contracts.invalid/a.yml"))
			.satisfiesExactly((problem) -> assertThat(problem).contains("nothing is fetched"),
					(problem) -> assertThat(problem)
						.startsWith("asyncapi.kafka.locations: There is no file 'classpath:gone.yml'"));
	}

	@Test
	void limitsAreNamedWhenPassed() {
		assertThat(this.documents.problem(DOCUMENT + " ".repeat(17_000_000))).contains("limit of 16 MB");
		assertThat(this.documents.problem(DOCUMENT + "x: " + "[".repeat(10_000))).contains(":10:",
				"limit of 200 levels");
		assertThat(this.documents.problem("{\"a\":".repeat(10_000))).contains("limit of 200 levels");
		assertThat(this.documents.problem("{\"a\": [" + "0,".repeat(1_200_000) + "0]}"))
			.contains("limit of 1200000 values");
		assertThat(this.documents
			.problem(DOCUMENT + "a0: &a0 x\n" + lines(30, (i) -> "a%d: &a%<d [*a%d, *a%<d]".formatted(i + 1, i))))
			.contains("Aliases expand to more than the limit");
		assertThat(this.documents.problem(DOCUMENT + lines(20_000, "  c%d: {}"::formatted)))
			.contains("limit of 20000 entries");
		assertThat(this.documents
			.problems(DOCUMENT + lines(5_000, (i) -> "  c%d: { $ref: '#/channels/c%d' }".formatted(i, i + 1))))
			.anyMatch((problem) -> problem.contains("limit of 200 references"));
	}

	private static String lines(int count, IntFunction<String> line) {
		return IntStream.range(0, count).mapToObj(line).collect(Collectors.joining("\n", "", "\n"));
	}

}
