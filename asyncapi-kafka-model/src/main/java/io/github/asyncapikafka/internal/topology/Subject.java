package io.github.asyncapikafka.internal.topology;

import io.github.asyncapikafka.internal.schema.SchemaType;
import org.jspecify.annotations.Nullable;

/**
 * A Schema Registry subject for the values of an owned topic.
 *
 * @param name its name
 * @param topic the topic
 * @param message the id of the message whose payload it describes
 * @param schemaType the kind of its schema
 * @param compatibility its compatibility level, or {@code null} for the registry's
 * default
 * @param schema the text of its schema, which refers to no other
 */
public record Subject(String name, String topic, String message, SchemaType schemaType, @Nullable String compatibility,
		String schema) {
}
