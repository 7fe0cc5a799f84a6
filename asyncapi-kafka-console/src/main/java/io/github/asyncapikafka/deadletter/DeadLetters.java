package io.github.asyncapikafka.deadletter;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.action.Actions;
import io.github.asyncapikafka.internal.action.Lineage;
import io.github.asyncapikafka.internal.index.Filter;
import io.github.asyncapikafka.internal.index.Grouping;
import io.github.asyncapikafka.internal.index.Listing;
import io.github.asyncapikafka.internal.index.Matches;
import io.github.asyncapikafka.internal.index.OperationQueue;
import io.github.asyncapikafka.internal.index.QueueMetadata;
import io.github.asyncapikafka.internal.index.QueueView;
import io.github.asyncapikafka.internal.index.Snapshot;
import io.github.asyncapikafka.internal.inspection.Deadline;
import io.github.asyncapikafka.internal.journal.ActionStatus;
import io.github.asyncapikafka.internal.journal.OffsetSet;
import org.jspecify.annotations.Nullable;

/**
 * Finds the dead letters of the document's operations, and replays, discards and restores
 * them. Methods ask the cluster, and throw a {@link DeadLetterException} when they cannot
 * do their job.
 *
 * @since 0.1.0
 */
public final class DeadLetters {

	/** The limit that takes every dead letter which is selected at the start. */
	public static final long ALL = Long.MAX_VALUE;

	/** How long a list waits for a reading, before it shows what there is. */
	private static final Duration PATIENCE = Duration.ofSeconds(10);

	private static final Duration OVERVIEW_PATIENCE = Duration.ofSeconds(3);

	private final DeadLetterRuntime runtime;

	private final Masking masking;

	public DeadLetters(DeadLetterRuntime runtime) {
		this(runtime, Masking.NONE);
	}

	private DeadLetters(DeadLetterRuntime runtime, Masking masking) {
		this.runtime = runtime;
		this.masking = masking;
	}

	/**
	 * Return the same dead letters for somebody who must not see all of them.
	 * @param masking hides parts from lists, searches and exports
	 * @return the masked view
	 */
	public DeadLetters masked(Masking masking) {
		return new DeadLetters(this.runtime, masking);
	}

	/**
	 * Return the controls of the running operations, with the same masking.
	 * @return the controls
	 * @since 0.3.0
	 */
	public Steering steering() {
		return new Steering(this.runtime.steering, this.masking);
	}

	/**
	 * Return the operations that have a DLQ, without asking the cluster.
	 * @return their ids, sorted
	 */
	public List<String> operations() {
		return this.runtime.actions().queues.all().stream().map(OperationQueue::id).toList();
	}

	/**
	 * Count the pending dead letters of every operation that has a DLQ.
	 * @return the counts, sorted by operation
	 */
	public List<Backlog> backlogs() {
		Actions actions = this.runtime.actions();
		Map<OperationQueue, QueueMetadata> metadata = actions.queues.metadata();
		Deadline deadline = Deadline.in(OVERVIEW_PATIENCE);
		return metadata.keySet()
			.stream()
			.map((queue) -> actions.counts.count(queue,
					() -> Objects.requireNonNull(metadata.get(queue)).view(queue, deadline::hasPassed)))
			.toList();
	}

	/**
	 * List pending dead letters, as {@link #list(String, Selection, int, String)} does.
	 */
	public DeadLetterPage list(String operation, int limit, @Nullable String after) {
		return list(operation, Selection.ALL, limit, after);
	}

	/**
	 * List dead letters, oldest first. A page ends early at 1,000 records, at 4 MiB, or
	 * when a search has taken ten seconds.
	 * @param operation the operation's id
	 * @param selection the letters
	 * @param limit the most records to return
	 * @param after {@link DeadLetterPage#next()} of the page before, or {@code null}
	 * @return the page
	 */
	public DeadLetterPage list(String operation, Selection selection, int limit, @Nullable String after) {
		return with(operation, (actions, queue) -> {
			DeadLetterException.checkLimit(limit);
			Map<Integer, Long> positions = Listing.positions(after);
			Filter filter = new Filter(operation, selection, this.masking);
			BooleanSupplier giveUp = Deadline.in(PATIENCE)::hasPassed;
			QueueView view = actions.queues.view(queue, filter, giveUp);
			return new Listing(view, this.masking, new Matches(view, filter, positions, giveUp)).page(limit,
					actions.counts.count(view));
		});
	}

	/**
	 * Group dead letters by their exception and the place that threw it.
	 * @param operation the operation's id
	 * @param selection the letters
	 * @return the groups
	 */
	public CauseReport causes(String operation, Selection selection) {
		return with(operation, (actions, queue) -> {
			Filter filter = new Filter(operation, selection, this.masking);
			QueueView view = actions.queues.view(queue, filter, Deadline.in(PATIENCE)::hasPassed);
			return Grouping.report(view, selection, filter, actions.counts.count(view));
		});
	}

	/**
	 * Find one dead letter, in whatever state.
	 * @param operation the operation's id
	 * @param partition its partition in the DLQ
	 * @param offset its offset there
	 * @return the letter, or {@code null} if the operation has none there
	 */
	public @Nullable LetterHistory find(String operation, int partition, long offset) {
		return with(operation,
				(actions, queue) -> Optional.ofNullable(lineage(actions, queue).of(partition + ":" + offset)))
			.orElse(null);
	}

	/**
	 * Read all the dead letters of a selection, oldest first, a page at a time.
	 * @param operation the operation's id
	 * @param selection the letters
	 * @return those that are there now; the stream needs no closing
	 */
	public Stream<DeadLetter> export(String operation, Selection selection) {
		return with(operation, (actions, queue) -> {
			Filter filter = new Filter(operation, selection, this.masking);
			QueueView view = actions.queues.view(queue, filter, () -> false);
			return new Listing(view, this.masking, new Matches(view, filter, Map.of(), () -> false)).stream();
		});
	}

	/** Start replaying the oldest pending dead letters. */
	public DeadLetterAction replay(String operation, long limit) {
		return start(operation, ActionRequest.of(DeadLetterAction.Kind.REPLAY, Selection.ALL).limit(limit));
	}

	/** Start discarding the oldest pending dead letters. Nothing is deleted. */
	public DeadLetterAction discard(String operation, long limit) {
		return start(operation, ActionRequest.of(DeadLetterAction.Kind.DISCARD, Selection.ALL).limit(limit));
	}

	/**
	 * Start an action, unless any instance is running one for the operation.
	 * @param operation the operation's id
	 * @param request what to do with which letters
	 * @return the running action
	 */
	public DeadLetterAction start(String operation, ActionRequest request) {
		return with(operation, (actions, queue) -> {
			Filter filter = Filter.of(operation, request, this.masking);
			if (request.value() != null) {
				this.runtime.editing.check(request, () -> lineage(actions, queue));
				if (request.reason() == null) {
					throw DeadLetterException.invalid("A replay with another value needs a 'reason'.");
				}
			}
			filter.checkAction(() -> actions.queues.readJournal(queue));
			return actions.start(queue, request, filter);
		});
	}

	/** Return the progress that a replay or a discard of the oldest would end with. */
	public Progress dryRun(String operation, long limit) {
		return dryRun(operation, ActionRequest.of(DeadLetterAction.Kind.DISCARD, Selection.ALL).limit(limit))
			.progress();
	}

	/**
	 * Find the records that an action would take, and change nothing.
	 * @param operation the operation's id
	 * @param request the action
	 * @return their count, and the token that selects exactly them
	 */
	public Preview dryRun(String operation, ActionRequest request) {
		return with(operation, (actions, queue) -> {
			Filter filter = Filter.of(operation, request, this.masking);
			this.runtime.editing.check(request, () -> lineage(actions, queue));
			QueueView view = actions.queues.view(queue, filter, () -> false);
			OffsetSet chosen = new Matches(view, filter, Map.of(), () -> false).take(request.limit());
			return new Preview(
					new ActionStatus(Progress.State.DONE, chosen.size(), chosen.size(), 0, 0, null).progress(chosen),
					Snapshot.of(view, request.selection().state(filter.state()), chosen).token());
		});
	}

	/**
	 * Return the actions of all instances.
	 * @param operation the operation's id
	 * @return those that the journal has, newest first
	 */
	public List<DeadLetterAction> history(String operation) {
		return with(operation,
				(actions, queue) -> actions.readJournal(queue)
					.history()
					.stream()
					.map((entry) -> actions.of(queue, entry))
					.toList());
	}

	/**
	 * Return the action that any instance started last.
	 * @param operation the operation's id
	 * @return the action, running or not, or {@code null} if there was none
	 */
	public @Nullable DeadLetterAction lastAction(String operation) {
		return history(operation).stream().findFirst().orElse(null);
	}

	private Lineage lineage(Actions actions, OperationQueue queue) {
		// Letters are fetched by their position, which needs no index
		return new Lineage(actions, actions.queues.view(queue, () -> true), this.masking);
	}

	private <T> T with(String operation, BiFunction<Actions, OperationQueue, T> work) {
		Actions actions = this.runtime.actions();
		OperationQueue queue = actions.queues.get(operation);
		return queue.attempt(() -> work.apply(actions, queue));
	}

}
