package io.github.asyncapikafka.internal.topology;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

import io.github.asyncapikafka.internal.document.Documents;
import io.github.asyncapikafka.internal.document.InvalidDocumentException;
import io.github.asyncapikafka.internal.document.Node;
import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.internal.schema.SchemaType;
import io.github.asyncapikafka.internal.topology.Declarations.Channel;
import io.github.asyncapikafka.topology.SubjectNaming;
import io.github.asyncapikafka.topology.Topic;
import io.github.asyncapikafka.topology.Topology;
import org.jspecify.annotations.Nullable;

import org.springframework.util.StringUtils;

/**
 * Derives the subjects of the owned topics. Only a plan asks for them, so that no schema
 * can stop an application.
 */
public final class SubjectReader {

	private static final List<String> STRATEGIES = List.of("TopicNameStrategy", "RecordNameStrategy",
			"TopicRecordNameStrategy", "TopicIdStrategy");

	private final Set<Subject> subjects = new TreeSet<>(
			Comparator.comparing(Subject::name).thenComparing(Subject::topic).thenComparing(Subject::message));

	private final Map<String, Subject> byName = new HashMap<>();

	private final SubjectNaming naming;

	private SubjectReader(SubjectNaming naming) {
		this.naming = naming;
	}

	/**
	 * Derive the subjects.
	 * @param documents the documents, from which the topology has been read
	 * @param overrides what the application's properties say
	 * @param topology the topology
	 * @param naming how to name them
	 * @return the subjects and the problems
	 */
	public static Subjects read(Documents documents, Overrides overrides, Topology topology, SubjectNaming naming) {
		SubjectReader reader = new SubjectReader(naming);
		Map<String, Topic> topics = TopicNames.index(topology);
		Servers servers = new Servers(documents, overrides);
		List<String> problems = List.of();
		try {
			for (Channel channel : new Declarations(documents).channels) {
				String topic = servers.isKafka(channel) ? KafkaChannel.read(channel, servers, overrides).topic().text()
						: "";
				if (topics.containsKey(topic) && topics.get(topic).isOwned()) {
					boolean registry = servers.nameRegistry(channel);
					Message.of(channel).forEach((message) -> reader.read(topic, message, registry, channel.root()));
				}
			}
			documents.problems().throwIfAny();
		}
		catch (InvalidDocumentException ex) {
			problems = ex.getProblems();
		}
		return new Subjects(List.copyOf(reader.subjects), problems, documents.problems().warnings());
	}

	private void read(String topic, Message message, boolean serverHasRegistry, Node document) {
		Node node = message.schema();
		boolean registry = message.usesRegistry() || serverHasRegistry;
		Optional<SchemaType> found = SchemaType.of(message.schemaFormat(), node.file())
			.filter((type) -> node.isPresent() && (registry || type == SchemaType.AVRO));
		found.ifPresent((type) -> type.read(node, document, message.id()).ifPresent((schema) -> {
			String name = name(topic, message, schema.fullName());
			if (name != null) {
				add(new Subject(name, topic, message.id(), type, message.compatibility(), schema.text()), message);
			}
		}));
	}

	private void add(Subject subject, Message message) {
		this.subjects.add(subject);
		Subject first = this.byName.putIfAbsent(subject.name(), subject);
		if (first == null) {
			return;
		}
		String clash = "Shares the subject " + Text.quote(subject.name()) + " with the message "
				+ Text.quote(first.message());
		if (!first.schema().equals(subject.schema())) {
			message.node()
				.problem(clash
						+ ", but has another schema. Give each a subject of its own, as 'schemaLookupStrategy: TopicRecordNameStrategy' does.");
		}
		else if (!Objects.equals(first.compatibility(), subject.compatibility())) {
			message.node().problem(clash + ", but has another compatibility. Make them agree.");
		}
	}

	/**
	 * Name a subject.
	 * @param topic its topic
	 * @param message its message
	 * @param recordName the full name of its schema's records
	 * @return the name, or {@code null} when a problem has been reported
	 */
	private @Nullable String name(String topic, Message message, @Nullable String recordName) {
		if (this.naming == SubjectNaming.ZENWAVE) {
			return topic + "-" + message.id() + "-value";
		}
		Node node = message.binding().get(Message.STRATEGY);
		String given = node.text();
		String strategy = (given != null) ? StringUtils.unqualify(given) : "TopicNameStrategy";
		if (!STRATEGIES.contains(strategy)) {
			node.problem(
					"The subject of " + Text.quote(strategy) + " is not known. " + Text.suggest(strategy, STRATEGIES));
			return null;
		}
		if (!strategy.contains("Record")) {
			return topic + "-value";
		}
		if (recordName == null) {
			message.node()
				.problem(strategy + " needs a named schema. Use an Avro record, or give a JSON Schema a title.");
			return null;
		}
		return strategy.startsWith("Topic") ? topic + "-" + recordName : recordName;
	}

}
