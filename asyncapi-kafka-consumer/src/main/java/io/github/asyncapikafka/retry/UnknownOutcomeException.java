package io.github.asyncapikafka.retry;

import org.springframework.kafka.support.serializer.DeserializationException;

/**
 * The failure of a retry that may have run already, since its group's offsets were lost.
 * Like a record that cannot be decoded, it goes to the DLQ without a call of the
 * listener.
 *
 * @since 0.2.0
 */
public final class UnknownOutcomeException extends DeserializationException {

	/**
	 * Create the failure of a retry.
	 * @param last why its previous attempt failed
	 */
	public UnknownOutcomeException(FailureHeaders last) {
		super("The outcome of this retry is unknown, since the offsets of its group were lost. Replay it only if it has "
				+ "not taken effect. It had failed with " + last.exception() + ": " + last.message(), null, false,
				null);
	}

}
