package io.github.asyncapikafka.cluster;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;

import io.github.asyncapikafka.topology.Topology;
import org.jspecify.annotations.Nullable;

/**
 * Inspects the application's topics every few seconds on one thread, and answers from the
 * latest inspection without ever waiting for a broker.
 */
public final class ClusterMonitor {

	private final Cluster cluster;

	private final Topology topology;

	private final Duration interval;

	private volatile @Nullable Watch watch;

	private @Nullable Thread thread;

	/**
	 * Create an instance, which a {@link StartupCheck} starts and stops.
	 * @param topology the application's topology
	 * @param admin the way to the cluster
	 * @param createTopics whether missing owned topics are created
	 * @param interval the time between inspections
	 */
	public ClusterMonitor(Topology topology, ClusterAdmin admin, boolean createTopics, Duration interval) {
		this.cluster = new Cluster(admin, UsedTopic.in(topology), createTopics);
		this.topology = topology;
		this.interval = interval;
	}

	/**
	 * Return what the latest inspection says.
	 * @return the status, or {@code null} while the application is not running
	 */
	public @Nullable ClusterStatus status() {
		Watch watch = this.watch;
		return (watch != null) ? watch.status() : null;
	}

	Cluster cluster() {
		return this.cluster;
	}

	synchronized void start(Inspection first, List<Clients.Listener> listeners) {
		Watch watch = new Watch(this.cluster, first, this.interval,
				new AbandonedRetryTopics(this.cluster.admin(), this.topology, listeners));
		this.watch = watch;
		this.thread = new Thread(watch, "asyncapi-kafka-monitor");
		this.thread.setDaemon(true);
		this.thread.start();
	}

	synchronized void stop() {
		this.watch = null;
		if (this.thread != null) {
			this.thread.interrupt();
			try {
				// Otherwise it could open the Admin client again after that is closed.
				this.thread.join(TimeUnit.SECONDS.toMillis(2));
			}
			catch (InterruptedException ex) {
				Thread.currentThread().interrupt();
			}
			this.thread = null;
		}
	}

}
