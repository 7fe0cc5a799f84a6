package io.github.asyncapikafka.topology;

import java.util.List;
import java.util.stream.Stream;

import io.github.asyncapikafka.document.Documents;
import io.github.asyncapikafka.document.Node;
import io.github.asyncapikafka.document.Text;

/**
 * The keys that this starter adds to AsyncAPI, and the checks for misspelt ones.
 */
final class Keys {

	static final String OWNERSHIP = "x-ownership";

	static final List<String> SERVER_OVERRIDES = List.of("x-env-server-overrides", "x-envServerOverrides",
			"env-server-overrides", "envServerOverrides");

	static final List<String> SIZING = List.of("partitions", "replicas", "topicConfiguration");

	static final List<String> TOPIC = Stream.of(SIZING, SERVER_OVERRIDES, List.of(OWNERSHIP))
		.flatMap(List::stream)
		.toList();

	private Keys() {
	}

	/**
	 * Refuse unknown keys other than extensions.
	 * @param node a mapping that this starter defines
	 * @param known its keys
	 */
	static void refuseUnknown(Node node, List<String> known) {
		for (String key : node.keys()) {
			if (key.startsWith("x-")) {
				warnIfMisspelt(node, key, known);
			}
			else if (!known.contains(key)) {
				node.get(key).problem("Unknown key " + Text.quote(key) + ". " + Text.suggest(key, known));
			}
		}
	}

	/**
	 * Warn of keys that are ignored but look like known ones.
	 * @param node a mapping that is open to other tools' keys
	 * @param known the keys that are read from it
	 */
	static void warnOfMisspelt(Node node, List<String> known) {
		node.keys().forEach((key) -> warnIfMisspelt(node, key, known));
	}

	private static void warnIfMisspelt(Node node, String key, List<String> known) {
		if (!known.contains(key) && known.stream().anyMatch((candidate) -> Text.resembles(key, candidate))) {
			node.warn(Text.quote(key) + " is ignored. " + Text.suggest(key, known));
		}
	}

	/**
	 * Refuse error topics where they would have no effect, as failed records would be
	 * dropped.
	 * @param nodes mappings other than an operation's Kafka binding
	 */
	static void refuseErrorTopics(Node... nodes) {
		for (Node node : nodes) {
			Documents.ERROR_TOPICS.stream()
				.filter(node::has)
				.forEach((key) -> node.get(key)
					.problem(
							"Error topics have no effect here. Move them under bindings.kafka of a receive operation."));
		}
	}

}
