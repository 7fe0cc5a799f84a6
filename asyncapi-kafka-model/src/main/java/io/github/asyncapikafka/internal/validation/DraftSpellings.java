package io.github.asyncapikafka.internal.validation;

import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Rewrites the few rules that other drafts and OpenAPI spell differently from JSON Schema
 * 2019-09. No spelling means two things, so a schema need not say which draft it is of.
 */
final class DraftSpellings {

	private DraftSpellings() {
	}

	static void translate(ObjectNode schema) {
		// Draft 4 and OpenAPI 3.0
		exclusive(schema, "exclusiveMinimum", "minimum");
		exclusive(schema, "exclusiveMaximum", "maximum");
		// Draft 2020-12
		if (schema.has("prefixItems")) {
			move(schema, "items", "additionalItems");
			move(schema, "prefixItems", "items");
		}
		// OpenAPI 3.0
		JsonNode nullable = schema.remove("nullable");
		if (nullable != null && nullable.booleanValue(false)) {
			allowNull(schema);
		}
	}

	private static void exclusive(ObjectNode schema, String exclusive, String inclusive) {
		if (schema.path(exclusive).isBoolean() && schema.remove(exclusive).booleanValue()) {
			move(schema, inclusive, exclusive);
		}
	}

	private static void move(ObjectNode schema, String from, String to) {
		if (schema.has(from)) {
			schema.set(to, schema.remove(from));
		}
	}

	private static void allowNull(ObjectNode schema) {
		if (schema.path("type").isString()) {
			JsonNode type = schema.get("type");
			schema.putArray("type").add(type);
		}
		if (schema.get("type") instanceof ArrayNode types
				&& types.valueStream().noneMatch((type) -> "null".equals(type.stringValue(null)))) {
			types.add("null");
		}
		if (schema.get("enum") instanceof ArrayNode values) {
			values.addNull();
		}
		// The usual way to make a reference nullable is an allOf around it
		ObjectNode others = schema.objectNode();
		for (String keyword : new String[] { "allOf", "anyOf", "oneOf" }) {
			if (schema.get(keyword) instanceof ArrayNode alternatives) {
				others.set(keyword, alternatives);
				schema.remove(keyword);
			}
		}
		if (!others.isEmpty()) {
			schema.putArray("anyOf").add(others).addObject().put("type", "null");
		}
	}

}
