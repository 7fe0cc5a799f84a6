package io.github.asyncapikafka.internal.schema;

import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.node.StringNode;

/**
 * The named types that Avro schemas define and use, which tells what other files they
 * need.
 */
final class AvroNames {

	static final Set<String> PRIMITIVE = Set.of("null", "boolean", "int", "long", "float", "double", "bytes", "string");

	static final Set<String> NAMED = Set.of("record", "error", "enum", "fixed");

	final Map<String, Definition> defined = new LinkedHashMap<>();

	private final Set<String> used = new LinkedHashSet<>();

	/**
	 * Take note of a schema.
	 * @param schema the schema, which is left as it is
	 * @return a copy in which a type that was defined before is only named, as Avro
	 * demands
	 */
	JsonNode add(JsonNode schema) {
		return visit(schema.deepCopy(), "", true);
	}

	List<String> missing() {
		// Avro also looks for a name outside any namespace.
		return this.used.stream()
			.filter((name) -> !this.defined.containsKey(name) && !this.defined.containsKey(simpleName(name)))
			.toList();
	}

	static String simpleName(String fullName) {
		return fullName.substring(fullName.lastIndexOf('.') + 1);
	}

	static @Nullable String recordName(JsonNode schema) {
		return schema.path("type").asString("").equals("record") ? definedName(schema, "") : null;
	}

	private JsonNode visit(JsonNode type, String namespace, boolean top) {
		if (type.isNull()) {
			// In YAML, [null, string] has no quotes.
			return StringNode.valueOf("null");
		}
		if (type.isString() && !PRIMITIVE.contains(type.asString())) {
			this.used.add(qualified(type.asString(), namespace));
		}
		if (type instanceof ArrayNode union) {
			for (int i = 0; i < union.size(); i++) {
				union.set(i, visit(union.get(i), namespace, top));
			}
		}
		if (type instanceof ObjectNode object) {
			String kind = object.path("type").asString("");
			if (NAMED.contains(kind)) {
				return define(object, namespace, top);
			}
			visitKey(object, kind.equals("array") ? "items" : kind.equals("map") ? "values" : "type", namespace);
		}
		return type;
	}

	private JsonNode define(ObjectNode type, String enclosing, boolean top) {
		String name = definedName(type, enclosing);
		String namespace = name.substring(0, Math.max(0, name.lastIndexOf('.')));
		Definition definition = new Definition(type.deepCopy().put("namespace", namespace), top);
		Definition earlier = this.defined.putIfAbsent(name, definition);
		if (earlier != null && earlier.members().equals(definition.members())) {
			return StringNode.valueOf(name);
		}
		type.path("fields").forEach((field) -> visitKey(field, "type", namespace));
		return type;
	}

	private void visitKey(JsonNode parent, String key, String namespace) {
		if (parent instanceof ObjectNode object && object.has(key)) {
			object.set(key, visit(object.get(key), namespace, false));
		}
	}

	static String definedName(JsonNode type, String enclosing) {
		return qualified(type.path("name").asString(""), type.path("namespace").stringValueOpt().orElse(enclosing));
	}

	static String qualified(String name, String namespace) {
		return (name.contains(".") || namespace.isEmpty()) ? name : namespace + "." + name;
	}

	/**
	 * A named type.
	 *
	 * @param schema its definition, with its namespace spelt out
	 * @param top whether it stands on its own, and not inside another type
	 */
	record Definition(JsonNode schema, boolean top) {

		// What two copies have in common, though only one spells out the types within.
		List<Object> members() {
			return List.of(this.schema.path("symbols"), this.schema.path("size"),
					this.schema.path("fields")
						.valueStream()
						.map((field) -> List.of(field.path("name"),
								PRIMITIVE.contains(field.path("type").asString("")) ? field.path("type") : ""))
						.toList());
		}

	}

}
