package io.github.asyncapikafka.deadletter;

import org.jspecify.annotations.Nullable;

/**
 * What to do with a running operation.
 *
 * @param kind what to do
 * @param selection with which waiting records, for {@code retry-now} and {@code give-up}
 * @param limit the most of them to take, oldest first
 * @param rate the whole group's records a second, for a throttle that sets one
 * @param principal who asks
 * @param reason why
 * @since 0.3.0
 */
public record SteeringRequest(SteeringAction.Kind kind, Selection selection, long limit, @Nullable Double rate,
		String principal, @Nullable String reason) {

	/** One record a day. */
	private static final double MIN_RATE = 1.0 / 86_400;

	public SteeringRequest {
		DeadLetterException.checkLimit(limit);
		ActionRequest.checkReason(reason);
		if (!kind.takesRecords() && (!selection.fields().isEmpty() || limit != Long.MAX_VALUE)) {
			throw DeadLetterException
				.invalid("A " + kind + " is of the whole operation, so it takes no selection and no 'limit'.");
		}
		if (rate != null && kind != SteeringAction.Kind.THROTTLE) {
			throw DeadLetterException.invalid("A " + kind + " takes no 'rate'.");
		}
		if (rate != null && !(rate >= MIN_RATE && Double.isFinite(rate))) {
			throw DeadLetterException.invalid("'rate' must be at least one record a day. To stop all records, pause.");
		}
	}

	/** Ask for no main record or retry to run until a {@link #resume()}. */
	public static SteeringRequest pause() {
		return of(SteeringAction.Kind.PAUSE, Selection.ALL, null);
	}

	public static SteeringRequest resume() {
		return of(SteeringAction.Kind.RESUME, Selection.ALL, null);
	}

	/**
	 * Ask for another rate than the operation's {@code rate-limit}.
	 * @param perSecond the whole group's records a second, or {@code null} to go back to
	 * the {@code rate-limit}
	 * @return the request
	 */
	public static SteeringRequest throttle(@Nullable Double perSecond) {
		return of(SteeringAction.Kind.THROTTLE, Selection.ALL, perSecond);
	}

	/** Ask for waiting records to run now, other than those behind their key. */
	public static SteeringRequest retryNow(Selection selection) {
		return of(SteeringAction.Kind.RETRY_NOW, selection, null);
	}

	/** Ask for waiting records to go to the DLQ now. */
	public static SteeringRequest giveUp(Selection selection) {
		return of(SteeringAction.Kind.GIVE_UP, selection, null);
	}

	private static SteeringRequest of(SteeringAction.Kind kind, Selection selection, @Nullable Double rate) {
		return new SteeringRequest(kind, selection, Long.MAX_VALUE, rate, ActionRequest.APPLICATION, null);
	}

	public SteeringRequest limit(long limit) {
		return new SteeringRequest(this.kind, this.selection, limit, this.rate, this.principal, this.reason);
	}

	public SteeringRequest by(String principal, @Nullable String reason) {
		return new SteeringRequest(this.kind, this.selection, this.limit, this.rate, principal, reason);
	}

}
