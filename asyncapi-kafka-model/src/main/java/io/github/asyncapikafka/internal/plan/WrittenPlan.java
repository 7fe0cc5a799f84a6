package io.github.asyncapikafka.internal.plan;

/**
 * A plan in one format.
 *
 * @param text the plan, which is the same on every platform
 * @param notes the skipped channels and the warnings, also those of the format, one to a
 * line
 */
public record WrittenPlan(String text, String notes) {
}
