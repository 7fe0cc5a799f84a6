package io.github.asyncapikafka.retry;

import org.springframework.kafka.support.serializer.DeserializationException;

/**
 * The failure of a record whose value matches none of its operation's messages, under
 * {@code validate-payload}. It goes to the DLQ without a call of the listener.
 *
 * @since 0.3.0
 */
public final class InvalidPayloadException extends DeserializationException {

	/**
	 * Create the failure of a record.
	 * @param violation the path and the rule that the value breaks. It is logged, so it
	 * must quote nothing of the value.
	 */
	public InvalidPayloadException(String violation) {
		super(violation, null, false, null);
	}

}
