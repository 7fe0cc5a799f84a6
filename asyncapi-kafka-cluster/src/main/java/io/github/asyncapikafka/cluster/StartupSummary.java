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
		cluster.listeners().forEach((binding) -> lines.add(Text.printable(describe(binding, cluster))));
		return String.join("\n    ", lines);
	}

	private static void addNames(List<String> lines, String heading, Collection<String> names) {
		if (!names.isEmpty()) {
			String more = (names.size() > NAMES_SHOWN) ? " and " + (names.size() - NAMES_SHOWN) + " more" : "";
			lines.add(names.stream().limit(NAMES_SHOWN).collect(Collectors.joining(", ", heading + ": ", more)));
		}
	}

	private static String describe(Binding binding, Cluster cluster) {
		// The cluster has the operation as its retry configuration bean has changed it
		Operation operation = cluster.topics()
			.stream()
			.flatMap((topic) -> topic.operations().stream())
			.filter((each) -> each.id().equals(binding.operation().id()) && each.chain() != null)
			.findFirst()
			.orElse(binding.operation());
		Chain chain = operation.chain();
		String failures = "no error topics, so Spring's default error handler drops a record that keeps failing";
		if (chain != null) {
			int retries = chain.maxAttempts() - 1;
			Duration timeout = chain.retryTimeout();
			failures = "%d %s%s%s, then %s".formatted(retries, (retries != 1) ? "retries" : "retry",
					(chain.retryJitter() > 0) ? " with a jitter of " + chain.retryJitter() : "",
					(timeout != null) ? " for up to " + timeout.toMillis() + " ms" : "", chain.dlq());
			failures += (chain.ordering() == Ordering.KEY) ? "; in key order" : "";
		}
		return "Operation '%s': %s reads %s as group '%s'; %s".formatted(operation.id(), binding.listener(),
				operation.topic(), binding.groupId(), failures);
	}

}
