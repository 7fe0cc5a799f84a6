package io.github.asyncapikafka.internal.topology;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.document.Node;
import io.github.asyncapikafka.internal.document.Text;
import org.jspecify.annotations.Nullable;

/**
 * Reads what an operation's Kafka binding says about transactions.
 */
final class TransactionKeys {

	static final List<String> ISOLATION_LEVEL = List.of("isolationLevel", "x-isolationLevel");

	private static final List<String> TRANSACTIONAL = List.of("transactional", "x-transactional");

	static final List<String> ALL = Stream.concat(ISOLATION_LEVEL.stream(), TRANSACTIONAL.stream()).toList();

	private TransactionKeys() {
	}

	static @Nullable String isolationLevel(Node binding) {
		return choice(binding, ISOLATION_LEVEL, List.of("read_committed", "read_uncommitted"));
	}

	static @Nullable Boolean transactional(Node binding) {
		String value = choice(binding, TRANSACTIONAL, List.of("true", "false"));
		return (value != null) ? Boolean.valueOf(value) : null;
	}

	private static @Nullable String choice(Node binding, List<String> spellings, List<String> allowed) {
		String chosen = null;
		for (String spelling : spellings) {
			Node node = binding.get(spelling);
			String given = OperationReader.singleValue(node, Node::text);
			if (given == null && !node.isPresent()) {
				continue;
			}
			String value = String.valueOf(given).toLowerCase(Locale.ROOT);
			if (!allowed.contains(value)) {
				node.problem("Must be '" + String.join("' or '", allowed) + "'"
						+ ((given != null) ? ", but is " + Text.quote(given) + "." : "."));
			}
			else if (chosen != null && !chosen.equals(value)) {
				node.problem("Contradicts " + spellings.get(0) + ", which is " + chosen + ". Keep one of them.");
			}
			else {
				chosen = value;
			}
		}
		return chosen;
	}

}
