package io.github.asyncapikafka.internal.schema;

import java.util.Locale;
import java.util.Optional;

import io.github.asyncapikafka.internal.document.JsonCopy;
import io.github.asyncapikafka.internal.document.Node;
import org.jspecify.annotations.Nullable;

/**
 * The kinds of schema that a registry takes.
 */
public enum SchemaType {

	AVRO, JSON, PROTOBUF;

	/**
	 * Return the type of a message's schema.
	 * @param format its {@code schemaFormat}
	 * @param file the file that it is defined in, which decides when there is no format
	 * @return the type, or nothing for one that no registry takes, such as RAML
	 */
	public static Optional<SchemaType> of(@Nullable String format, String file) {
		String name = (format != null) ? format.toLowerCase(Locale.ROOT) : "";
		if (name.contains("avro") || (format == null && file.endsWith(".avsc"))) {
			return Optional.of(AVRO);
		}
		if (name.contains("protobuf") || (format == null && file.endsWith(".proto"))) {
			return Optional.of(PROTOBUF);
		}
		boolean json = format == null || name.matches("application/(vnd\\.aai\\.asyncapi|schema\\+|json).*");
		return json ? Optional.of(JSON) : Optional.empty();
	}

	/**
	 * Read a schema of this type.
	 * @param schema the schema
	 * @param document the top of the document that has its channel
	 * @param message the id of its message
	 * @return the schema, or nothing when a problem has been reported
	 */
	public Optional<Schema> read(Node schema, Node document, String message) {
		return switch (this) {
			case AVRO -> JsonCopy.inlined(schema).flatMap(new AvroSchemaReader(schema, document)::read);
			case JSON -> JsonCopy.bundled(schema)
				.map((json) -> new Schema(json.toString(), json.path("title").stringValue(null)));
			case PROTOBUF -> ProtobufSchemaReader.read(schema, message);
		};
	}

}
