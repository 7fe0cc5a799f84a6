package io.github.asyncapikafka.internal.schema;

import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.internal.schema.AvroNames.Definition;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * Writes a schema as Apache Avro does, for an application that does not have that
 * library. A registry returns a schema in this form, and Terraform's provider fails when
 * that differs from what it has sent.
 */
final class AvroForm {

	private static final JsonNodeFactory JSON = JsonNodeFactory.instance;

	/** The keys that Avro drops from a type to which they do not belong. */
	private static final Set<String> TYPE_KEYS = Set.of("type", "name", "namespace", "doc", "fields", "symbols", "size",
			"items", "values", "aliases");

	private static final Set<String> FIELD_KEYS = Set.of("name", "type", "doc", "default", "order", "aliases");

	private final AvroNames names;

	private final Set<String> written = new HashSet<>();

	AvroForm(AvroNames names) {
		this.names = names;
	}

	/**
	 * Return a type in Avro's form.
	 * @param type the type
	 * @param namespace that of the type around it
	 * @return a copy
	 */
	JsonNode of(JsonNode type, String namespace) {
		if (type.isArray()) {
			return JSON.arrayNode().addAll(type.valueStream().map((member) -> of(member, namespace)).toList());
		}
		if (type.isNull()) {
			return JSON.stringNode("null");
		}
		String kind = (type.isObject() ? type.path("type") : type).stringValueOpt().orElse("");
		if (type.isObject() && AvroNames.NAMED.contains(kind)) {
			return named(AvroNames.definedName(type, namespace), type, namespace);
		}
		ObjectNode form = JSON.objectNode().put("type", kind);
		if (kind.equals("array") || kind.equals("map")) {
			String key = kind.equals("array") ? "items" : "values";
			form.set(key, of(type.path(key), namespace));
		}
		else if (!AvroNames.PRIMITIVE.contains(kind)) {
			String qualified = AvroNames.qualified(kind, namespace);
			String name = this.names.defined.containsKey(qualified) ? qualified : AvroNames.simpleName(kind);
			Definition definition = this.names.defined.get(name);
			return (definition != null) ? named(name, definition.schema(), namespace) : type;
		}
		copyOthers(type, TYPE_KEYS, form);
		return (form.size() == 1) ? form.path("type") : form;
	}

	/** Define a type where it is first used, and name it after that. */
	private JsonNode named(String name, JsonNode type, String enclosing) {
		if (!this.written.add(name)) {
			return JSON.stringNode(relative(name, enclosing));
		}
		String namespace = namespace(name);
		ObjectNode form = JSON.objectNode().set("type", type.path("type")).put("name", AvroNames.simpleName(name));
		if (!namespace.equals(enclosing)) {
			form.put("namespace", namespace);
		}
		copyDoc(type, form);
		switch (type.path("type").asString()) {
			case "enum" -> copy(type, List.of("symbols", "default"), form);
			case "fixed" -> copy(type, List.of("size"), form);
			default -> {
				ArrayNode fields = form.putArray("fields");
				type.path("fields").forEach((field) -> fields.add(field(field, namespace)));
			}
		}
		copyOthers(type, TYPE_KEYS, form);
		setAliases(type.path("aliases")
			.valueStream()
			.map((alias) -> relative(AvroNames.qualified(alias.asString(""), namespace), namespace))
			.toList(), form);
		return form;
	}

	private JsonNode field(JsonNode field, String namespace) {
		ObjectNode form = JSON.objectNode();
		copy(field, List.of("name"), form);
		JsonNode type = of(field.path("type"), namespace);
		form.set("type", type);
		copyDoc(field, form);
		copy(field, List.of("default"), form);
		if ((type.isObject() ? type.path("type") : type).asString("").matches("float|double")) {
			Text.parse(field.path("default").stringValueOpt().orElse(null), Double::valueOf)
				.ifPresent((number) -> form.put("default", number));
		}
		String order = field.path("order").asString("ascending").toLowerCase(Locale.ROOT);
		if (!order.equals("ascending")) {
			form.put("order", order);
		}
		setAliases(field.path("aliases").valueStream().map((alias) -> alias.asString("")).toList(), form);
		copyOthers(field, FIELD_KEYS, form);
		return form;
	}

	private static void copy(JsonNode from, List<String> keys, ObjectNode to) {
		keys.stream().filter(from::has).forEach((key) -> to.set(key, from.path(key)));
	}

	private static void copyDoc(JsonNode from, ObjectNode to) {
		from.path("doc").stringValueOpt().ifPresent((doc) -> to.put("doc", doc));
	}

	private static void copyOthers(JsonNode from, Set<String> known, ObjectNode to) {
		copy(from, from.propertyNames().stream().filter((key) -> !known.contains(key)).toList(), to);
	}

	private static void setAliases(List<String> aliases, ObjectNode to) {
		aliases.stream().distinct().forEach((alias) -> to.withArrayProperty("aliases").add(alias));
	}

	private static String relative(String name, String namespace) {
		return namespace(name).equals(namespace) ? AvroNames.simpleName(name) : name;
	}

	private static String namespace(String name) {
		return name.substring(0, Math.max(0, name.lastIndexOf('.')));
	}

}
