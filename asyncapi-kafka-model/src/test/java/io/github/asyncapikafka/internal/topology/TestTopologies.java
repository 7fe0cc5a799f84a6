package io.github.asyncapikafka.internal.topology;

import java.io.File;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

import io.github.asyncapikafka.internal.document.Documents;
import io.github.asyncapikafka.internal.document.InvalidDocumentException;
import io.github.asyncapikafka.internal.plan.Plan;
import io.github.asyncapikafka.testing.TestDocuments;
import io.github.asyncapikafka.topology.Ordering;
import io.github.asyncapikafka.topology.Ownership;
import io.github.asyncapikafka.topology.SubjectNaming;
import io.github.asyncapikafka.topology.Topology;
import org.jspecify.annotations.Nullable;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

/**
 * Reads topologies from text, through files in a directory.
 */
public final class TestTopologies extends TestDocuments {

	final Map<String, String> parameters = new HashMap<>();

	final Map<String, Ownership> channels = new HashMap<>();

	final Map<String, Overrides.OperationOverrides> operations = new HashMap<>();

	final Map<String, String> properties = new HashMap<>();

	SubjectNaming naming = SubjectNaming.STRATEGY;

	RetryLimits defaultLimits = RetryLimits.NONE;

	List<String> profiles = List.of();

	@Nullable String server;

	@Nullable String defaultGroupId;

	@Nullable Integer replicas;

	@Nullable Ownership ownership;

	public TestTopologies(Path directory) {
		super(directory);
	}

	public Topology read(String text) {
		return open(write("asyncapi.yml", text));
	}

	public Topology open(String... locations) {
		return TopologyReader.read(Documents.open(List.of(locations)), overrides());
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
				this.operations, this.defaultGroupId, null, Ordering.NONE, this.defaultLimits, this.properties::get);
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
