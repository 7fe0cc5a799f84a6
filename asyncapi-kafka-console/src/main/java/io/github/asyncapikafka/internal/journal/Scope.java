package io.github.asyncapikafka.internal.journal;

/**
 * Whose dead letters an entry is about. Operations and applications may share a journal,
 * and an operation's id may change, so it is named by what its letters carry.
 *
 * @param dlq the DLQ
 * @param topic the main topic
 * @param groupId the group that reads it
 */
public record Scope(String dlq, String topic, String groupId) {
}
