package io.github.asyncapikafka.internal.schema;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.document.AvroFiles;
import io.github.asyncapikafka.internal.document.Node;
import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.internal.schema.AvroNames.Definition;
import tools.jackson.databind.JsonNode;

import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;

/**
 * Reads one Avro schema, with the types that it takes from other files.
 */
final class AvroSchemaReader {

	private final Node node;

	// Nearest first, and read only when they are needed.
	private final List<Supplier<List<AvroNames>>> places;

	AvroSchemaReader(Node node, Node document) {
		this.node = node;
		this.places = List.of(index(() -> AvroFiles.near(node, false).stream()), index(
				() -> Stream.concat(AvroFiles.near(node, true).stream(), AvroFiles.near(document, true).stream())));
	}

	private static Supplier<List<AvroNames>> index(Supplier<Stream<JsonNode>> files) {
		return SingletonSupplier.of(() -> files.get().map((file) -> {
			AvroNames names = new AvroNames();
			names.add(file);
			return names;
		}).toList())::obtain;
	}

	Optional<Schema> read(JsonNode json) {
		AvroNames names = new AvroNames();
		JsonNode main = names.add(json);
		List<JsonNode> others = new ArrayList<>();
		for (List<String> missing = names.missing(); !missing.isEmpty(); missing = names.missing()) {
			Optional<JsonNode> definition = find(missing.get(0));
			if (definition.isEmpty()) {
				return Optional.empty();
			}
			others.add(names.add(definition.get()));
		}
		return link(main, others, names).map((text) -> new Schema(text, AvroNames.recordName(main)));
	}

	private Optional<String> link(JsonNode main, List<JsonNode> others, AvroNames names) {
		// That class came with 1.12, the first version to resolve a name before its
		// definition.
		if (ClassUtils.isPresent("org.apache.avro.SchemaParser", null)) {
			return ApacheAvro.link(main, others, this.node);
		}
		if (others.isEmpty()) {
			return Optional.of(new AvroForm(names).of(main, "").toString());
		}
		this.node.problem(
				"The schema uses types from other files. Add org.apache.avro:avro 1.12 or later to the classpath.");
		return Optional.empty();
	}

	private Optional<JsonNode> find(String name) {
		List<JsonNode> found = Stream.of(name, AvroNames.simpleName(name))
			.flatMap((spelling) -> this.places.stream().map((place) -> definitions(spelling, place.get())))
			.filter((definitions) -> !definitions.isEmpty())
			.findFirst()
			.orElse(List.of());
		if (found.size() != 1) {
			this.node.problem(found.isEmpty()
					? "No readable .avsc file defines the Avro type " + Text.quote(name)
							+ ". Correct the name, or put its file beside the schema or below the document's folder."
					: "Several .avsc files define the Avro type " + Text.quote(name)
							+ " differently. Keep one beside the schema.");
			return Optional.empty();
		}
		return Optional.of(found.get(0));
	}

	// A type's own file wins over the copies that other types hold.
	private static List<JsonNode> definitions(String name, List<AvroNames> files) {
		List<Definition> all = files.stream().flatMap((file) -> Stream.ofNullable(file.defined.get(name))).toList();
		boolean ownFile = all.stream().anyMatch(Definition::top);
		return all.stream()
			.filter((definition) -> definition.top() || !ownFile)
			.map(Definition::schema)
			.distinct()
			.toList();
	}

}
