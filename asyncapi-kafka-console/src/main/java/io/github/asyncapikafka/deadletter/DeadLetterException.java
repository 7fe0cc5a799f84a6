package io.github.asyncapikafka.deadletter;

import java.nio.charset.StandardCharsets;

/**
 * Thrown when a request for dead letters cannot be served.
 *
 * @since 0.1.0
 */
public final class DeadLetterException extends RuntimeException {

	private final Reason reason;

	public DeadLetterException(Reason reason, String message) {
		super(message);
		this.reason = reason;
	}

	/**
	 * Create the refusal of an argument.
	 * @param message what is wrong with it
	 * @return the exception
	 */
	public static DeadLetterException invalid(String message) {
		return new DeadLetterException(Reason.INVALID_REQUEST, message);
	}

	static void checkLimit(long limit) {
		if (limit < 1) {
			throw invalid("'limit' must be at least 1, but is " + limit + ".");
		}
	}

	/** Half a surrogate pair would make the history unreadable for tools such as jq. */
	static void checkText(String name, String text) {
		if (!StandardCharsets.UTF_8.newEncoder().canEncode(text)) {
			throw invalid("'" + name + "' must be Unicode text, but has half of a character.");
		}
	}

	public Reason getReason() {
		return this.reason;
	}

	/**
	 * Why a request cannot be served.
	 */
	public enum Reason {

		/** No such operation has a DLQ. */
		UNKNOWN_OPERATION,

		/** An argument is not valid. */
		INVALID_REQUEST,

		/** Another action is running, or the listener takes no records. */
		CONFLICT,

		/**
		 * The cluster does not answer or refuses, the journal is missing, or the
		 * application is not running.
		 */
		UNAVAILABLE,

		/**
		 * Editing is off, or the caller may not edit.
		 * @since 0.3.0
		 */
		FORBIDDEN

	}

}
