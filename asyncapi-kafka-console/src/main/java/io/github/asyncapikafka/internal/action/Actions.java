package io.github.asyncapikafka.internal.action;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;

import io.github.asyncapikafka.deadletter.ActionRequest;
import io.github.asyncapikafka.deadletter.DeadLetterAction;
import io.github.asyncapikafka.deadletter.DeadLetterActionEvent;
import io.github.asyncapikafka.deadletter.DeadLetterException;
import io.github.asyncapikafka.deadletter.Progress;
import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.internal.index.Counts;
import io.github.asyncapikafka.internal.index.Filter;
import io.github.asyncapikafka.internal.index.Matches;
import io.github.asyncapikafka.internal.index.OperationQueue;
import io.github.asyncapikafka.internal.index.QueueMetadata;
import io.github.asyncapikafka.internal.index.QueueView;
import io.github.asyncapikafka.internal.index.Queues;
import io.github.asyncapikafka.internal.inspection.Deadline;
import io.github.asyncapikafka.internal.inspection.TopicOffsets;
import io.github.asyncapikafka.internal.journal.Contents;
import io.github.asyncapikafka.internal.journal.Entry;
import io.github.asyncapikafka.internal.journal.Intent;
import io.github.asyncapikafka.internal.journal.Lease;
import io.github.asyncapikafka.internal.journal.OffsetSet;
import io.github.asyncapikafka.internal.journal.Recovery;
import io.github.asyncapikafka.internal.timing.Schedulers;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Uuid;

import org.springframework.context.ApplicationEventPublisher;

/**
 * Starts actions once they hold their operation's lease, and knows those of this
 * instance.
 */
public final class Actions {

	private static final Log logger = LogFactory.getLog(DeadLetterAction.class);

	private static final Duration RECOUNT_TIME = Duration.ofSeconds(1);

	private static final String SHUTDOWN = "The application is shutting down.";

	/** The latest of each operation. */
	private final Map<String, LocalAction> latest = new ConcurrentHashMap<>();

	private final Set<LocalAction> running = ConcurrentHashMap.newKeySet();

	/** How many letters of each operation this instance has replayed. */
	private final Function<String, LongAdder> replayed;

	public final Queues queues;

	public final Counts counts;

	private final ApplicationEventPublisher events;

	private volatile boolean accepting = true;

	public Actions(Queues queues, ApplicationEventPublisher events, Function<String, LongAdder> replayed) {
		this.queues = queues;
		this.counts = new Counts(this.queues, this::of);
		this.replayed = replayed;
		this.events = events;
	}

	public DeadLetterAction of(OperationQueue queue, Entry entry) {
		LocalAction own = this.latest.get(queue.id());
		return (own != null && own.id().equals(entry.intent().id())) ? own
				: new RecordedAction(this.queues, queue, entry);
	}

	public DeadLetterAction start(OperationQueue queue, ActionRequest request, Filter filter) {
		String obstacle = !this.accepting ? SHUTDOWN : (request.kind() == DeadLetterAction.Kind.REPLAY)
				? Replay.obstacle(this.queues.bindings, queue) : null;
		if (obstacle != null) {
			throw new DeadLetterException(DeadLetterException.Reason.CONFLICT, obstacle);
		}
		Uuid dlqId = TopicOffsets.read(this.queues.clients(queue).admin(), List.of(queue.dlq()))
			.get(queue.dlq())
			.topicId();
		this.queues.ensureJournal(queue);
		Intent intent = new Intent(Uuid.randomUuid().toString(), queue.scope(), dlqId, request.kind(),
				request.principal(), request.reason(), filter.fields(), Instant.now(), request.value());
		LocalAction action = new LocalAction(queue, intent, Lease.acquire(this.queues.journal(queue), intent,
				queue::covers, recovery(queue), (other) -> busy(queue, other)));
		this.latest.put(queue.id(), action);
		this.running.add(action);
		action.outcome.thenRun(() -> this.running.remove(action));
		if (!this.accepting) {
			action.stopBecause(SHUTDOWN);
		}
		Schedulers.runOnce("asyncapi-dead-letter-action",
				() -> action.run(() -> perform(action, request, filter), (outcome) -> {
					ended(action, outcome);
					if (this.accepting && outcome.state() != Progress.State.FAILED) {
						this.counts.count(queue, () -> this.queues.view(queue, Deadline.in(RECOUNT_TIME)::hasPassed));
					}
				}));
		return action;
	}

	private static DeadLetterException busy(OperationQueue queue, Intent running) {
		return new DeadLetterException(DeadLetterException.Reason.CONFLICT,
				"An action of %s on the dead letters of operation '%s' is running. Wait for it, or stop it."
					.formatted(Text.quote(running.principal()), queue.id()));
	}

	/**
	 * Read an operation's journal, and close the actions in it whose instances have died.
	 */
	public Contents readJournal(OperationQueue queue) {
		Contents contents = this.queues.readJournal(queue);
		try {
			recovery(queue).closeSilent(contents);
		}
		catch (KafkaException ex) {
			logger.debug("A silent action cannot be closed now", ex);
		}
		return this.queues.journal(queue).contents().about(queue::covers);
	}

	Recovery recovery(OperationQueue queue) {
		return new Recovery(this.queues.journal(queue), (entry) -> {
			RecordedAction dead = new RecordedAction(this.queues, queue, entry);
			ended(dead, dead.progress());
		});
	}

	private boolean perform(LocalAction action, ActionRequest request, Filter filter) {
		if (action.isStopping()) {
			return false;
		}
		QueueView view = QueueMetadata
			.read(this.queues, this.queues.clients(action.queue).admin(), List.of(action.queue), System.nanoTime(),
					(queue) -> action.lease.contents().about(queue::covers))
			.view(action.queue, filter, action::isStopping);
		if (!view.dlq().topicId().equals(action.intent.dlqId())) {
			throw new KafkaException("The topic has just been created again");
		}
		Matches matches = new Matches(view, filter, Map.of(), action::isStopping);
		OffsetSet chosen = matches.take(request.limit());
		if (action.isStopping()) {
			return false;
		}
		if (!chosen.isEmpty()) {
			this.queues.witness(action.queue).beforeAction(view, matches.newest());
		}
		action.total = chosen.size();
		if (request.kind() != DeadLetterAction.Kind.REPLAY) {
			action.lease.markAll(chosen);
			return true;
		}
		return chosen.isEmpty()
				|| new Replay(this.queues, action, request, chosen, this.replayed.apply(action.operation())).run();
	}

	private void ended(JournalledAction action, Progress outcome) {
		if (outcome.problem() != null) {
			logger.warn(action.describe(outcome));
		}
		else {
			logger.info(action.describe(outcome));
		}
		try {
			this.events.publishEvent(new DeadLetterActionEvent(action, outcome));
		}
		catch (RuntimeException ex) {
			logger.error("A listener failed on the end of action " + action.id(), ex);
		}
	}

	/**
	 * Stop the running actions and refuse new ones.
	 * @return completes once the journal has their ends
	 */
	public CompletableFuture<?> close() {
		this.accepting = false;
		this.running.forEach((action) -> action.stopBecause(SHUTDOWN));
		return CompletableFuture
			.allOf(this.running.stream().map((action) -> action.outcome).toArray(CompletableFuture<?>[]::new));
	}

}
