package io.github.asyncapikafka.internal.action;

import java.time.Duration;
import java.time.Instant;
import java.util.Objects;

import io.github.asyncapikafka.deadletter.Progress;
import io.github.asyncapikafka.internal.index.OperationQueue;
import io.github.asyncapikafka.internal.index.Queues;
import io.github.asyncapikafka.internal.inspection.Deadline;
import io.github.asyncapikafka.internal.journal.Entry;
import org.jspecify.annotations.Nullable;

/**
 * An action that this instance knows from the journal.
 */
final class RecordedAction extends JournalledAction {

	private static final Duration POLL_INTERVAL = Duration.ofMillis(100);

	private final Queues queues;

	private volatile Entry entry;

	RecordedAction(Queues queues, OperationQueue queue, Entry entry) {
		super(queue, entry.intent());
		this.queues = queues;
		this.entry = entry;
	}

	@Override
	public @Nullable Instant endedAt() {
		return (this.entry.status().state() == Progress.State.RUNNING) ? null : this.entry.lastHeard();
	}

	@Override
	public Progress progress() {
		if (!this.entry.hasEnded()) {
			this.entry = Objects.requireNonNullElse(this.queues.journal(this.queue).contents().find(id()), this.entry);
		}
		Entry entry = this.entry;
		return entry.status().progress(entry.letters());
	}

	@Override
	public Progress await(Duration timeout) {
		Deadline deadline = Deadline.in(timeout);
		while (progress().state() == Progress.State.RUNNING && !deadline.hasPassed()) {
			deadline.pause(POLL_INTERVAL);
			this.queue.attempt(() -> this.queues.readJournal(this.queue));
		}
		return progress();
	}

	@Override
	public void stop(String principal) {
		if (progress().state() == Progress.State.RUNNING) {
			this.queue.attempt(() -> this.queues.journal(this.queue).requestStop(id(), principal));
		}
	}

}
