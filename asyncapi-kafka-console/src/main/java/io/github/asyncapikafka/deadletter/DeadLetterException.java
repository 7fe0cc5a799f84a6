package io.github.asyncapikafka.deadletter;

import java.nio.charset.StandardCharsets;

import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/**
 * Thrown when a request for dead letters cannot be served.
 */
public final class DeadLetterException extends RuntimeException {

	private final Reason reason;

	public DeadLetterException(Reason reason, String message) {
		super(message);
		this.reason = reason;
	}

	static DeadLetterException invalid(String message) {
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

	static DeadLetterException unavailable(OperationQueue queue, Throwable cause) {
		String advice = (cause instanceof AuthorizationException)
				? "Allow Read on that topic and on group '%s', and Read and Write on topic '%s', as the current plan does."
					.formatted(queue.replayGroup(), queue.journal())
				: (cause instanceof UnknownTopicOrPartitionException)
						? "The topic does not exist and must be provisioned." : "Try again once the cause is mended.";
		DeadLetterException exception = new DeadLetterException(Reason.UNAVAILABLE,
				"The dead letters of operation '%s' in topic '%s' cannot be reached (%s: %s). %s".formatted(queue.id(),
						queue.dlq(), cause.getClass().getSimpleName(), cause.getMessage(), advice));
		exception.initCause(cause);
		return exception;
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
		UNAVAILABLE

	}

}
