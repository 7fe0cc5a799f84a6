package io.github.asyncapikafka.plan;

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

	/** Resources of the Mongey/kafka Terraform provider. */
	TERRAFORM,

	/** Strimzi's KafkaTopic and KafkaUser resources. */
	STRIMZI;

	/**
	 * Write a plan in this format.
	 * @param plan the plan
	 * @param strimziCluster the Kafka resource that Strimzi's resources belong to
	 * @return the text, which is the same on every platform
	 */
	public String write(Plan plan, String strimziCluster) {
		return switch (this) {
			case TEXT -> TextPlan.write(plan);
			case JSON -> JsonPlan.write(plan);
			case MERMAID -> MermaidPlan.write(plan);
			case TERRAFORM -> TerraformPlan.write(plan);
			case STRIMZI -> StrimziPlan.write(plan, strimziCluster);
		};
	}

}
