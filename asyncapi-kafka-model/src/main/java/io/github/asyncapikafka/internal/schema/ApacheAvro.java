package io.github.asyncapikafka.internal.schema;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.document.Node;
import org.apache.avro.Schema.Parser;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

import org.springframework.core.NestedExceptionUtils;

/**
 * The only class that needs Apache Avro, which is optional.
 */
final class ApacheAvro {

	private ApacheAvro() {
	}

	/**
	 * Check a schema, and write the types that it names into it.
	 * @param main the schema
	 * @param others the types that it does not define itself
	 * @param place where the schema is written
	 * @return one schema in Avro's own form, or nothing when a problem has been reported
	 */
	static Optional<String> link(JsonNode main, List<JsonNode> others, Node place) {
		// Within one text, the parser resolves a name before or after its definition.
		ObjectNode all = JsonNodeFactory.instance.objectNode()
			.put("type", "record")
			.put("name", "AsyncApiKafkaSchemas");
		ArrayNode fields = all.putArray("fields");
		Stream.concat(Stream.of(main), others.stream())
			.forEach((type) -> fields.addObject().put("name", "f" + fields.size()).set("type", type));
		try {
			// It cannot check a default against a type that comes later.
			org.apache.avro.Schema linked = new Parser().setValidateDefaults(false)
				.parse(all.toString())
				.getFields()
				.get(0)
				.schema();
			return Optional.of(linked.toString());
		}
		catch (RuntimeException ex) {
			// Avro reports some faults of a schema as a NullPointerException or an
			// IllegalArgumentException.
			place.problem("Not a valid Avro schema: " + NestedExceptionUtils.getMostSpecificCause(ex).getMessage());
			return Optional.empty();
		}
	}

}
