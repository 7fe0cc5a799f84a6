package io.github.asyncapikafka.internal.journal;

import java.time.Instant;
import java.util.Map;

import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * What an action set out to do.
 *
 * @param id the action's id
 * @param scope whose letters it acts on
 * @param dlqId the DLQ's topic id
 * @param effect what it does with them
 * @param principal who asked
 * @param reason why
 * @param selection the fields that choose them
 * @param startedAt when
 */
public record Intent(String id, Scope scope, Uuid dlqId, Effect effect, String principal, @Nullable String reason,
		Map<String, String> selection, Instant startedAt) {

	/**
	 * What an action does with letters.
	 */
	public enum Effect {

		REPLAY, DISCARD, RESTORE

	}

}
