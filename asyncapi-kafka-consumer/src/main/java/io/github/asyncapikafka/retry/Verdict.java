package io.github.asyncapikafka.retry;

import java.time.Duration;
import java.util.Objects;

import org.jspecify.annotations.Nullable;

/**
 * What one failure means for its record.
 *
 * @since 0.3.0
 * @see FailureClassifier
 */
public final class Verdict {

	private static final Verdict RETRY = new Verdict(Kind.RETRY, null);

	private static final Verdict UNAVAILABLE = new Verdict(Kind.UNAVAILABLE, null);

	private static final Verdict DEAD_LETTER = new Verdict(Kind.DEAD_LETTER, null);

	/** A longer delay counts as this one, so that any can be added to a time. */
	private static final Duration LONGEST = Duration.ofDays(3650);

	private final Kind kind;

	private final @Nullable Duration delay;

	private Verdict(Kind kind, @Nullable Duration delay) {
		this.kind = kind;
		this.delay = (delay == null) ? null
				: delay.isNegative() ? Duration.ZERO : (delay.compareTo(LONGEST) > 0) ? LONGEST : delay;
	}

	/**
	 * The record may succeed later. It spends an attempt, and goes to the next retry
	 * topic or the DLQ.
	 * @return the verdict
	 */
	public static Verdict retry() {
		return RETRY;
	}

	/**
	 * The record spends an attempt, and the next has another delay than its retry topic.
	 * @param delay the time until the next attempt
	 * @return the verdict
	 */
	public static Verdict retryAfter(Duration delay) {
		return new Verdict(Kind.RETRY, Objects.requireNonNull(delay));
	}

	/**
	 * Something that the record needs cannot serve now. The record waits, and spends no
	 * attempt.
	 * @return the verdict
	 */
	public static Verdict unavailable() {
		return UNAVAILABLE;
	}

	/**
	 * Something that the record needs has said for how long it cannot serve.
	 * @param delay the time before which the record does not run
	 * @return the verdict
	 */
	public static Verdict unavailableFor(Duration delay) {
		return new Verdict(Kind.UNAVAILABLE, Objects.requireNonNull(delay));
	}

	/**
	 * The record will never succeed, and goes to the DLQ.
	 * @return the verdict
	 */
	public static Verdict deadLetter() {
		return DEAD_LETTER;
	}

	public Kind kind() {
		return this.kind;
	}

	/**
	 * Return the time that the verdict names.
	 * @return the time, or {@code null} if it names none
	 */
	public @Nullable Duration delay() {
		return this.delay;
	}

	@Override
	public boolean equals(@Nullable Object other) {
		return other instanceof Verdict verdict && this.kind == verdict.kind
				&& Objects.equals(this.delay, verdict.delay);
	}

	@Override
	public int hashCode() {
		return Objects.hash(this.kind, this.delay);
	}

	@Override
	public String toString() {
		return (this.delay != null) ? this.kind + " " + this.delay : this.kind.toString();
	}

	/**
	 * The three things that a failure can mean.
	 */
	public enum Kind {

		RETRY, UNAVAILABLE, DEAD_LETTER

	}

}
