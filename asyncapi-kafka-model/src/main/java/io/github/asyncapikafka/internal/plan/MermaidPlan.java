package io.github.asyncapikafka.internal.plan;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;

import io.github.asyncapikafka.internal.document.Text;

/**
 * Writes a plan as a Mermaid flowchart. Node ids are numbers, so users' text is only ever
 * a label.
 */
final class MermaidPlan {

	private static final Pattern SYNTAX = Pattern.compile("[^\\p{L}\\p{N}._-]");

	// Labels are Markdown, where underscores at the edges of words pair up as emphasis.
	private static final Pattern EDGE_UNDERSCORES = Pattern.compile("(?<![\\p{Alnum}_])_++|_(?![\\p{Alnum}_])");

	private final StringBuilder chart = new StringBuilder("flowchart TB\n");

	private final Map<String, String> topicIds = new HashMap<>();

	String write(Plan plan) {
		// No record flows through a journal
		plan.topics().stream().filter((topic) -> !topic.role().equals("journal")).forEach(this::topic);
		for (int i = 0; i < plan.operations().size(); i++) {
			operation("o" + i, plan.operations().get(i));
		}
		line("classDef external stroke-dasharray:6 4");
		line("classDef retry fill:#fff3cd,stroke:#997404,color:#000");
		line("classDef dlq fill:#f8d7da,stroke:#b02a37,color:#000");
		return this.chart.toString();
	}

	private void topic(Plan.TopicEntry topic) {
		String id = "t" + this.topicIds.size();
		this.topicIds.put(topic.name(), id);
		boolean main = topic.role().equals("main");
		line(id + "[\"" + label(topic.name()) + "<br>" + topic.ownership() + (main ? "" : " " + topic.role()) + "\"]"
				+ (main ? "" : ":::" + topic.role()));
		if (!topic.owned()) {
			line("class " + id + " external");
		}
	}

	private void operation(String id, Plan.OperationEntry operation) {
		line(id + "([\"" + label(operation.id())
				+ ((operation.groupId() != null) ? "<br>group " + label(operation.groupId()) : "")
				+ (operation.keepsKeyOrder() ? "<br>key order" : "") + "\"])");
		flow(id, operation.receives(), "-->", operation.topic());
		if (operation.replyTopic() != null) {
			flow(id, !operation.receives(), "-->|reply|", operation.replyTopic());
		}
		String from = id;
		for (Plan.RetryEntry retry : operation.retries()) {
			flow(from, false, "-.->|retry after " + operation.readableDelay(retry) + "|", retry.topic());
			from = Objects.requireNonNull(this.topicIds.get(retry.topic()));
		}
		if (operation.repeats() > 0) {
			line(from + " -.->|" + operation.repeats() + " more| " + from);
		}
		if (operation.dlq() != null) {
			Long timeout = operation.retryTimeoutMs();
			flow(from, false, "-.->|give up" + ((timeout != null) ? ", or after " + Plan.readable(timeout) : "") + "|",
					operation.dlq());
		}
	}

	private void flow(String node, boolean inbound, String arrow, String topic) {
		String topicId = this.topicIds.get(topic);
		line(inbound ? topicId + " " + arrow + " " + node : node + " " + arrow + " " + topicId);
	}

	private void line(String line) {
		this.chart.append("  ").append(line).append('\n');
	}

	private static String label(String text) {
		String label = SYNTAX.matcher(Text.printable(text))
			.replaceAll((match) -> "#" + match.group().codePointAt(0) + ";");
		return (EDGE_UNDERSCORES.matcher(text).results().count() > 1) ? label.replace("_", "#95;") : label;
	}

}
