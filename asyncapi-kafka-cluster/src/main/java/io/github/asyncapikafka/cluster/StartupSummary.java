package io.github.asyncapikafka.cluster;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.internal.inspection.Inspection;
import io.github.asyncapikafka.internal.inspection.UsedTopic;
import io.github.asyncapikafka.topology.Binding;
import io.github.asyncapikafka.topology.Chain;
import io.github.asyncapikafka.topology.Operation;
import io.github.asyncapikafka.topology.Ordering;

/**
 * The one log message that says what startup created, verified and bound.
 */
final class StartupSummary {

	private static final int NAMES_SHOWN = 10;

	private StartupSummary() {
	}

	static String of(Cluster cluster, Inspection inspection, Set<String> created, boolean oneOfSeveral, Duration took) {
		List<String> verified = inspection.where((topic, state) -> state.isPresent() && !created.contains(topic.name()))
			.stream()
			.map(UsedTopic::name)
			.toList();
		List<String> lines = new ArrayList<>();
		lines.add("Kafka topics%s are ready after %d ms: %d created, %d verified".formatted(
				oneOfSeveral ? " at " + cluster.admin().bootstrapServers() : "", took.toMillis(), created.size(),
				verified.size()));
		addNames(lines, "Created", created);
		addNames(lines, "Verified", verified);
		cluster.listeners().forEach((binding) -> lines.add(Text.printable(describe(binding))));
		return String.join("\n    ", lines);
	}

	private static void addNames(List<String> lines, String heading, Collection<String> names) {
		if (!names.isEmpty()) {
			String more = (names.size() > NAMES_SHOWN) ? " and " + (names.size() - NAMES_SHOWN) + " more" : "";
			lines.add(names.stream().limit(NAMES_SHOWN).collect(Collectors.joining(", ", heading + ": ", more)));
		}
	}

	private static String describe(Binding binding) {
		Operation operation = binding.operation();
		Chain chain = operation.chain();
		String failures = "no error topics, so Spring's default error handler drops a record that keeps failing";
		if (chain != null) {
			int retries = chain.retries().size();
			failures = "%d %s, then %s".formatted(retries, (retries != 1) ? "retries" : "retry", chain.dlq());
			failures += (chain.ordering() == Ordering.KEY) ? "; in key order" : "";
		}
		return "Operation '%s': %s reads %s as group '%s'; %s".formatted(operation.id(), binding.listener(),
				operation.topic(), binding.groupId(), failures);
	}

}
