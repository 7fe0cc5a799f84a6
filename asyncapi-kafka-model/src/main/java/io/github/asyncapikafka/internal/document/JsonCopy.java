package io.github.asyncapikafka.internal.document;

import java.math.BigDecimal;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.regex.Pattern;

import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * Copies a schema, with all that it refers to, into JSON that needs no other file.
 */
public final class JsonCopy {

	private static final int MAX_VALUES = 200_000;

	private static final String DEFINITIONS = "definitions";

	private static final Pattern NUMBER = Pattern
		.compile("[-+]?(\\d{1,400}\\.?\\d{0,400}|\\.\\d{1,400})([eE][-+]?\\d{1,3})?");

	private static final JsonNodeFactory JSON = JsonNodeFactory.instance;

	private final Map<Value, String> pointers = new HashMap<>();

	private final Queue<Map.Entry<ObjectNode, Layer>> unlinked = new ArrayDeque<>();

	private final Node schema;

	private final boolean inline;

	private int values;

	private boolean broken;

	private JsonCopy(Node schema, boolean inline) {
		this.schema = schema;
		this.inline = inline;
	}

	/**
	 * Copy a schema whose format has no references, replacing each by its target.
	 * @param schema the schema
	 * @return the copy, or nothing when a problem has been reported
	 */
	public static Optional<JsonNode> inlined(Node schema) {
		return new JsonCopy(schema, true).copy();
	}

	/**
	 * Copy a JSON Schema. What it refers to outside itself joins its definitions, so that
	 * it may be recursive.
	 * @param schema the schema
	 * @return the copy, or nothing when a problem has been reported
	 */
	public static Optional<JsonNode> bundled(Node schema) {
		return new JsonCopy(schema, false).copy();
	}

	private Optional<JsonNode> copy() {
		JsonNode root = copy(this.schema.definition(), "#", 1);
		while (root instanceof ObjectNode object && !this.unlinked.isEmpty()) {
			Map.Entry<ObjectNode, Layer> reference = this.unlinked.remove();
			String pointer = this.pointers.get(reference.getValue().value());
			reference.getKey().put(References.KEY, (pointer != null) ? pointer : define(reference.getValue(), object));
		}
		return this.broken ? Optional.empty() : Optional.of(root);
	}

	private String define(Layer target, ObjectNode root) {
		ObjectNode definitions = (root.get(DEFINITIONS) instanceof ObjectNode given) ? given
				: root.putObject(DEFINITIONS);
		String stem = (target.parent() != null) ? target.name()
				: target.source().path().replaceAll(".*[/\\\\]|\\.\\w+$", "");
		String name = stem;
		for (int i = 2; definitions.has(name); i++) {
			name = stem + i;
		}
		String pointer = child("#/" + DEFINITIONS, name);
		JsonNode definition = copy(target, pointer, 1);
		// An id would make the pointers below it relative to that definition.
		definitions.set(name,
				(definition instanceof ObjectNode object) ? object.remove(List.of("$id", "$schema")) : definition);
		return pointer;
	}

	private JsonNode copy(Layer layer, String pointer, int depth) {
		if (!this.broken && (depth > Limits.MAX_DEPTH || ++this.values > MAX_VALUES)) {
			this.schema.problem("The schema is larger than the limit of " + MAX_VALUES + " values or "
					+ Limits.MAX_DEPTH + " levels. Refer to a recursive Avro type by its name, not by $ref.");
			this.broken = true;
		}
		Value value = layer.value();
		this.pointers.putIfAbsent(value, pointer);
		if (this.broken || value.isNull()) {
			return JSON.nullNode();
		}
		if (value.isList()) {
			ArrayNode array = JSON.arrayNode();
			for (Value item : value.items()) {
				String index = Integer.toString(array.size());
				array.add(copy(layer.child(index, item), child(pointer, index), depth + 1));
			}
			return array;
		}
		return value.isMapping() ? mapping(layer, pointer, depth) : scalar(value);
	}

	private JsonNode mapping(Layer layer, String pointer, int depth) {
		Map<String, Value> entries = layer.value().entries();
		ObjectNode object = JSON.objectNode();
		entries.entrySet()
			.stream()
			.sorted(Comparator.<Map.Entry<String, Value>>comparingInt((entry) -> entry.getValue().line)
				.thenComparing(Map.Entry::getKey))
			.forEach((entry) -> object.set(entry.getKey(),
					copy(layer.child(entry.getKey(), entry.getValue()), child(pointer, entry.getKey()), depth + 1)));
		// A schema may also describe a property that is called $ref.
		if (!object.has(References.KEY) || object.get(References.KEY).isObject()) {
			return object;
		}
		Layer target = target(layer);
		if (!this.inline) {
			this.unlinked.add(Map.entry(object, target));
			return object;
		}
		JsonNode inlined = copy(target, pointer, depth + 1);
		return (inlined instanceof ObjectNode base) ? base.setAll(object.without(References.KEY)) : inlined;
	}

	private Layer target(Layer reference) {
		List<Layer> layers = this.schema.documents.references.follow(reference);
		this.broken |= layers.isEmpty();
		Layer target = layers.isEmpty() ? reference : layers.get(layers.size() - 1);
		// AsyncAPI 3 may wrap a schema together with its format.
		Value wrapped = target.value().entries().get("schema");
		if (wrapped == null || !target.value().entries().containsKey("schemaFormat")) {
			return target;
		}
		List<Layer> inner = this.schema.documents.references.follow(target.child("schema", wrapped));
		this.broken |= inner.isEmpty();
		return inner.isEmpty() ? target : inner.get(inner.size() - 1);
	}

	private static JsonNode scalar(Value value) {
		String text = String.valueOf(value.text());
		if (value.bare && NUMBER.matcher(text).matches()) {
			return JSON.numberNode(new BigDecimal(text));
		}
		return (value.bare && text.matches("true|True|TRUE|false|False|FALSE"))
				? JSON.booleanNode(Boolean.parseBoolean(text)) : JSON.stringNode(text);
	}

	private static String child(String pointer, String key) {
		return pointer + "/"
				+ URLEncoder.encode(key.replace("~", "~0").replace("/", "~1"), StandardCharsets.UTF_8)
					.replace("+", "%20")
					.replace("%7E", "~")
					.replace("%24", "$");
	}

}
