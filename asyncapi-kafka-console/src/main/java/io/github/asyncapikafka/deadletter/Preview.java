package io.github.asyncapikafka.deadletter;

/**
 * The result of a dry run.
 *
 * @param progress the count and offsets that the action would end with
 * @param snapshot the token that selects exactly those letters, on any instance
 * @since 0.2.0
 */
public record Preview(Progress progress, String snapshot) {
}
