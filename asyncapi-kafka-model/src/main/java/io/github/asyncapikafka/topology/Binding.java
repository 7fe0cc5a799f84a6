package io.github.asyncapikafka.topology;

/**
 * A listener and a receive operation that it serves.
 *
 * @param operation the operation
 * @param listener the listener's class and method
 * @param groupId the group in which it reads the main topic
 * @since 0.2.0
 */
public record Binding(Operation operation, String listener, String groupId) {
}
