package io.github.asyncapikafka.internal.topology;

import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.document.Node;
import io.github.asyncapikafka.internal.document.Text;
import org.jspecify.annotations.Nullable;

/**
 * A message of a channel with its traits merged in, in one shape for AsyncAPI 2 and 3.
 *
 * @param id its id
 * @param node the message
 */
record Message(String id, Node node) {

	static final String STRATEGY = "schemaLookupStrategy";

	private static final List<String> COMPATIBILITY = List.of("compatibility", "x-schemaCompatibility");

	private static final List<String> REGISTRY_KEYS = Stream
		.concat(Stream.of(STRATEGY, "schemaIdLocation", "schemaIdPayloadEncoding"), COMPATIBILITY.stream())
		.toList();

	private static final List<String> LEVELS = List.of("BACKWARD", "BACKWARD_TRANSITIVE", "FORWARD",
			"FORWARD_TRANSITIVE", "FULL", "FULL_TRANSITIVE", "NONE");

	static List<Message> of(Declarations.Channel channel) {
		if (channel.version2()) {
			return channel.operations().stream().flatMap(Message::ofVersion2Operation).toList();
		}
		Node all = channel.node().get("messages");
		return all.keys().stream().map((id) -> new Message(id, all.get(id).withTraits(false))).toList();
	}

	/**
	 * Return an operation's messages, which are its channel's unless it lists some.
	 */
	static List<Message> of(Declarations.Use use) {
		if (use.channel().version2()) {
			return ofVersion2Operation(use.node()).toList();
		}
		Node listed = use.node().get("messages");
		return listed.isPresent()
				? listed.items().stream().map((item) -> new Message(item.name(), item.withTraits(false))).toList()
				: of(use.channel());
	}

	private static Stream<Message> ofVersion2Operation(Node operation) {
		Node message = operation.get("message");
		return (message.has("oneOf") ? message.get("oneOf").items().stream() : Stream.of(message))
			.filter(Node::isPresent)
			.map(Message::ofVersion2);
	}

	private static Message ofVersion2(Node declared) {
		Node node = declared.withTraits(true);
		return new Message(Objects.requireNonNullElse(node.get(List.of("messageId", "name")).text(), declared.name()),
				node);
	}

	Node binding() {
		return this.node.get("bindings").get("kafka");
	}

	boolean usesRegistry() {
		Keys.warnOfMisspelt(binding(), REGISTRY_KEYS);
		return REGISTRY_KEYS.stream().anyMatch((key) -> binding().get(key).isPresent());
	}

	/**
	 * Return whether the id before its values has eight bytes, and not the usual four.
	 */
	boolean hasLongSchemaId() {
		String encoding = binding().get("schemaIdPayloadEncoding").text();
		return "apicurio-legacy".equals(encoding) || "8".equals(encoding);
	}

	Node schema() {
		Node payload = this.node.get("payload");
		return isWrapped(payload) ? payload.get("schema") : payload;
	}

	@Nullable String schemaFormat() {
		Node payload = this.node.get("payload");
		return (isWrapped(payload) ? payload : this.node).get("schemaFormat").text();
	}

	// AsyncAPI 3's Multi Format Schema Object.
	private static boolean isWrapped(Node payload) {
		return payload.has("schemaFormat") || (payload.has("schema") && !payload.has("type"));
	}

	@Nullable String compatibility() {
		Node node = binding().get(COMPATIBILITY);
		String given = node.text();
		String level = (given != null) ? given.toUpperCase(Locale.ROOT) : null;
		if (level != null && !LEVELS.contains(level)) {
			node.problem(Text.quote(level) + " is not a compatibility level. " + Text.suggest(level, LEVELS));
			return null;
		}
		return level;
	}

}
