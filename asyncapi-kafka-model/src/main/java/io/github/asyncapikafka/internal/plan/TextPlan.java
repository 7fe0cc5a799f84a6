package io.github.asyncapikafka.internal.plan;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.document.Text;
import org.jspecify.annotations.Nullable;

import org.springframework.util.StringUtils;

/**
 * Writes a plan as tables for a reviewer.
 */
final class TextPlan {

	// One very long value must not pad every other row.
	private static final int MAX_PADDING = 250;

	private TextPlan() {
	}

	static String write(Plan plan, PlanNotes notes) {
		int owned = plan.ownedTopics().size();
		List<String> sections = new ArrayList<>();
		sections.add("Topics: " + owned + " owned, " + (plan.topics().size() - owned) + " external\n"
				+ table("", List.of("TOPIC", "ROLE", "PARTITIONS", "REPLICAS", "OWNERSHIP", "WHY"), plan.topics(),
						(topic) -> row(topic.name(), topic.role(), topic.partitions(), topic.replicas(),
								topic.ownership(), topic.ownershipReason())));
		sections.add(table("Configuration\n", List.of("TOPIC", "SETTINGS"), plan.topics(),
				(topic) -> topic.config().isEmpty() ? Stream.empty()
						: row(topic.name(), StringUtils.collectionToDelimitedString(topic.config().entrySet(), " "))));
		sections
			.add(table("Operations\n", List.of("OPERATION", "ACTION", "GROUP", "ORDERING", "TOPIC"), plan.operations(),
					(each) -> row(each.id(), each.action(), each.groupId(), each.receives() ? each.ordering() : null,
							each.topic() + ((each.replyTopic() != null) ? ", replies on " + each.replyTopic() : ""))));
		sections.add(table("Failed records\n", List.of("OPERATION", "STEP", "DELAY", "TOPIC"), plan.operations(),
				TextPlan::steps));
		sections.add(table("ACLs\n", List.of("PRINCIPAL", "RIGHT", "TYPE", "NAME"), plan.acls(),
				(acl) -> row(acl.principal(), acl.operation(), acl.resourceType(), acl.readableName())));
		sections
			.add(table("Subjects\n", List.of("SUBJECT", "TYPE", "COMPATIBILITY", "MESSAGE", "TOPIC"), plan.subjects(),
					(each) -> row(each.name(), each.schemaType(), each.compatibility(), each.message(), each.topic())));
		sections.add(notes.lines(""));
		return sections.stream().filter(StringUtils::hasLength).collect(Collectors.joining("\n"));
	}

	private static Stream<List<String>> steps(Plan.OperationEntry operation) {
		List<List<String>> rows = new ArrayList<>();
		for (Plan.RetryEntry retry : operation.retries()) {
			int number = rows.size() + 1;
			boolean reused = number == operation.retries().size() && operation.repeats() > 0;
			rows.add(List.of(rows.isEmpty() ? operation.id() : "",
					"retry " + number + (reused ? " to " + (number + operation.repeats()) : ""),
					operation.readableDelay(retry),
					retry.topic() + ((retry.groupId() != null) ? ", read in group " + retry.groupId() : "")));
		}
		if (operation.dlq() != null) {
			Long timeout = operation.retryTimeoutMs();
			rows.add(List.of(rows.isEmpty() ? operation.id() : "", "dlq",
					(timeout != null) ? "time-out " + Plan.readable(timeout) : "-", operation.dlq()));
		}
		return rows.stream();
	}

	private static Stream<List<String>> row(@Nullable Object... cells) {
		return Stream.of(Stream.of(cells).map((cell) -> Objects.toString(cell, "-")).toList());
	}

	/** Return a table below its title, or nothing if its items have no rows. */
	private static <T> String table(String title, List<String> header, List<T> items,
			Function<T, Stream<List<String>>> rowsOf) {
		List<List<String>> rows = Stream.concat(Stream.of(header), items.stream().flatMap(rowsOf))
			.map((row) -> row.stream().map(Text::printable).toList())
			.toList();
		if (rows.size() == 1) {
			return "";
		}
		int last = header.size() - 1;
		int[] widths = IntStream.range(0, last)
			.map((column) -> Math.min(MAX_PADDING,
					rows.stream().mapToInt((row) -> row.get(column).length()).max().orElse(0)))
			.toArray();
		StringBuilder table = new StringBuilder(title);
		for (List<String> row : rows) {
			for (int column = 0; column < last; column++) {
				table.append(("  %-" + widths[column] + "s").formatted(row.get(column)));
			}
			table.append("  ").append(row.get(last)).append('\n');
		}
		return table.toString();
	}

}
