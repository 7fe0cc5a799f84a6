package io.github.asyncapikafka.deadletter;

import java.time.Instant;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;

import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.internal.journal.Entry;
import io.github.asyncapikafka.internal.journal.Intent;
import io.github.asyncapikafka.internal.journal.Lease;
import io.github.asyncapikafka.internal.journal.OffsetSet;
import io.github.asyncapikafka.internal.journal.Recovery;
import io.github.asyncapikafka.internal.journal.TurnTakenException;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Uuid;

import org.springframework.context.ApplicationEventPublisher;

/**
 * Starts actions once they have their operation's turn, and knows those of this instance.
 */
final class Actions {

	private static final Log logger = LogFactory.getLog(DeadLetterAction.class);

	private static final String SHUTDOWN = "The application is shutting down.";

	/** The latest of each operation. */
	private final Map<String, LocalAction> latest = new ConcurrentHashMap<>();

	private final Set<LocalAction> running = ConcurrentHashMap.newKeySet();

	private final Map<String, LongAdder> replayed = new ConcurrentHashMap<>();

	private final ApplicationEventPublisher events;

	private volatile boolean accepting;

	Actions(ApplicationEventPublisher events) {
		this.events = events;
	}

	LongAdder replayed(String operation) {
		return this.replayed.computeIfAbsent(operation, (id) -> new LongAdder());
	}

	DeadLetterAction of(Queues queues, OperationQueue queue, Entry entry) {
		LocalAction own = this.latest.get(queue.id());
		return (own != null && own.id().equals(entry.intent().id())) ? own : new RecordedAction(queues, queue, entry);
	}

	DeadLetterAction start(Queues queues, OperationQueue queue, ActionRequest request, Filter filter) {
		String obstacle = !this.accepting ? SHUTDOWN
				: (request.kind() == DeadLetterAction.Kind.REPLAY) ? Replay.obstacle(queues.bindings, queue) : null;
		if (obstacle != null) {
			throw new DeadLetterException(DeadLetterException.Reason.CONFLICT, obstacle);
		}
		Uuid dlqId = queues.spans(queue, queue.dlq()).of(queue.dlq()).topicId();
		queues.ensureJournal(queue);
		Intent intent = new Intent(Uuid.randomUuid().toString(), queue.scope(), dlqId,
				Intent.Effect.valueOf(request.kind().name()), request.principal(), request.reason(), filter.fields(),
				Instant.now());
		LocalAction action = new LocalAction(queue, intent, acquire(queues, queue, intent));
		this.latest.put(queue.id(), action);
		this.running.add(action);
		action.outcome.thenRun(() -> this.running.remove(action));
		if (!this.accepting) {
			action.stopBecause(SHUTDOWN);
		}
		Thread thread = new Thread(() -> action.run(() -> perform(action, queues, request, filter), (outcome) -> {
			ended(action, outcome);
			if (this.accepting && outcome.state() != Progress.State.FAILED) {
				queues.counts.recount(queue);
			}
		}), "asyncapi-dead-letter-action");
		thread.setDaemon(true);
		thread.start();
		return action;
	}

	private Lease acquire(Queues queues, OperationQueue queue, Intent intent) {
		try {
			return Lease.acquire(queues.journal(queue), intent, queue::covers, recovery(queues, queue));
		}
		catch (TurnTakenException ex) {
			throw new DeadLetterException(DeadLetterException.Reason.CONFLICT,
					"An action of %s on the dead letters of operation '%s' has been running since %s. Wait for it, or stop it."
						.formatted(Text.quote(ex.running().principal()), queue.id(), ex.running().startedAt()));
		}
	}

	Recovery recovery(Queues queues, OperationQueue queue) {
		return new Recovery(queues.journal(queue), (entry) -> {
			RecordedAction dead = new RecordedAction(queues, queue, entry);
			ended(dead, dead.progress());
		});
	}

	private boolean perform(LocalAction action, Queues queues, ActionRequest request, Filter filter) {
		if (action.isStopping()) {
			return false;
		}
		QueueView view = new Survey(queues, queues.cluster(action.queue),
				Map.of(action.queue, action.lease.contents().about(action.queue::covers)), System.nanoTime())
			.view(action.queue, action::isStopping);
		if (!view.dlq().topicId().equals(action.intent.dlqId())) {
			throw new KafkaException("The topic has just been created again");
		}
		OffsetSet chosen = new Matches(view, filter, Map.of(), action::isStopping).take(request.limit());
		if (action.isStopping()) {
			return false;
		}
		action.total = chosen.size();
		if (request.kind() != DeadLetterAction.Kind.REPLAY) {
			action.lease.markAll(chosen);
			return true;
		}
		return chosen.isEmpty() || new Replay(queues, action, request, chosen, replayed(action.operation())).run();
	}

	private void ended(DeadLetterAction action, Progress outcome) {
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

	void open() {
		this.accepting = true;
	}

	/**
	 * Stop the running actions and refuse new ones.
	 * @return completes once the journal has their ends
	 */
	CompletableFuture<?> close() {
		this.accepting = false;
		this.running.forEach((action) -> action.stopBecause(SHUTDOWN));
		return CompletableFuture
			.allOf(this.running.stream().map((action) -> action.outcome).toArray(CompletableFuture<?>[]::new));
	}

}
