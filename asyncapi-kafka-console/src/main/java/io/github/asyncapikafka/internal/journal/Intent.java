package io.github.asyncapikafka.internal.journal;

import java.time.Instant;
import java.util.Map;

import io.github.asyncapikafka.deadletter.DeadLetterAction;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * What an action set out to do.
 *
 * @param id the action's id
 * @param scope whose letters it acts on
 * @param dlqId the DLQ's topic id
 * @param kind what it does with them
 * @param principal who asked
 * @param reason why
 * @param selection the fields that choose them
 * @param startedAt when
 * @param value what a replay gives the listener in place of its letter's value
 */
public record Intent(String id, Scope scope, Uuid dlqId, DeadLetterAction.Kind kind, String principal,
		@Nullable String reason, Map<String, String> selection, Instant startedAt, byte @Nullable [] value) {

	public Intent(String id, Scope scope, Uuid dlqId, DeadLetterAction.Kind kind, String principal,
			@Nullable String reason, Map<String, String> selection, Instant startedAt) {
		this(id, scope, dlqId, kind, principal, reason, selection, startedAt, null);
	}

}
