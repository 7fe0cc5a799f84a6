package io.github.asyncapikafka.retry;

/**
 * The failure in the dead letter of a record that an operator has given up before it had
 * spent an attempt. One that has spent some keeps its last failure.
 *
 * @since 0.3.0
 */
@SuppressWarnings("serial")
public final class GivenUpException extends RuntimeException {

	/**
	 * Create an instance.
	 * @param message who has given the record up, and what it waited for
	 */
	public GivenUpException(String message) {
		super(message, null, false, false);
	}

}
