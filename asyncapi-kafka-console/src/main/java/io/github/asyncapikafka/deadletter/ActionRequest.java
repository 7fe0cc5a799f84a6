package io.github.asyncapikafka.deadletter;

import org.jspecify.annotations.Nullable;

/**
 * What to do with which dead letters.
 *
 * @param kind what to do
 * @param selection with which letters
 * @param limit the most to take, oldest first, or {@link DeadLetters#ALL}
 * @param principal who asks
 * @param reason why
 * @param rate the most records a second that a replay hands over, if it is paced
 * @param stopAfterFailures how many failures in a row stop a replay; 0 is never
 * @since 0.2.0
 */
public record ActionRequest(DeadLetterAction.Kind kind, Selection selection, long limit, String principal,
		@Nullable String reason, @Nullable Double rate, int stopAfterFailures) {

	static final String APPLICATION = "application";

	private static final int DEFAULT_FAILURES = 20;

	private static final int MAX_REASON = 2000;

	/** A slower replay would look like a stall. */
	private static final double MIN_RATE = 0.1;

	public ActionRequest {
		DeadLetterException.checkLimit(limit);
		if (reason != null) {
			DeadLetterException.checkText("reason", reason);
		}
		if (reason != null && reason.length() > MAX_REASON) {
			throw DeadLetterException.invalid("'reason' must have at most " + MAX_REASON + " characters.");
		}
		if (rate != null && !(rate >= MIN_RATE && Double.isFinite(rate))) {
			throw DeadLetterException.invalid("'rate' must be at least " + MIN_RATE + ", but is " + rate + ".");
		}
		if (stopAfterFailures < 0) {
			throw DeadLetterException
				.invalid("'stopAfterFailures' must be at least 0, but is " + stopAfterFailures + ".");
		}
	}

	/** Ask in the application's name for all of a selection, at full speed. */
	public static ActionRequest of(DeadLetterAction.Kind kind, Selection selection) {
		return new ActionRequest(kind, selection, DeadLetters.ALL, APPLICATION, null, null, DEFAULT_FAILURES);
	}

	public ActionRequest limit(long limit) {
		return new ActionRequest(this.kind, this.selection, limit, this.principal, this.reason, this.rate,
				this.stopAfterFailures);
	}

	public ActionRequest by(String principal, @Nullable String reason) {
		return new ActionRequest(this.kind, this.selection, this.limit, principal, reason, this.rate,
				this.stopAfterFailures);
	}

	public ActionRequest rate(@Nullable Double rate) {
		return new ActionRequest(this.kind, this.selection, this.limit, this.principal, this.reason, rate,
				this.stopAfterFailures);
	}

	public ActionRequest stopAfterFailures(int failures) {
		return new ActionRequest(this.kind, this.selection, this.limit, this.principal, this.reason, this.rate,
				failures);
	}

}
