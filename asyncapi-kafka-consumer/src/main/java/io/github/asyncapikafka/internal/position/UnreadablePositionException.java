package io.github.asyncapikafka.internal.position;

/**
 * Says that a commit has a position, and that nobody will be able to read it.
 */
public final class UnreadablePositionException extends RuntimeException {

	public UnreadablePositionException(String cause) {
		super(cause, null, false, false);
	}

}
