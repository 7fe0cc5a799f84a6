package io.github.asyncapikafka.internal.plan;

import tools.jackson.core.util.DefaultIndenter;
import tools.jackson.core.util.DefaultPrettyPrinter;
import tools.jackson.core.util.Separators;
import tools.jackson.databind.json.JsonMapper;
import io.github.asyncapikafka.internal.document.InvalidDocumentException;
import io.github.asyncapikafka.plan.PlanFormat;

/**
 * A plan in one format.
 *
 * @param text the plan, which is the same on every platform
 * @param notes the skipped channels and the warnings, also those of the format, one to a
 * line
 */
public record WrittenPlan(String text, String notes) {
	/**
	 * Write a plan in one format.
	 * @param format the format
	 * @param plan the plan
	 * @param strimzi what only Strimzi's resources need
	 * @return the text and its notes
	 * @throws InvalidDocumentException if the format provisions subjects, and a schema
	 * has a problem
	 */
	public static WrittenPlan of(PlanFormat format, Plan plan, StrimziOptions strimzi) {
		PlanNotes notes = new PlanNotes(plan);
		String text = switch (format) {
			case TEXT -> TextPlan.write(plan, notes);
			case JSON -> json(plan);
			case MERMAID -> new MermaidPlan().write(plan);
			case TERRAFORM -> TerraformPlan.write(plan, notes);
			case TERRAFORM_CONFLUENT -> ConfluentPlan.write(plan, notes);
			case STRIMZI -> new StrimziPlan(strimzi, notes).write(plan);
			case ASYNCAPI ->
				throw new IllegalArgumentException("A first document comes from listeners, not from a plan");
		};
		return new WrittenPlan(text, notes.lines(""));
	}

	/** Write JSON with one value to a line, so that it diffs. */
	private static String json(Plan plan) {
		DefaultIndenter indenter = new DefaultIndenter("  ", "\n");
		Separators separators = Separators.createDefaultInstance()
			.withObjectNameValueSpacing(Separators.Spacing.AFTER)
			.withArrayEmptySeparator("")
			.withObjectEmptySeparator("");
		return JsonMapper.shared()
			.writer()
			.with(new DefaultPrettyPrinter(separators).withObjectIndenter(indenter).withArrayIndenter(indenter))
			.writeValueAsString(plan) + "\n";
	}

}
