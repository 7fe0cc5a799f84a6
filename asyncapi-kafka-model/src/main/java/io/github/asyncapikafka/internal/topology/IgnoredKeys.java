package io.github.asyncapikafka.internal.topology;

import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.document.Node;
import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.internal.topology.Declarations.Use;
import io.github.asyncapikafka.topology.Operation.Action;

/**
 * Warns of keys that seem to configure an operation's consumer, and have no effect where
 * they stand.
 */
final class IgnoredKeys {

	/** Other extensions may be meant for other tools. */
	private static final Pattern ERROR_HANDLING = Pattern
		.compile("(retry|retries|deadletter|dlq|dlt).*|x(retry|deadletter)");

	private IgnoredKeys() {
	}

	static void warn(Use use) {
		Node binding = use.binding();
		for (Node node : List.of(use.node(), binding)) {
			node.keys()
				.stream()
				.filter(IgnoredKeys::isErrorHandling)
				.forEach((key) -> node.warn(Text.quote(key) + " is ignored. Retry topics and a DLQ come only from "
						+ "x-error-topics, in the Kafka binding of an operation that receives."));
		}
		for (Node node : List.of(use.node(), use.channel().node().get("bindings").get("kafka"))) {
			Stream.concat(OperationReader.GROUP.stream(), TransactionKeys.ALL.stream())
				.filter(node::has)
				.forEach((key) -> node
					.warn(Text.quote(key) + " is ignored here. Move it under bindings.kafka of the operation."));
		}
		// An operation that sends still receives its replies
		if (use.action() == Action.SEND && use.reply() == null) {
			Stream.concat(OperationReader.GROUP.stream(), TransactionKeys.ISOLATION_LEVEL.stream())
				.filter(binding::has)
				.forEach(
						(key) -> binding
							.warn(Text.quote(key) + " is ignored, since " + Text.quote(use.id()) + " sends. "
									+ (use.channel().version2()
											? "In AsyncAPI 2 the application receives under 'publish'."
											: "Remove it, or write 'action: receive' if the application receives.")));
		}
	}

	private static boolean isErrorHandling(String key) {
		return ERROR_HANDLING.matcher(key.toLowerCase(Locale.ROOT).replaceAll("[^a-z]", "")).matches();
	}

}
