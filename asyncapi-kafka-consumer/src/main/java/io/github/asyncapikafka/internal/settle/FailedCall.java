package io.github.asyncapikafka.internal.settle;

import java.time.Duration;

import io.github.asyncapikafka.retry.Verdict;

/**
 * Why a record's call has failed.
 *
 * @param cause the exception
 * @param verdict what that says about the record
 * @param timedOut whether the call has run into a time-out, which makes it costly to
 * repeat
 * @param scope runs what belongs to the same attempt, such as its log line, in the call's
 * observation
 */
public record FailedCall(Throwable cause, Verdict verdict, boolean timedOut,
		java.util.function.Consumer<Runnable> scope) {

	boolean isUnavailable() {
		return this.verdict.kind() == Verdict.Kind.UNAVAILABLE;
	}

	/**
	 * Return the milliseconds that its verdict names, or 0.
	 */
	long namedDelay() {
		Duration delay = this.verdict.delay();
		return (delay != null) ? delay.toMillis() : 0;
	}

	/**
	 * Return the class of the exception's root cause, as a stored position names it.
	 */
	String causeName() {
		Throwable root = this.cause;
		for (int depth = 0; depth < 16 && root.getCause() != null; depth++) {
			root = root.getCause();
		}
		return root.getClass().getSimpleName();
	}

}
