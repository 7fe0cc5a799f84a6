package io.github.asyncapikafka.deadletter;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

import io.github.asyncapikafka.cluster.ClusterAdmin;
import io.github.asyncapikafka.internal.binding.ListenerBindings;
import io.github.asyncapikafka.internal.forward.Forwarder;
import io.github.asyncapikafka.internal.timing.Schedulers;
import io.github.asyncapikafka.topology.Topology;
import org.jspecify.annotations.Nullable;

import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.SmartLifecycle;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/**
 * Ties dead-letter operations to the application's lifecycle, and holds the figures that
 * health and meters show. Those never wait for a broker.
 */
public final class DeadLetterRuntime implements SmartLifecycle {

	private final Actions actions;

	private final Supplier<Queues> factory;

	private volatile @Nullable Queues queues;

	private @Nullable ThreadPoolTaskScheduler scheduler;

	private volatile boolean watched;

	/**
	 * Create an instance.
	 * @param topology the application's topology
	 * @param bindings its listeners
	 * @param admin the way to the cluster
	 * @param settings how it uses the cluster
	 * @param events is given a {@link DeadLetterActionEvent} for each action
	 */
	public DeadLetterRuntime(Topology topology, ListenerBindings bindings, ClusterAdmin admin, Settings settings,
			ApplicationEventPublisher events) {
		Actions actions = new Actions(events);
		this.actions = actions;
		this.factory = () -> new Queues(topology, bindings, admin, settings, actions);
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
		Queues queues = this.queues;
		return (queues != null) ? queues.counts.latest() : Map.of();
	}

	/**
	 * Return how many dead letters this instance has replayed.
	 * @param operation the operation's id
	 * @return the number since the application started
	 */
	public long replayed(String operation) {
		return this.actions.replayed(operation).sum();
	}

	/**
	 * Return how many pending dead letters this instance has seen the DLQ delete.
	 * @param operation the operation's id
	 * @return the number since the application started
	 */
	public long expired(String operation) {
		Queues queues = this.queues;
		return (queues != null) ? queues.counts.expiry(operation).total() : 0;
	}

	Queues queues() {
		Queues queues = this.queues;
		if (queues == null) {
			throw new DeadLetterException(DeadLetterException.Reason.UNAVAILABLE,
					"Dead letters can be reached only while the application is running.");
		}
		return queues;
	}

	@Override
	public synchronized void start() {
		Queues queues = this.factory.get();
		this.actions.open();
		this.queues = queues;
		if (queues.hasDlqs()) {
			Housekeeping housekeeping = new Housekeeping(queues, () -> this.watched);
			this.scheduler = Schedulers.start("asyncapi-dead-letters");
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
		Queues queues = this.queues;
		this.queues = null;
		CompletableFuture<?> stopped = this.actions.close();
		if (this.scheduler != null) {
			this.scheduler.shutdown();
			this.scheduler = null;
		}
		return (queues != null) ? stopped.thenRun(queues.connections::close) : stopped;
	}

	@Override
	public boolean isRunning() {
		return this.queues != null;
	}

	@Override
	public int getPhase() {
		// A replay ends before the listener that it feeds is stopped
		return AbstractMessageListenerContainer.DEFAULT_PHASE + 1;
	}

	/**
	 * How the application uses the cluster.
	 *
	 * @param consumer the consumer settings for an operation without a listener
	 * @param forwarder gives the producer settings that go with a consumer's
	 * @param createTopics whether it creates the topics that it owns
	 */
	public record Settings(Supplier<Map<String, Object>> consumer, Forwarder forwarder, boolean createTopics) {
	}

}
