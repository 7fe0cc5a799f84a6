package io.github.asyncapikafka.internal.validation;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.document.Node;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * The alternatives of a {@code oneOf} that stands for a class hierarchy, as Springwolf
 * writes one. JSON Schema's own reading does not serve: each subtype has the parent in
 * its {@code allOf}, which would never end, and a value usually matches several subtypes,
 * since none of them says which discriminator it has.
 */
final class Subtypes {

	private final Node parent;

	private final @Nullable String discriminator;

	/** The alternatives, and theirs in turn. */
	private final List<Node> subtypes;

	/** The subtypes, and all that they have in their allOf short of the parent. */
	private final List<Node> members;

	/** The allOf lists of the members that have the parent in them. */
	private final Set<List<Object>> inheriting = new HashSet<>();

	Subtypes(Node parent) {
		this.parent = parent;
		Node declared = parent.get("discriminator");
		this.discriminator = text(declared.isMapping() ? declared.get("propertyName") : declared);
		this.subtypes = reachable(schemas(parent, "oneOf"), "oneOf");
		this.members = reachable(this.subtypes, "allOf");
		this.members.stream()
			.filter((member) -> schemas(member, "allOf").stream().anyMatch(this::isParent))
			.forEach((member) -> this.inheriting.add(member.get("allOf").definitions()));
	}

	/** Return whether this is a hierarchy, and not a plain {@code oneOf}. */
	boolean isHierarchy() {
		return !this.subtypes.isEmpty() && (this.discriminator != null || !this.inheriting.isEmpty());
	}

	/**
	 * Return whether a list is an {@code allOf} by which a subtype extends the parent.
	 */
	boolean inheritBy(Node list) {
		return this.inheriting.contains(list.definitions());
	}

	/**
	 * Return the schema that takes the place of the {@code oneOf}. A value must match the
	 * subtype that it names. If it names none, it must match any alternative.
	 * @param forValue copies a schema that is for the same value
	 * @param forProperty copies the schema of a property
	 */
	ObjectNode choice(Function<Node, JsonNode> forValue, Function<Node, JsonNode> forProperty) {
		ObjectNode unnamed = JsonNodeFactory.instance.objectNode();
		ArrayNode alternatives = unnamed.putArray("anyOf");
		schemas(this.parent, "oneOf")
			.forEach((each) -> alternatives.add(isParent(each) ? unnamed.booleanNode(true) : forValue.apply(each)));
		// Or a card with a bad number would pass as a transfer, which has no number
		ObjectNode properties = unnamed.putObject("properties");
		undecidedProperties().forEach((name, schemas) -> properties.putObject(name)
			.putArray("anyOf")
			.addAll(schemas.stream().map(forProperty).toList()));
		Map<String, Node> named = byName();
		if (named.isEmpty()) {
			return unnamed;
		}
		ObjectNode choice = naming(named.keySet()).set("else", unnamed);
		ArrayNode cases = choice.putObject("then").putArray("allOf");
		named.forEach((name, subtype) -> cases.add(naming(Set.of(name)).set("then", forValue.apply(subtype))));
		return choice;
	}

	/** Return the names of the properties that {@link #choice} mentions. */
	Set<String> propertyNames() {
		return properties().keySet();
	}

	private ObjectNode naming(Set<String> names) {
		ObjectNode schema = JsonNodeFactory.instance.objectNode();
		ObjectNode condition = schema.putObject("if").put("type", "object");
		condition.putArray("required").add(this.discriminator);
		names.forEach(condition.putObject("properties").putObject(this.discriminator).putArray("enum")::add);
		return schema;
	}

	/** Return the subtypes by each discriminator that can mean only one of them. */
	private Map<String, Node> byName() {
		Map<String, Node> named = new TreeMap<>();
		if (this.discriminator == null) {
			return named;
		}
		Map<String, List<Node>> candidates = new HashMap<>();
		for (Node subtype : this.subtypes) {
			List<Node> parts = subtype.parts();
			String key = parts.get(parts.size() - 1).name();
			// An alternative that is written in place has only an index
			if (subtype.has("$ref")) {
				Stream.of(key, key.substring(key.lastIndexOf('.') + 1))
					.distinct()
					.forEach((name) -> candidates.computeIfAbsent(name, (absent) -> new ArrayList<>()).add(subtype));
			}
		}
		candidates.values().removeIf((meant) -> meant.size() > 1);
		// A const says which subtypes a name stands for, whatever their keys are
		if (discriminators().noneMatch((schema) -> schema.has("const"))) {
			candidates.forEach((name, meant) -> named.put(name, meant.get(0)));
		}
		Node declared = this.parent.get("discriminator");
		if (declared.isMapping()) {
			for (String name : declared.get("mapping").keys()) {
				String target = String.valueOf(text(declared.get("mapping").get(name)));
				List<Node> meant = candidates.get(target.substring(target.lastIndexOf('/') + 1));
				named.compute(name, (key, implied) -> (meant != null) ? meant.get(0) : null);
			}
		}
		return named;
	}

	/** Return the subtypes' properties, unless their discriminators tell them apart. */
	private Map<String, List<Node>> undecidedProperties() {
		return discriminators().anyMatch((schema) -> schema.has("const") || schema.has("enum")) ? Map.of()
				: properties();
	}

	/** Return the schemas that the subtypes give their discriminator. */
	private Stream<Node> discriminators() {
		return (this.discriminator != null) ? properties().getOrDefault(this.discriminator, List.of()).stream()
				: Stream.empty();
	}

	private Map<String, List<Node>> properties() {
		Map<String, List<Node>> properties = new TreeMap<>();
		this.members.stream()
			.map((member) -> member.get("properties"))
			.filter(Node::isMapping)
			.forEach((own) -> own.keys()
				.forEach((name) -> properties.computeIfAbsent(name, (absent) -> new ArrayList<>()).add(own.get(name))));
		return properties;
	}

	/** Return some schemas and all that a keyword leads to from them, but the parent. */
	private List<Node> reachable(List<Node> start, String keyword) {
		List<Node> found = new ArrayList<>();
		Set<List<Object>> seen = new HashSet<>();
		List<Node> queue = new ArrayList<>(start);
		for (int i = 0; i < queue.size(); i++) {
			Node schema = queue.get(i);
			if (schema.isMapping() && !isParent(schema) && seen.add(SchemaBundle.identity(schema))) {
				found.add(schema);
				queue.addAll(schemas(schema, keyword));
			}
		}
		return found;
	}

	private boolean isParent(Node schema) {
		return schema.has("oneOf") && schema.get("oneOf").definitions().equals(this.parent.get("oneOf").definitions());
	}

	private static List<Node> schemas(Node schema, String keyword) {
		return schema.get(keyword).isList() ? schema.get(keyword).items() : List.of();
	}

	private static @Nullable String text(Node node) {
		return (node.isMapping() || node.isList()) ? null : node.content();
	}

}
