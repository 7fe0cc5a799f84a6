package io.github.asyncapikafka.internal.document;

/**
 * Thrown when the rest of a file cannot be read.
 */
final class UnreadableException extends RuntimeException {

	final int line;

	UnreadableException(int line, String message) {
		super(message);
		this.line = line;
	}

}
