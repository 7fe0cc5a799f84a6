package io.github.asyncapikafka.internal.plan;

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
			case JSON -> JsonPlan.write(plan);
			case MERMAID -> MermaidPlan.write(plan);
			case TERRAFORM -> TerraformPlan.write(plan, notes);
			case TERRAFORM_CONFLUENT -> ConfluentPlan.write(plan, notes);
			case STRIMZI -> StrimziPlan.write(plan, strimzi, notes);
		};
		return new WrittenPlan(text, notes.lines(""));
	}

}
