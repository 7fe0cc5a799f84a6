package io.github.asyncapikafka.deadletter;

import java.time.Duration;
import java.time.Instant;
import java.util.List;

import org.jspecify.annotations.Nullable;

/**
 * The dead letters of one operation that were neither replayed nor discarded.
 *
 * @param operation the operation's id
 * @param dlq its DLQ
 * @param pending how many there are, or 0 if there is a problem
 * @param exact {@code false} when not every record was read for this count
 * @param oldest when the oldest of them reached the DLQ
 * @param problem why they could not be counted
 * @param oldestExpires when the DLQ's retention may delete the oldest, if it is known to
 * @param scan how much of the DLQ has been read, while the count is not exact
 * @param lastAction the action that any instance started last
 * @param uncertain how many further letters are {@link DeadLetter.State#UNCERTAIN}
 * @param losses the pending letters that this instance has seen go within a day
 * @since 0.1.0
 */
public record Backlog(String operation, String dlq, long pending, boolean exact, @Nullable Instant oldest,
		@Nullable String problem, @Nullable Instant oldestExpires, @Nullable ScanProgress scan,
		@Nullable DeadLetterAction lastAction, long uncertain, List<Loss> losses) {

	/** Create a backlog without losses. */
	public Backlog(String operation, String dlq, long pending, boolean exact, @Nullable Instant oldest,
			@Nullable String problem, @Nullable Instant oldestExpires, @Nullable ScanProgress scan,
			@Nullable DeadLetterAction lastAction, long uncertain) {
		this(operation, dlq, pending, exact, oldest, problem, oldestExpires, scan, lastAction, uncertain, List.of());
	}

	/**
	 * Create a backlog without uncertain letters.
	 */
	public Backlog(String operation, String dlq, long pending, boolean exact, @Nullable Instant oldest,
			@Nullable String problem, @Nullable Instant oldestExpires, @Nullable ScanProgress scan,
			@Nullable DeadLetterAction lastAction) {
		this(operation, dlq, pending, exact, oldest, problem, oldestExpires, scan, lastAction, 0);
	}

	/**
	 * Return how many letters may have been replayed or discarded already.
	 * @return their number, which is not part of {@link #pending()}
	 * @since 0.3.0
	 */
	@Override
	public long uncertain() {
		return this.uncertain;
	}

	/**
	 * Return how long the oldest dead letter has waited.
	 * @return its age, or zero if there is none
	 */
	public Duration oldestAge() {
		Instant now = Instant.now();
		return (this.oldest != null && this.oldest.isBefore(now)) ? Duration.between(this.oldest, now) : Duration.ZERO;
	}

	/**
	 * Pending letters that went with their DLQ, or that it has deleted.
	 *
	 * @param letters how many, if that is known
	 * @param noticedAt when the last of them was missed
	 * @param finding a sentence that says what was lost, and how
	 * @since 0.3.0
	 */
	public record Loss(@Nullable Long letters, Instant noticedAt, String finding) {
	}

}
