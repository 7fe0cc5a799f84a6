package io.github.asyncapikafka.internal.validation;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.document.JsonCopy;
import io.github.asyncapikafka.internal.document.Node;
import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.internal.schema.SchemaType;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * Copies a payload's schema, with all that it refers to, into one JSON Schema 2019-09.
 * Only the keywords that check something are copied, in the spelling of whichever draft.
 * What cannot be used is reported at its place in the document.
 */
final class SchemaBundle {

	private static final int MAX_SCHEMAS = 100_000;

	private static final JsonNodeFactory JSON = JsonNodeFactory.instance;

	/** The keywords whose values are data. */
	private static final List<String> RULES = words("type enum const format pattern multipleOf minimum maximum "
			+ "exclusiveMinimum exclusiveMaximum minLength maxLength minItems maxItems uniqueItems minContains "
			+ "maxContains minProperties maxProperties dependentRequired nullable");

	/** The keywords whose schemas are for the same value as the schema that has them. */
	private static final List<String> IN_PLACE = words(
			"allOf anyOf oneOf not if then else dependencies dependentSchemas");

	/** The keywords whose schemas are for parts of the value. */
	private static final List<String> FOR_PARTS = words("properties patternProperties additionalProperties "
			+ "unevaluatedProperties propertyNames items prefixItems additionalItems unevaluatedItems contains");

	private static final List<String> BY_NAME = words("properties patternProperties dependencies dependentSchemas");

	private static final List<String> KEYWORDS = Stream.of(RULES, IN_PLACE, FOR_PARTS, List.of("required"))
		.flatMap(List::stream)
		.toList();

	private final ObjectNode root = JSON.objectNode();

	private final ObjectNode defs = this.root.putObject("$defs");

	private final Map<List<Object>, Definition> definitions = new LinkedHashMap<>();

	private final Map<List<Object>, Subtypes> subtypes = new HashMap<>();

	private final Queue<Runnable> uncopied = new ArrayDeque<>();

	private final Set<String> names = new HashSet<>();

	private int schemas;

	private boolean usable = true;

	SchemaBundle(Node payload) {
		this.root.putArray("allOf").add(subschema(payload, null));
		while (!this.uncopied.isEmpty() && this.schemas <= MAX_SCHEMAS) {
			this.uncopied.remove().run();
		}
		if (this.schemas > MAX_SCHEMAS) {
			refuse(payload, "Has more than the limit of " + MAX_SCHEMAS + " schemas. Use $ref in place of aliases.");
		}
		refuseLoops();
	}

	/**
	 * Return the schema, or {@code null} when a problem has been reported.
	 */
	@Nullable JsonNode schema() {
		return this.usable ? this.root : null;
	}

	/**
	 * Return the names of the properties that the schema mentions.
	 */
	Set<String> names() {
		return this.names;
	}

	/**
	 * Return whether a format's schemas describe JSON, and report one that does not.
	 */
	static boolean isJson(@Nullable String format, Node schema) {
		if (SchemaType.of(format, schema.file()).orElse(null) == SchemaType.JSON
				|| (format != null && format.toLowerCase(Locale.ROOT).startsWith("application/vnd.oai.openapi"))) {
			return true;
		}
		schema.problem("validate-payload needs a JSON Schema, but this is "
				+ Text.quote((format != null) ? format : schema.file())
				+ ". Set validate-payload to false for the operation.");
		return false;
	}

	/**
	 * Return what is equal for all references to one schema.
	 */
	static List<Object> identity(Node schema) {
		return schema.parts().stream().flatMap((part) -> part.definitions().stream()).toList();
	}

	private JsonNode subschema(Node node, @Nullable Definition owner) {
		return subschema(node, owner, false);
	}

	/**
	 * Return the place for a schema's copy, which is filled in its turn.
	 * @param owner the definition that checks the same value by it, if any
	 * @param inherited whether it is for one of its own subtypes, and so has no oneOf
	 */
	private JsonNode subschema(Node node, @Nullable Definition owner, boolean inherited) {
		this.schemas++;
		if (!node.isMapping()) {
			JsonNode value = node.isPresent() ? data(node) : JSON.nullNode();
			if (!value.isBoolean()) {
				refuse(node, "Must be a schema, which is a mapping, true or false.");
			}
			return JSON.booleanNode(value.isBoolean() && value.booleanValue());
		}
		ObjectNode copy = JSON.objectNode();
		if (!node.has("$ref")) {
			this.uncopied.add(() -> fill(copy, node, owner, inherited));
			return copy;
		}
		Definition target = this.definitions.computeIfAbsent(List.of(identity(node), inherited), (key) -> {
			Definition definition = new Definition("d" + this.defs.size(), node, new ArrayList<>());
			ObjectNode body = this.defs.putObject(definition.name());
			this.uncopied.add(() -> fill(body, node, definition, inherited));
			return definition;
		});
		if (owner != null) {
			owner.inPlace().add(target);
		}
		return copy.put("$ref", "#/$defs/" + target.name());
	}

	private void fill(ObjectNode copy, Node node, @Nullable Definition owner, boolean inherited) {
		if (node.has("schemaFormat") && node.has("schema")) {
			// AsyncAPI 3 may wrap a schema together with its format
			if (isJson(node.get("schemaFormat").text(), node.get("schema"))) {
				copy.putArray("allOf").add(subschema(node.get("schema"), owner));
			}
			else {
				this.usable = false;
			}
			return;
		}
		Subtypes hierarchy = hierarchy(node);
		for (String key : node.keys()) {
			if (!KEYWORDS.contains(key)) {
				ignore(node, key);
				continue;
			}
			Node value = node.get(key);
			this.usable &= !value.isBroken();
			if (key.equals("required")) {
				require(copy, node);
			}
			else if (key.equals("oneOf") && hierarchy != null) {
				// The keys are sorted, so the schema's own allOf has been copied
				if (!inherited) {
					choose(copy, hierarchy, owner);
				}
			}
			else if (value.isPresent() || key.equals("const")) {
				copy.set(key, RULES.contains(key) ? data(value)
						: subschemas(key, value, IN_PLACE.contains(key) ? owner : null));
			}
		}
		DraftSpellings.translate(copy);
		// Its subschemas are still empty, so each fault is one of this schema's own
		SchemaValidators.faults(copy)
			.forEach((key, fault) -> refuse(node.get(key), "Not valid in a schema: " + fault + "."));
		if (copy.path("pattern").isString()) {
			checkPattern(copy.get("pattern").stringValue(), node.get("pattern"));
		}
		copy.path("patternProperties")
			.propertyNames()
			.forEach((key) -> checkPattern(key, node.get("patternProperties")));
		this.names.addAll(copy.path("properties").propertyNames());
	}

	private @Nullable Subtypes hierarchy(Node schema) {
		if (!schema.has("oneOf")) {
			return null;
		}
		Subtypes found = this.subtypes.computeIfAbsent(identity(schema), (key) -> new Subtypes(schema));
		return found.isHierarchy() ? found : null;
	}

	private void choose(ObjectNode copy, Subtypes hierarchy, @Nullable Definition owner) {
		this.names.addAll(hierarchy.propertyNames());
		// An allOf that is not a list is reported with the other faults
		if ((copy.has("allOf") ? copy.get("allOf") : copy.putArray("allOf")) instanceof ArrayNode all) {
			all.add(hierarchy.choice((subtype) -> subschema(subtype, owner), (property) -> subschema(property, null)));
		}
	}

	private JsonNode subschemas(String keyword, Node node, @Nullable Definition owner) {
		if (BY_NAME.contains(keyword) && node.isMapping()) {
			ObjectNode byName = JSON.objectNode();
			for (String name : node.keys()) {
				Node value = node.get(name);
				byName.set(name,
						(keyword.equals("dependencies") && value.isList()) ? data(value) : subschema(value, owner));
			}
			return byName;
		}
		if (node.isList()) {
			ArrayNode list = JSON.arrayNode();
			for (Node item : node.items()) {
				Subtypes hierarchy = hierarchy(item);
				list.add(subschema(item, owner, hierarchy != null && hierarchy.inheritBy(node)));
			}
			return list;
		}
		return subschema(node, owner);
	}

	/**
	 * A list beside a reference adds to its target's, where another would replace it.
	 */
	private void require(ObjectNode copy, Node schema) {
		Set<String> required = new HashSet<>();
		ArrayNode list = copy.putArray("required");
		for (Node part : schema.parts()) {
			Node names = part.get("required");
			if (names.isPresent() && !names.isList()) {
				refuse(names, "Must be a list of names, in the schema of the object that has them.");
				continue;
			}
			names.items()
				.stream()
				.map(Node::content)
				.filter((name) -> name != null && required.add(name))
				.forEach(list::add);
		}
		this.names.addAll(required);
	}

	private void ignore(Node schema, String key) {
		if (key.equals("$dynamicRef") || key.equals("$recursiveRef")) {
			refuse(schema.get(key), "validate-payload does not support this keyword. Use $ref.");
		}
		// Short words resemble each other by chance
		else if (key.length() > 5 && !key.startsWith("x-")
				&& KEYWORDS.stream().anyMatch((keyword) -> Text.resembles(key, keyword))) {
			schema.warn(Text.quote(key) + " is ignored, so it checks nothing. " + Text.suggest(key, KEYWORDS));
		}
	}

	private JsonNode data(Node node) {
		try {
			JsonNode data = node.isPresent() ? JsonCopy.inlined(node).orElse(null) : JSON.nullNode();
			this.usable &= data != null;
			return (data != null) ? ExactJson.copy(data) : JSON.nullNode();
		}
		catch (ExactJson.NotJsonException ex) {
			refuse(node, "The value " + ex.getMessage() + ".");
			return JSON.nullNode();
		}
	}

	private void checkPattern(String pattern, Node place) {
		SchemaValidators.patternFault(pattern)
			.ifPresent((fault) -> refuse(place, Text.quote(pattern) + " is not a regular expression: " + fault + "."));
	}

	/**
	 * Refuse a definition that checks a value by checking the same value against itself.
	 */
	private void refuseLoops() {
		// A search in depth, which removes each reference as it follows it
		for (Definition start : this.definitions.values()) {
			ArrayDeque<Definition> path = new ArrayDeque<>(List.of(start));
			Set<String> onPath = new HashSet<>(Set.of(start.name()));
			while (!path.isEmpty()) {
				List<Definition> unfollowed = path.getLast().inPlace();
				if (unfollowed.isEmpty()) {
					onPath.remove(path.removeLast().name());
					continue;
				}
				Definition next = unfollowed.remove(unfollowed.size() - 1);
				if (onPath.add(next.name())) {
					path.add(next);
				}
				else {
					refuse(next.node(), "Refers back to itself for the same value, so a check would never end. "
							+ "Move what the alternatives share into a schema of its own.");
				}
			}
		}
	}

	private void refuse(Node node, String problem) {
		this.usable = false;
		node.problem(problem);
	}

	private static List<String> words(String words) {
		return List.of(words.split(" "));
	}

	/**
	 * A schema that is referred to.
	 *
	 * @param name its name in the copy
	 * @param node its place in the document
	 * @param inPlace the definitions by which it checks the same value
	 */
	private record Definition(String name, Node node, List<Definition> inPlace) {
	}

}
