package io.github.asyncapikafka.internal.document;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

import io.github.asyncapikafka.internal.topology.TestTopologies;
import io.github.asyncapikafka.topology.Ownership;
import io.github.asyncapikafka.topology.Topic;
import io.github.asyncapikafka.topology.Topology;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

class ReferencesTests {

	private final TestTopologies documents;

	ReferencesTests(@TempDir Path directory) {
		this.documents = new TestTopologies(directory);
	}

	@ParameterizedTest
	@ValueSource(strings = { "#/x-all/a~1{b} ~0c", "#/x-all/a~1%7Bb%7D%20~0c", "#/x-all/100%", "#/x-list/1",
			"#/x-link/100%", "my files/one.yml", "./my%20files/../my files/one.yml#", "my files/two.json#/next" })
	void pointersAndPathsAreFollowed(String reference) {
		this.documents.write("my files/one.yml", "address: found");
		this.documents.write("my files/two.json", "{\"next\": {\"$ref\": \"one.yml\"}}");
		assertThat(this.documents.read("""
				asyncapi: 3.0.0
				x-all: { 'a/{b} ~c': { address: found }, 100%%: { address: found } }
				x-list: [other, { address: found }]
				x-link: { $ref: '#/x-all' }
				channels: { c: { $ref: '%s' } }
				""".formatted(reference)).topics()).extracting(Topic::name).containsExactly("found");
	}

	@Test
	void whatTheTopologyDoesNotNeedIsNeverOpened() {
		assertThat(this.documents
			.read("""
					asyncapi: 2.6.0
					channels:
					  orders:
					    publish:
					      message: { $ref: 'https://contracts.invalid/order.avsc' }
					      traits: [{ message: { $ref: gone.yml }, tags: { $ref: '#/channels/orders/publish/traits/0/tags' } }]
					""")
			.operations()).hasSize(1);
	}

	@Test
	void aScalarMayBeAReference() {
		assertThat(
				this.documents.read(TestTopologies.receiving("x-groupId: { $ref: '#/x-group' }") + "x-group: billing")
					.operations()
					.get(0)
					.groupId())
			.isEqualTo("billing");
	}

	@Test
	void keysBesideAReferenceWin() {
		Topology topology = this.documents
			.read(TestTopologies.failing("dlq: { $ref: '#/x-plan', x-ownership: external, partitions: 2 }")
					+ "x-plan: { partitions: 1, replicas: 3 }");
		assertThat(topology.topics()).extracting(Topic::ownership, Topic::partitions, Topic::replicas)
			.contains(tuple(Ownership.EXTERNAL, 2, 3));
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
			'#/x-all/order'                   | There is no 'order' in x-all (asyncapi.yml:2). Did you mean 'orders'?
			'#/channels/c'                    | '#/channels/c' leads back to itself
			'#/channels/c/below'              | leads back to itself
			'gone.yml#/a'                     | There is no file 'gone.yml'
			'https://contracts.invalid/a.yml' | nothing is fetched. Copy the file
			'//contracts.invalid/a.yml'       | nothing is fetched. Copy the file
			`#/x-all/orders`                  | Put it in quotes
			""")
	void aReferenceThatCannotBeFollowedIsOneProblem(String reference, String message) {
		assertThat(this.documents.problem("""
				asyncapi: 3.0.0
				x-all: { orders: {} }
				channels:
				  c:
				    $ref: %s
				operations: { o: { action: send, channel: { $ref: '#/channels/c' } } }
				""".formatted(reference))).startsWith("asyncapi.yml:5: channels.c.$ref: ").contains(message);
	}

	@Test
	void aProblemInAnotherFileIsReportedThere() {
		this.documents.write("plans.yml", "gold:\n  partitions: many");
		assertThat(this.documents.problem(TestTopologies.failing("dlq: { $ref: 'plans.yml#/gold' }")))
			.startsWith("plans.yml:2: gold.partitions: Must be a whole number");
	}

	@Test
	void referencesCrossJars(@TempDir Path directory) throws IOException {
		URL[] jars = {
				jar(directory.resolve("app.jar"), "api/app.yml",
						"asyncapi: 3.0.0\nchannels: { c: { $ref: '../shop/api.yml#/orders' } }"),
				jar(directory.resolve("shop contracts.jar"), "shop/api.yml", "orders: { address: shop.orders }") };
		ClassLoader previous = Thread.currentThread().getContextClassLoader();
		try (URLClassLoader loader = new URLClassLoader(jars, previous)) {
			Thread.currentThread().setContextClassLoader(loader);
			assertThat(this.documents.open("classpath:/api/app.yml").topics()).extracting(Topic::name)
				.containsExactly("shop.orders");
		}
		finally {
			Thread.currentThread().setContextClassLoader(previous);
		}
	}

	private static URL jar(Path file, String name, String text) throws IOException {
		try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(file))) {
			zip.putNextEntry(new ZipEntry(name));
			zip.write(text.getBytes(StandardCharsets.UTF_8));
		}
		return file.toUri().toURL();
	}

}
