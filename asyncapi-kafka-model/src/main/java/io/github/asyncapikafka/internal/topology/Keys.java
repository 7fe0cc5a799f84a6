package io.github.asyncapikafka.internal.topology;

import java.util.List;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.document.Node;
import io.github.asyncapikafka.internal.document.Text;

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

	private static final List<String> ABOVE_ERROR_TOPICS = List.of("channels", "publish", "operations", "traits",
			"bindings", "kafka");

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
	 * Warn of keys that are ignored but look like known ones, and refuse those that hide
	 * error topics.
	 * @param node a mapping that is open to other tools' keys
	 * @param known the keys that are read from it
	 */
	static void warnOfMisspelt(Node node, List<String> known) {
		node.keys().forEach((key) -> warnIfMisspelt(node, key, known));
	}

	private static void warnIfMisspelt(Node node, String key, List<String> known) {
		List<String> meant = known.stream().filter((candidate) -> Text.resembles(key, candidate)).toList();
		if (known.contains(key) || meant.isEmpty()) {
			return;
		}
		if (meant.stream().anyMatch((each) -> ABOVE_ERROR_TOPICS.contains(each) && !node.has(each))
				&& ErrorTopicKeys.areBelow(node.get(key))) {
			node.get(key)
				.problem(Text.quote(key) + " would be ignored, with the error topics below it. "
						+ Text.suggest(key, known));
		}
		else {
			node.warn(Text.quote(key) + " is ignored. " + Text.suggest(key, known));
		}
	}

}
