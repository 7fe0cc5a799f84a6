package io.github.asyncapikafka.deadletter;

import java.time.Duration;
import java.time.Instant;

import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.internal.journal.Intent;
import org.jspecify.annotations.Nullable;

/**
 * A replay, a discard or a restore, on this instance or another, running or past.
 */
public abstract sealed class DeadLetterAction permits LocalAction, RecordedAction {

	final OperationQueue queue;

	final Intent intent;

	DeadLetterAction(OperationQueue queue, Intent intent) {
		this.queue = queue;
		this.intent = intent;
	}

	public String id() {
		return this.intent.id();
	}

	public String operation() {
		return this.queue.id();
	}

	public Kind kind() {
		return Kind.valueOf(this.intent.effect().name());
	}

	public String principal() {
		return this.intent.principal();
	}

	public @Nullable String reason() {
		return this.intent.reason();
	}

	public Selection selection() {
		return new Selection(this.intent.selection());
	}

	public Instant startedAt() {
		return this.intent.startedAt();
	}

	/**
	 * Return when the action ended, or was last heard of if its instance died.
	 * @return the time, or {@code null} while it runs
	 */
	public abstract @Nullable Instant endedAt();

	/**
	 * Return how far the action is known to have got, without waiting.
	 * @return its progress
	 */
	public abstract Progress progress();

	/**
	 * Wait for the action to end. It goes on if the wait ends first.
	 * @param timeout the longest time to wait
	 * @return its progress
	 */
	public abstract Progress await(Duration timeout);

	/**
	 * Ask the action to end after the record that the listener is working on.
	 */
	public void stop() {
		stop(ActionRequest.APPLICATION);
	}

	/**
	 * Ask, in somebody's name, for the action to end.
	 * @param principal who asks
	 */
	public abstract void stop(String principal);

	/** Return one line for a log, in which an operator's text stays text. */
	String describe(Progress progress) {
		String verb = switch (kind()) {
			case REPLAY -> "Replayed";
			case DISCARD -> "Discarded";
			case RESTORE -> "Restored";
		};
		return "%s %d of %d dead letters of operation '%s' from topic '%s' %s%s%s, %s%s".formatted(verb,
				progress.records(), progress.total(), Text.printable(operation()), this.queue.dlq(), progress.offsets(),
				(progress.state() == Progress.State.RUNNING) ? " so far" : "",
				(progress.failed() > 0) ? ", of which " + progress.failed() + " failed again" : "", origin(),
				(progress.problem() != null) ? ". " + Text.printable(progress.problem()) : "");
	}

	String origin() {
		String reason = reason();
		return "for %s (action %s, selection %s%s)".formatted(Text.quote(principal()), id(), selection(),
				(reason != null) ? ", reason " + Text.quote(reason) : "");
	}

	/**
	 * What an action does with dead letters.
	 */
	public enum Kind {

		/** Give them to the operation's listener, with a fresh set of attempts. */
		REPLAY,

		/** Set them aside. They stay in the DLQ. */
		DISCARD,

		/** Make discarded ones pending again. */
		RESTORE

	}

}
