package io.github.asyncapikafka.internal.topology;

import java.util.Locale;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.document.Documents;
import io.github.asyncapikafka.internal.document.Node;
import io.github.asyncapikafka.internal.document.Text;

/**
 * Refuses error topics that are misspelt or misplaced. Ignoring them would drop failed
 * records, and take the DLQ out of the plan.
 */
final class ErrorTopicKeys {

	private static final String TEMPLATE = "addressTemplate";

	// From 'operations' down to a trait's Kafka binding.
	private static final int MAX_DEPTH = 6;

	private ErrorTopicKeys() {
	}

	/**
	 * Check the one place where error topics belong.
	 * @param binding an operation's Kafka binding
	 */
	static void refuseMisspelt(Node binding) {
		found(binding).filter((key) -> !Documents.ERROR_TOPICS.contains(key))
			.forEach((key) -> binding.get(key)
				.problem(Text.quote(key)
						+ " would be ignored, and failed records dropped. Did you mean 'x-error-topics'?"));
		if (binding.has(TEMPLATE)) {
			binding.get(TEMPLATE)
				.problem("Has no effect here. Indent it, and the keys that go with it, below x-error-topics.");
		}
	}

	/**
	 * Check places where they have no effect.
	 * @param nodes values other than an operation's Kafka binding
	 */
	static void refuseIn(Node... nodes) {
		for (Node node : nodes) {
			found(node).forEach((key) -> node.get(key)
				.problem("Error topics have no effect here. Move them under bindings.kafka of a receive operation"
						+ (Documents.ERROR_TOPICS.contains(key) ? "." : ", as 'x-error-topics'.")));
		}
	}

	static boolean areBelow(Node node) {
		return areBelow(node, MAX_DEPTH);
	}

	private static boolean areBelow(Node node, int depth) {
		// Messages are left out, so that no schema is opened.
		Stream<Node> children = node.isMapping()
				? node.keys().stream().filter((key) -> !key.matches("messages?")).map(node::get)
				: node.isList() ? node.items().stream() : Stream.empty();
		return found(node).findAny().isPresent()
				|| (depth > 0 && children.anyMatch((child) -> areBelow(child, depth - 1)));
	}

	private static Stream<String> found(Node node) {
		// A Kafka binding with a template of its own is reported once, for the template.
		return node.isMapping()
				? node.keys()
					.stream()
					.filter((key) -> resembles(key) || (!key.equals("kafka") && node.hasBelow(key, TEMPLATE)))
				: Stream.empty();
	}

	private static boolean resembles(String key) {
		String letters = key.toLowerCase(Locale.ROOT).replaceFirst("^x", "").replaceAll("[^a-z]", "");
		return letters.contains("errortopic") || Text.resembles(letters, "errortopics")
				|| Text.resembles(letters, "errortopic");
	}

}
