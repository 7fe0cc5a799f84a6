package io.github.asyncapikafka.deadletter;

import java.util.regex.Pattern;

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
 * @param value what a replay of one letter gives the listener in place of its value
 * @since 0.2.0
 */
public record ActionRequest(DeadLetterAction.Kind kind, Selection selection, long limit, String principal,
		@Nullable String reason, @Nullable Double rate, int stopAfterFailures, byte @Nullable [] value) {

	static final String APPLICATION = "application";

	private static final int DEFAULT_FAILURES = 20;

	private static final int MAX_REASON = 2000;

	/** A slower replay would look like a stall. */
	private static final double MIN_RATE = 0.1;

	private static final Pattern INVISIBLE = Pattern.compile("[\\p{Z}\\p{Cc}\\p{Cf}]*+");

	private static final Pattern ONE_POSITION = Pattern.compile("\\s*\\d{1,9}:\\d{1,18}\\s*");

	public ActionRequest {
		DeadLetterException.checkLimit(limit);
		checkReason(reason);
		if (value != null && (kind != DeadLetterAction.Kind.REPLAY
				|| !ONE_POSITION.matcher(selection.fields().getOrDefault("offsets", "")).matches())) {
			throw DeadLetterException
				.invalid("'value' is only for a replay with one position in 'offsets', such as 0:17.");
		}
		value = (value != null) ? value.clone() : null;
		if (rate != null && !(rate >= MIN_RATE && Double.isFinite(rate))) {
			throw DeadLetterException.invalid("'rate' must be at least " + MIN_RATE + ", but is " + rate + ".");
		}
		if (stopAfterFailures < 0) {
			throw DeadLetterException
				.invalid("'stopAfterFailures' must be at least 0, but is " + stopAfterFailures + ".");
		}
	}

	/** Create a request that changes no value. */
	public ActionRequest(DeadLetterAction.Kind kind, Selection selection, long limit, String principal,
			@Nullable String reason, @Nullable Double rate, int stopAfterFailures) {
		this(kind, selection, limit, principal, reason, rate, stopAfterFailures, null);
	}

	/** Ask in the application's name for all of a selection, at full speed. */
	public static ActionRequest of(DeadLetterAction.Kind kind, Selection selection) {
		return new ActionRequest(kind, selection, DeadLetters.ALL, APPLICATION, null, null, DEFAULT_FAILURES);
	}

	public ActionRequest limit(long limit) {
		return new ActionRequest(this.kind, this.selection, limit, this.principal, this.reason, this.rate,
				this.stopAfterFailures, this.value);
	}

	public ActionRequest by(String principal, @Nullable String reason) {
		return new ActionRequest(this.kind, this.selection, this.limit, principal, reason, this.rate,
				this.stopAfterFailures, this.value);
	}

	public ActionRequest rate(@Nullable Double rate) {
		return new ActionRequest(this.kind, this.selection, this.limit, this.principal, this.reason, rate,
				this.stopAfterFailures, this.value);
	}

	public ActionRequest stopAfterFailures(int failures) {
		return new ActionRequest(this.kind, this.selection, this.limit, this.principal, this.reason, this.rate,
				failures, this.value);
	}

	/**
	 * Replay the one letter that {@code offsets} selects with another value. That needs
	 * {@code asyncapi.kafka.dead-letters.editing=true} and a reason.
	 * @param value the bytes that the listener's deserializer is given, or {@code null}
	 * for the letter's own
	 * @return the changed request
	 * @since 0.3.0
	 */
	public ActionRequest value(byte @Nullable [] value) {
		return new ActionRequest(this.kind, this.selection, this.limit, this.principal, this.reason, this.rate,
				this.stopAfterFailures, value);
	}

	static void checkReason(@Nullable String reason) {
		if (reason != null) {
			DeadLetterException.checkText("reason", reason);
		}
		if (reason != null && INVISIBLE.matcher(reason).matches()) {
			throw DeadLetterException.invalid("'reason' is blank. Say why, or leave it out.");
		}
		if (reason != null && reason.length() > MAX_REASON) {
			throw DeadLetterException.invalid("'reason' must have at most " + MAX_REASON + " characters.");
		}
	}

}
