package io.github.asyncapikafka.deadletter;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

import io.github.asyncapikafka.binding.ListenerBindings;
import io.github.asyncapikafka.cluster.ClusterAdmin;
import io.github.asyncapikafka.timing.Schedulers;
import io.github.asyncapikafka.topology.Topology;
import org.jspecify.annotations.Nullable;

import org.springframework.context.SmartLifecycle;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/**
 * Ties dead-letter operations to the application's lifecycle, and holds the figures that
 * health and meters show. Those never wait for a broker.
 */
public final class DeadLetterRuntime implements SmartLifecycle {

	private final Actions actions = new Actions();

	private final Supplier<Queues> factory;

	private volatile @Nullable Queues queues;

	private @Nullable ThreadPoolTaskScheduler scheduler;

	private @Nullable BacklogRefresh refresh;

	private boolean watched;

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
	public synchronized void watch() {
		this.watched = true;
		Queues queues = this.queues;
		if (queues != null && this.scheduler != null && this.refresh == null) {
			this.refresh = new BacklogRefresh(queues);
			this.scheduler.schedule(this.refresh, this.refresh);
		}
	}

	/**
	 * Return the latest counts.
	 * @return the backlog of each operation that has been counted, by its id
	 */
	public Map<String, Backlog> backlogs() {
		Queues queues = this.queues;
		return (queues != null) ? queues.counter.latest() : Map.of();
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

	synchronized Queues queues() {
		if (this.queues != null && this.queues.isOutdated()) {
			stopBackgroundWork();
			start();
		}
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
		if (!queues.all().isEmpty()) {
			this.scheduler = Schedulers.start("asyncapi-dead-letters");
			if (this.watched) {
				watch();
			}
			CursorRenewal renewal = new CursorRenewal(queues);
			this.scheduler.schedule(renewal, renewal);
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
		this.queues = null;
		CompletableFuture<?> stopped = this.actions.close();
		stopBackgroundWork();
		return stopped;
	}

	private void stopBackgroundWork() {
		if (this.scheduler != null) {
			this.scheduler.shutdown();
			this.scheduler = null;
		}
		if (this.refresh != null) {
			this.refresh.close();
			this.refresh = null;
		}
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
