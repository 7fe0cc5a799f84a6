package io.github.asyncapikafka.internal.action;

import java.time.Instant;

import io.github.asyncapikafka.deadletter.DeadLetterAction;
import io.github.asyncapikafka.deadletter.Progress;
import io.github.asyncapikafka.deadletter.Selection;
import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.internal.index.OperationQueue;
import io.github.asyncapikafka.internal.journal.Intent;
import org.jspecify.annotations.Nullable;

/**
 * An action that the journal has, whichever instance runs it.
 */
abstract sealed class JournalledAction extends DeadLetterAction permits LocalAction, RecordedAction {

	final OperationQueue queue;

	final Intent intent;

	JournalledAction(OperationQueue queue, Intent intent) {
		this.queue = queue;
		this.intent = intent;
	}

	@Override
	public String id() {
		return this.intent.id();
	}

	@Override
	public String operation() {
		return this.queue.id();
	}

	@Override
	public Kind kind() {
		return this.intent.kind();
	}

	@Override
	public String principal() {
		return this.intent.principal();
	}

	@Override
	public @Nullable String reason() {
		return this.intent.reason();
	}

	@Override
	public Selection selection() {
		return new Selection(this.intent.selection());
	}

	@Override
	public boolean isEdit() {
		return this.intent.value() != null;
	}

	@Override
	public Instant startedAt() {
		return this.intent.startedAt();
	}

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
		return "for %s (action %s, selection %s%s%s)".formatted(Text.quote(principal()), id(), selection(),
				isEdit() ? ", with another value" : "", (reason != null) ? ", reason " + Text.quote(reason) : "");
	}

}
