package io.github.asyncapikafka.plan;

/**
 * The formats in which a plan can be written.
 */
public enum PlanFormat {

	TEXT, JSON, MERMAID, TERRAFORM, STRIMZI

}
