package io.github.asyncapikafka.deadletter;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;

import io.github.asyncapikafka.internal.action.Actions;
import io.github.asyncapikafka.internal.action.Editing;
import io.github.asyncapikafka.internal.action.Housekeeping;
import io.github.asyncapikafka.internal.flow.Flows;
import io.github.asyncapikafka.internal.index.Queues;
import io.github.asyncapikafka.internal.steering.SteeringRuntime;
import io.github.asyncapikafka.internal.timing.Schedulers;
import org.jspecify.annotations.Nullable;

import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.SmartLifecycle;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/**
 * Ties dead letters to the application's lifecycle, and holds the figures that health and
 * meters show. Those never wait for a broker. The starter makes this bean, and a
 * {@link DeadLetters} is made from it.
 *
 * @since 0.1.0
 */
public final class DeadLetterRuntime implements SmartLifecycle {

	private final Map<String, LongAdder> replayed = new ConcurrentHashMap<>();

	private final Supplier<Actions> factory;

	private final Flows flows;

	final Editing editing;

	final SteeringRuntime steering;

	/** What is open while the application runs. */
	private volatile @Nullable Actions actions;

	private @Nullable ThreadPoolTaskScheduler scheduler;

	private volatile boolean watched;

	/**
	 * Create an instance. This is not API.
	 * @param queues opens the operations' queues, at each start
	 * @param flows counts waiting retries, on the thread that counts dead letters
	 * @param steering follows what operators do to running operations
	 * @param editing says whether a letter may be replayed with another value
	 * @param events is given a {@link DeadLetterActionEvent} for each action
	 */
	public DeadLetterRuntime(Supplier<Queues> queues, Flows flows, SteeringRuntime steering, Editing editing,
			ApplicationEventPublisher events) {
		this.editing = editing;
		this.steering = steering;
		this.factory = () -> new Actions(queues.get(), events, this::replayCounter);
		this.flows = flows;
	}

	/**
	 * Count dead letters in the background from now on.
	 */
	public void watch() {
		this.watched = true;
	}

	/**
	 * Return the latest counts.
	 * @return the backlog of each operation that has been counted, by its id
	 */
	public Map<String, Backlog> backlogs() {
		Actions actions = this.actions;
		return (actions != null) ? actions.counts.latest() : Map.of();
	}

	/**
	 * Return how many dead letters this instance has replayed.
	 * @param operation the operation's id
	 * @return the number since the application started
	 */
	public long replayed(String operation) {
		return replayCounter(operation).sum();
	}

	private LongAdder replayCounter(String operation) {
		return this.replayed.computeIfAbsent(operation, (id) -> new LongAdder());
	}

	/**
	 * Return how many pending dead letters this instance has seen the DLQ delete.
	 * @param operation the operation's id
	 * @return the number since the application started
	 */
	public long expired(String operation) {
		Actions actions = this.actions;
		return (actions != null) ? actions.queues.expiry(operation).total() : 0;
	}

	Actions actions() {
		Actions actions = this.actions;
		if (actions == null) {
			throw new DeadLetterException(DeadLetterException.Reason.UNAVAILABLE,
					"Dead letters can be reached only while the application is running.");
		}
		return actions;
	}

	@Override
	public synchronized void start() {
		Actions actions = this.factory.get();
		this.actions = actions;
		if (!this.flows.operations().isEmpty()) {
			Housekeeping housekeeping = new Housekeeping(actions, () -> this.watched);
			this.scheduler = Schedulers.start("asyncapi-dead-letters");
			this.flows.start(this.scheduler);
			this.scheduler.schedule(housekeeping, housekeeping);
		}
	}

	@Override
	public void stop() {
		shutDown().join();
	}

	@Override
	public void stop(Runnable callback) {
		shutDown().thenRun(callback);
	}

	private synchronized CompletableFuture<?> shutDown() {
		Actions actions = this.actions;
		this.actions = null;
		if (actions == null) {
			return CompletableFuture.completedFuture(null);
		}
		CompletableFuture<?> stopped = actions.close();
		if (this.scheduler != null) {
			this.scheduler.shutdown();
		}
		this.flows.stop();
		return stopped.thenRun(actions.queues::close);
	}

	@Override
	public boolean isRunning() {
		return this.actions != null;
	}

	@Override
	public int getPhase() {
		// A replay must end before the listener that it feeds is stopped
		return AbstractMessageListenerContainer.DEFAULT_PHASE + 1;
	}

}
