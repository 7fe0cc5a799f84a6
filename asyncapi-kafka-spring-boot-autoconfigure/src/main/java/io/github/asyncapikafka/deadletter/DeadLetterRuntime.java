package io.github.asyncapikafka.deadletter;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

import io.github.asyncapikafka.cluster.ClusterAdmin;
import io.github.asyncapikafka.retry.ListenerBindings;
import io.github.asyncapikafka.topology.Topology;
import org.jspecify.annotations.Nullable;

import org.springframework.context.SmartLifecycle;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;

/**
 * Ties dead-letter operations to the application's lifecycle, and holds the figures that
 * health and meters show. Those never wait for a broker.
 */
public final class DeadLetterRuntime implements SmartLifecycle {

	private final Actions actions = new Actions();

	private final Supplier<Queues> factory;

	private volatile @Nullable Queues queues;

	private volatile @Nullable Thread upkeep;

	private volatile boolean watched;

	/**
	 * Create an instance.
	 * @param topology the application's topology
	 * @param bindings its listeners
	 * @param admin the way to the cluster
	 * @param defaultConnection the consumer settings for an operation without a listener
	 */
	public DeadLetterRuntime(Topology topology, ListenerBindings bindings, ClusterAdmin admin,
			Supplier<Map<String, Object>> defaultConnection) {
		this.factory = () -> new Queues(topology, bindings, admin, defaultConnection);
	}

	/**
	 * Count dead letters in the background from now on.
	 */
	public void watch() {
		this.watched = true;
		LockSupport.unpark(this.upkeep);
	}

	/**
	 * Return the latest counts.
	 * @return the backlog of each operation that has been counted, by its id
	 */
	public Map<String, Backlog> backlogs() {
		Queues queues = this.queues;
		return (queues != null) ? queues.census.latest() : Map.of();
	}

	/**
	 * Return how many dead letters this instance has replayed.
	 * @param operation the operation's id
	 * @return the number since the application started
	 */
	public long replayed(String operation) {
		return this.actions.replayed(operation);
	}

	Actions actions() {
		return this.actions;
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
	public void start() {
		Queues queues = this.factory.get();
		this.actions.open();
		this.queues = queues;
		if (!queues.all().isEmpty()) {
			Thread thread = new Thread(new Upkeep(queues, () -> this.watched), "asyncapi-dead-letters");
			thread.setDaemon(true);
			thread.start();
			this.upkeep = thread;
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

	private CompletableFuture<?> shutDown() {
		this.queues = null;
		CompletableFuture<?> stopped = this.actions.close();
		Thread thread = this.upkeep;
		this.upkeep = null;
		if (thread != null) {
			thread.interrupt();
			try {
				// Otherwise it could open the Admin client again after that is closed
				thread.join(TimeUnit.SECONDS.toMillis(2));
			}
			catch (InterruptedException ex) {
				Thread.currentThread().interrupt();
			}
		}
		return stopped;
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

}
