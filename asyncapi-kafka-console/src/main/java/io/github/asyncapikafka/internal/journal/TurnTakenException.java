package io.github.asyncapikafka.internal.journal;

/**
 * Thrown when another action has an operation's turn.
 */
public final class TurnTakenException extends RuntimeException {

	private final transient Intent running;

	TurnTakenException(Intent running) {
		this.running = running;
	}

	public Intent running() {
		return this.running;
	}

}
