package io.github.asyncapikafka.internal.journal;

import java.util.Map;

import org.apache.kafka.common.Uuid;

/**
 * The offsets before which none of an operation's letters is pending: a cursor of format
 * 1 had passed them, or the DLQ has deleted them.
 *
 * @param scope whose letters
 * @param dlqId the DLQ's topic id
 * @param offsets the offset in each partition
 */
public record Floor(Scope scope, Uuid dlqId, Map<Integer, Long> offsets) {
}
