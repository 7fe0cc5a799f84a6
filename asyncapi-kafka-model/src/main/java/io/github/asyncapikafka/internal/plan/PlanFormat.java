package io.github.asyncapikafka.internal.plan;

import io.github.asyncapikafka.internal.document.InvalidDocumentException;

/**
 * The formats in which a plan can be written.
 */
public enum PlanFormat {

	/** Tables for a reviewer. */
	TEXT,

	/** The fields of {@link Plan}. */
	JSON,

	/** A Mermaid flowchart. */
	MERMAID,

	/**
	 * Resources of the Mongey/kafka and cultureamp/schemaregistry Terraform providers.
	 */
	TERRAFORM,

	/** Resources of the confluentinc/confluent Terraform provider. */
	TERRAFORM_CONFLUENT,

	/** Strimzi's KafkaTopic and KafkaUser resources. */
	STRIMZI;

	/**
	 * Write a plan in this format.
	 * @param plan the plan
	 * @param strimzi what only Strimzi's resources need
	 * @return the text and its notes
	 * @throws InvalidDocumentException if this format provisions subjects, and a schema
	 * has a problem
	 */
	public WrittenPlan write(Plan plan, StrimziOptions strimzi) {
		Notes notes = new Notes(plan);
		String text = switch (this) {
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
