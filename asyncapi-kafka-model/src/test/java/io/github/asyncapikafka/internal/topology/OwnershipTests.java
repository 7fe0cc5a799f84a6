package io.github.asyncapikafka.internal.topology;

import java.nio.file.Path;
import java.util.List;

import io.github.asyncapikafka.topology.Ownership;
import io.github.asyncapikafka.topology.Topic;
import io.github.asyncapikafka.topology.Topology;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static org.assertj.core.api.Assertions.assertThat;

class OwnershipTests {

	private static final String PROVIDER = """
			asyncapi: 3.0.0
			channels: { orders: { address: shop.orders, bindings: { kafka: { partitions: 3, x-ownership: owned } } } }
			""";

	private static final String CLIENT = "asyncapi: 3.0.0\nchannels: { theirs: { $ref: 'shop.yml#/channels/orders' } }";

	private final TestTopologies documents;

	OwnershipTests(@TempDir Path directory) {
		this.documents = new TestTopologies(directory);
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			bindingVersion: 0.5.0                  | EXTERNAL
			partitions: 1                          | OWNED
			replicas: 1                            | OWNED
			topicConfiguration: {}                 | OWNED
			x-ownership: owned                     | OWNED
			x-ownership: external, partitions: 1   | EXTERNAL
			$ref: sizes.yml                        | OWNED
			""")
	void aChannelIsOwnedWhenSized(String binding, Ownership expected) {
		this.documents.write("sizes.yml", "partitions: 3");
		this.documents.replicas = 1;
		assertThat(owners(
				this.documents.read("asyncapi: 2.6.0\nchannels: { c: { bindings: { kafka: { " + binding + " } } } }")))
			.containsExactly(expected);
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			retry: ~                                          | EXTERNAL | EXTERNAL
			retry: {}                                         | OWNED    | EXTERNAL
			retry: { x-ownership: external }, dlq: {}         | EXTERNAL | OWNED
			dlq: { x-address: a, partitions: 1 }              | EXTERNAL | EXTERNAL
			dlq: { x-address: a, x-ownership: owned }         | EXTERNAL | OWNED
			""")
	void anErrorTopicIsOwnedWhenItHasABlock(String fields, Ownership retry, Ownership dlq) {
		assertThat(owners(this.documents.read(TestTopologies.failing("retryTopics: 1, " + fields))))
			.containsExactly(dlq, Ownership.OWNED, retry, Ownership.EXTERNAL);
	}

	@Test
	void aChannelOfAnotherApplicationIsExternalWhateverItsFileSays() {
		String provider = this.documents.write("shop.yml", PROVIDER);
		String client = this.documents.write("client.yml", CLIENT);
		assertThat(owners(this.documents.open(client))).containsExactly(Ownership.EXTERNAL);
		assertThat(owners(this.documents.open(client, provider))).containsExactly(Ownership.OWNED);
		assertThat(owners(this.documents.read(
				"asyncapi: 3.0.0\noperations: { o: { action: send, channel: { $ref: 'shop.yml#/channels/orders' } } }")))
			.containsExactly(Ownership.EXTERNAL);
		assertThat(owners(this.documents.open(client, this.documents.write("copy.yml", PROVIDER))))
			.containsExactly(Ownership.EXTERNAL);
		this.documents.channels.put("theirs", Ownership.OWNED);
		assertThat(owners(this.documents.open(client))).containsExactly(Ownership.OWNED);
	}

	@Test
	void propertiesWinAndTheGlobalOneWinsOverAll() {
		String document = TestTopologies.failing("retryTopics: 1, retry: { x-ownership: owned }");
		this.documents.operations.put("bill", new Overrides.OperationOverrides(null, null, Ownership.EXTERNAL,
				Ownership.OWNED, null, RetryLimits.NONE));
		assertThat(owners(this.documents.read(document))).containsExactly(Ownership.OWNED, Ownership.OWNED,
				Ownership.EXTERNAL, Ownership.EXTERNAL);
		this.documents.ownership = Ownership.EXTERNAL;
		assertThat(owners(this.documents.read(document))).containsOnly(Ownership.EXTERNAL);
		this.documents.ownership = Ownership.OWNED;
		assertThat(this.documents.problem(document)).contains("Can only be 'external'");
	}

	@Test
	void doubtAboutOwnershipIsRefused() {
		assertThat(this.documents.problem("""
				asyncapi: 3.0.0
				channels:
				  a: { address: t, bindings: { kafka: { x-ownership: owned } } }
				  b: { address: t, bindings: { kafka: { x-ownership: external } } }
				""")).contains("only one of them is owned");
		assertThat(this.documents.problem("asyncapi: 2.6.0\nchannels: { a: { x-ownership: external } }"))
			.contains("Has no effect here");
	}

	private static List<Ownership> owners(Topology topology) {
		return topology.topics().stream().map(Topic::ownership).toList();
	}

}
