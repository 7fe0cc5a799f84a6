package io.github.asyncapikafka.deadletter;

import java.util.List;
import java.util.TreeMap;

import org.jspecify.annotations.Nullable;

/**
 * Lists, replays and discards the dead letters of the document's operations. Methods ask
 * the cluster, and throw a {@link DeadLetterException} when they cannot do their job.
 */
public final class DeadLetters {

	/** The limit that takes every dead letter which is pending at the start. */
	public static final long ALL = Long.MAX_VALUE;

	private final DeadLetterRuntime runtime;

	public DeadLetters(DeadLetterRuntime runtime) {
		this.runtime = runtime;
	}

	/**
	 * Count the pending dead letters of every operation that has a DLQ.
	 * @return the counts, sorted by operation
	 */
	public List<Backlog> backlogs() {
		Queues queues = this.runtime.queues();
		try (Readers readers = queues.readers()) {
			queues.counter.countAll(readers);
		}
		return List.copyOf(new TreeMap<>(queues.counter.latest()).values());
	}

	/**
	 * List pending dead letters, oldest first. A page ends early at 1,000 records or 4
	 * MiB.
	 * @param operation the operation's id
	 * @param limit the most records to return
	 * @param after {@link DeadLetterPage#next()} of the page before, or {@code null}
	 * @return the page
	 */
	public DeadLetterPage list(String operation, int limit, @Nullable String after) {
		Queues queues = this.runtime.queues();
		OperationQueue queue = queues.get(operation);
		checkLimit(limit);
		Listing listing = Listing.of(limit, after);
		return queues.read(queue, (pending, readers) -> listing.read(queue, pending, readers));
	}

	/**
	 * Start giving the oldest dead letters to the operation's listener. One that fails
	 * again goes through the retry topics and back to the DLQ.
	 * @param operation the operation's id
	 * @param limit the most records to replay, or {@link #ALL}
	 * @return the running replay
	 */
	public DeadLetterAction replay(String operation, long limit) {
		return start(DeadLetterAction.Kind.REPLAY, operation, limit);
	}

	/**
	 * Start moving the cursor past the oldest dead letters. Nothing is deleted.
	 * @param operation the operation's id
	 * @param limit the most records to discard, or {@link #ALL}
	 * @return the running discard
	 */
	public DeadLetterAction discard(String operation, long limit) {
		return start(DeadLetterAction.Kind.DISCARD, operation, limit);
	}

	/**
	 * Find the records that a replay or a discard would take, and change nothing.
	 * @param operation the operation's id
	 * @param limit the most records to take, or {@link #ALL}
	 * @return the progress that such an action would end with
	 */
	public Progress dryRun(String operation, long limit) {
		Queues queues = this.runtime.queues();
		OperationQueue queue = queues.get(operation);
		checkLimit(limit);
		Tally chosen = queues.read(queue,
				(pending, readers) -> OldestFirst.choose(queue, pending, readers, limit, () -> false));
		return new Progress(Progress.State.DONE, chosen.count(), chosen.count(), chosen.offsets(), null);
	}

	/**
	 * Return the replay or discard that this instance started last.
	 * @param operation the operation's id
	 * @return the action, running or not, or {@code null} if there was none
	 */
	public @Nullable DeadLetterAction lastAction(String operation) {
		return this.runtime.actions().latest(this.runtime.queues().get(operation).id());
	}

	private DeadLetterAction start(DeadLetterAction.Kind kind, String operation, long limit) {
		Queues queues = this.runtime.queues();
		OperationQueue queue = queues.get(operation);
		checkLimit(limit);
		return this.runtime.actions().start(kind, queues, queue, limit);
	}

	private static void checkLimit(long limit) {
		if (limit < 1) {
			throw new DeadLetterException(DeadLetterException.Reason.INVALID_REQUEST,
					"'limit' must be at least 1, but is " + limit + ".");
		}
	}

}
