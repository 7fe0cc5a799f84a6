package io.github.asyncapikafka.topology;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

import io.github.asyncapikafka.document.Documents;
import io.github.asyncapikafka.document.InvalidDocumentException;
import io.github.asyncapikafka.plan.Plan;
import org.jspecify.annotations.Nullable;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

/**
 * Reads topologies from text, through files in a directory.
 */
public final class TestTopologies {

	public static final String TEMPLATE = "addressTemplate: '${groupId}.${channel.address}.${suffix}'";

	private final Path directory;

	final Map<String, String> parameters = new HashMap<>();

	final Map<String, Ownership> channels = new HashMap<>();

	final Map<String, Overrides.OperationOverrides> operations = new HashMap<>();

	final Map<String, String> properties = new HashMap<>();

	SubjectNaming naming = SubjectNaming.STRATEGY;

	List<String> profiles = List.of();

	@Nullable String server;

	@Nullable String defaultGroupId;

	@Nullable Integer replicas;

	@Nullable Ownership ownership;

	public TestTopologies(Path directory) {
		this.directory = directory;
	}

	/**
	 * A document in which 'bill' receives from 'shop.orders' with the given Kafka
	 * binding.
	 */
	public static String receiving(String binding) {
		return """
				asyncapi: 3.0.0
				channels:
				  orders: { address: shop.orders }
				operations:
				  bill:
				    action: receive
				    channel: { $ref: '#/channels/orders' }
				    bindings:
				      kafka: { %s }
				""".formatted(binding);
	}

	/** The same in the group 'billing', with error topics that have the given fields. */
	public static String failing(String fields) {
		return receiving("groupId: billing, x-error-topics: { " + TEMPLATE + ", " + fields + " }");
	}

	public String write(String name, String text) {
		return write(name, text.getBytes(StandardCharsets.UTF_8));
	}

	public String write(String name, byte[] content) {
		try {
			Path file = this.directory.resolve(name);
			Files.createDirectories(file.getParent());
			return Files.write(file, content).toString();
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

	public Topology read(String text) {
		return open(write("asyncapi.yml", text));
	}

	public Topology open(String... locations) {
		return TopologyReader.read(Documents.open(List.of(locations)), overrides());
	}

	/** A document whose owned channel 'shop.orders' has the given messages. */
	public static String owning(String messages) {
		return """
				asyncapi: 3.0.0
				channels:
				  orders:
				    address: shop.orders
				    bindings: { kafka: { partitions: 1, replicas: 1 } }
				    messages: { %s }
				""".formatted(messages);
	}

	public Plan plan(String text) {
		return planAt(write("asyncapi.yml", text));
	}

	public Plan planAt(String location) {
		Documents documents = Documents.open(List.of(location));
		Topology topology = TopologyReader.read(documents, overrides());
		return Plan.of(topology, SubjectReader.read(documents, overrides(), topology, this.naming));
	}

	private Overrides overrides() {
		return new Overrides(this.server, this.profiles, this.parameters, this.replicas, this.ownership, this.channels,
				this.operations, this.defaultGroupId, null, Ordering.NONE, this.properties::get);
	}

	/** The problems of a document that must have some, without the directory's name. */
	public List<String> problems(String text) {
		return problemsAt(write("asyncapi.yml", text));
	}

	public List<String> problemsAt(String... locations) {
		InvalidDocumentException failure = catchThrowableOfType(InvalidDocumentException.class, () -> open(locations));
		assertThat(failure).as("the refusal").isNotNull();
		return failure.getProblems()
			.stream()
			.map((problem) -> problem.replace(this.directory + File.separator, ""))
			.toList();
	}

	public String problem(String text) {
		List<String> problems = problems(text);
		assertThat(problems).hasSize(1);
		return problems.get(0);
	}

}
