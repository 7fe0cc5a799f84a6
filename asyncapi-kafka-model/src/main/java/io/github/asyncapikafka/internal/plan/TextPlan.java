package io.github.asyncapikafka.internal.plan;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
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
				+ table(List.of("TOPIC", "ROLE", "PARTITIONS", "REPLICAS", "OWNERSHIP", "WHY"),
						plan.topics()
							.stream()
							.map((topic) -> List.of(topic.name(), topic.role(), cell(topic.partitions()),
									cell(topic.replicas()), topic.ownership(), topic.ownershipReason()))));
		sections.add(section("Configuration", table(List.of("TOPIC", "SETTINGS"), plan.topics()
			.stream()
			.filter((topic) -> !topic.config().isEmpty())
			.map((topic) -> List.of(topic.name(),
					topic.config().entrySet().stream().map(Object::toString).collect(Collectors.joining(" ")))))));
		sections.add(section("Operations", table(List.of("OPERATION", "ACTION", "GROUP", "ORDERING", "TOPIC"), plan
			.operations()
			.stream()
			.map((operation) -> List.of(operation.id(), operation.action(), cell(operation.groupId()),
					operation.receives() ? operation.ordering() : "-", operation.topic()
							+ ((operation.replyTopic() != null) ? ", replies on " + operation.replyTopic() : ""))))));
		sections.add(section("Failed records", table(List.of("OPERATION", "STEP", "DELAY", "TOPIC"),
				plan.operations().stream().flatMap(TextPlan::steps))));
		sections.add(section("ACLs",
				table(List.of("PRINCIPAL", "RIGHT", "TYPE", "NAME"), plan.acls()
					.stream()
					.map((acl) -> List.of(acl.principal(), acl.operation(), acl.resourceType(), acl.readableName())))));
		sections.add(section("Subjects",
				table(List.of("SUBJECT", "TYPE", "COMPATIBILITY", "MESSAGE", "TOPIC"),
						plan.subjects()
							.stream()
							.map((subject) -> List.of(subject.name(), subject.schemaType().name(),
									cell(subject.compatibility()), subject.message(), subject.topic())))));
		sections.add(notes.lines(""));
		return sections.stream().filter(StringUtils::hasLength).collect(Collectors.joining("\n"));
	}

	private static Stream<List<String>> steps(Plan.OperationEntry operation) {
		List<List<String>> rows = new ArrayList<>();
		for (Plan.RetryEntry retry : operation.retries()) {
			rows.add(List.of(rows.isEmpty() ? operation.id() : "", "retry " + (rows.size() + 1), retry.readableDelay(),
					retry.topic()));
		}
		if (operation.dlq() != null) {
			rows.add(List.of(rows.isEmpty() ? operation.id() : "", "dlq", "-", operation.dlq()));
		}
		return rows.stream();
	}

	private static String section(String title, String table) {
		return table.isEmpty() ? "" : title + "\n" + table;
	}

	private static String cell(@Nullable Object value) {
		return Objects.toString(value, "-");
	}

	private static String table(List<String> header, Stream<List<String>> body) {
		List<List<String>> rows = Stream.concat(Stream.of(header), body)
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
		StringBuilder table = new StringBuilder();
		for (List<String> row : rows) {
			for (int column = 0; column < last; column++) {
				table.append("  ")
					.append(row.get(column))
					.append(" ".repeat(Math.max(0, widths[column] - row.get(column).length())));
			}
			table.append("  ").append(row.get(last)).append('\n');
		}
		return table.toString();
	}

}
