package io.github.asyncapikafka.deadletter;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Starts replays and discards, one at a time for each operation.
 */
final class Actions {

	private static final String SHUTDOWN = "The application is shutting down.";

	private final Map<String, DeadLetterAction> latest = new ConcurrentHashMap<>();

	private final Map<String, Long> replayedEarlier = new HashMap<>();

	private boolean accepting;

	@Nullable DeadLetterAction latest(String operation) {
		return this.latest.get(operation);
	}

	synchronized long replayed(String operation) {
		DeadLetterAction action = latest(operation);
		return this.replayedEarlier.getOrDefault(operation, 0L)
				+ ((action != null && action.kind() == DeadLetterAction.Kind.REPLAY) ? action.done().count() : 0);
	}

	synchronized DeadLetterAction start(DeadLetterAction.Kind kind, Queues queues, OperationQueue queue, long limit) {
		String obstacle = obstacle(kind, queues, queue);
		if (obstacle != null) {
			throw new DeadLetterException(DeadLetterException.Reason.CONFLICT, obstacle);
		}
		DeadLetterAction action = new DeadLetterAction(kind, queue);
		this.replayedEarlier.put(queue.id(), replayed(queue.id()));
		this.latest.put(queue.id(), action);
		Thread thread = new Thread(
				() -> action.run(() -> queues.read(queue,
						(pending, readers) -> perform(action, queues, queue, limit, pending, readers))),
				"asyncapi-dead-letter-action");
		thread.setDaemon(true);
		thread.start();
		return action;
	}

	private @Nullable String obstacle(DeadLetterAction.Kind kind, Queues queues, OperationQueue queue) {
		DeadLetterAction running = latest(queue.id());
		if (!this.accepting) {
			return SHUTDOWN;
		}
		if (running != null && !running.outcome().isDone()) {
			return "An action on the dead letters of operation '%s' has been running since %s. Wait for it, or stop it."
				.formatted(queue.id(), running.startedAt());
		}
		return (kind == DeadLetterAction.Kind.REPLAY) ? Replay.obstacle(queues.bindings, queue) : null;
	}

	private static boolean perform(DeadLetterAction action, Queues queues, OperationQueue queue, long limit,
			BacklogCounter.Pending pending, Readers readers) {
		action.setTotal(Math.min(limit, pending.backlog().pending()));
		Consumer<Map<TopicPartition, Long>> cursor = (positions) -> queues.cursors.advance(queue, pending.state(),
				positions, readers);
		if (action.kind() == DeadLetterAction.Kind.REPLAY) {
			Map<TopicPartition, Range> ranges = (limit == DeadLetters.ALL) ? pending.ranges()
					: OldestFirst.choose(queue, pending, readers, limit, action::isStopping).ranges();
			if (action.isStopping()
					|| !(ranges.isEmpty() || new Replay(queues.bindings, queue, action, cursor).run(ranges))) {
				return false;
			}
		}
		else {
			Tally chosen = OldestFirst.choose(queue, pending, readers, limit, action::isStopping);
			if (action.isStopping()) {
				return false;
			}
			cursor.accept(chosen.ends());
			action.done().addAll(chosen.ranges(), chosen.count());
		}
		queues.counter.recount(queue, readers);
		return true;
	}

	synchronized void open() {
		this.accepting = true;
	}

	/**
	 * Stop the running actions and refuse new ones.
	 * @return completes once their cursors are stored
	 */
	synchronized CompletableFuture<?> close() {
		this.accepting = false;
		this.latest.values().forEach((action) -> action.stop(SHUTDOWN));
		return CompletableFuture
			.allOf(this.latest.values().stream().map(DeadLetterAction::outcome).toArray(CompletableFuture<?>[]::new));
	}

}
