package io.github.asyncapikafka.plan;

/**
 * The formats in which a plan can be written.
 *
 * @since 0.1.0
 */
public enum PlanFormat {

	/** Tables for a reviewer. */
	TEXT,

	/** The topics, operations, ACLs and subjects as data. */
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
	STRIMZI,

	/**
	 * A first AsyncAPI document, written from the application's listeners.
	 *
	 * @since 0.3.0
	 */
	ASYNCAPI

}
