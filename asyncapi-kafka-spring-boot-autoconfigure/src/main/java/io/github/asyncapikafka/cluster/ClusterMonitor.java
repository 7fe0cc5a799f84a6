package io.github.asyncapikafka.cluster;

import java.time.Duration;
import java.util.List;

import io.github.asyncapikafka.inspection.Inspection;
import io.github.asyncapikafka.inspection.UsedTopic;
import io.github.asyncapikafka.migration.AbandonedRetryTopics;
import io.github.asyncapikafka.timing.Schedulers;
import io.github.asyncapikafka.topology.Binding;
import io.github.asyncapikafka.topology.Topology;
import org.jspecify.annotations.Nullable;

import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/**
 * Inspects the application's topics every few seconds on one thread, and answers from the
 * latest inspection without ever waiting for a broker.
 */
public final class ClusterMonitor {

	private final Cluster cluster;

	private final Topology topology;

	private final Duration interval;

	private volatile @Nullable PeriodicInspection rounds;

	private @Nullable ThreadPoolTaskScheduler scheduler;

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
		PeriodicInspection rounds = this.rounds;
		return (rounds != null) ? rounds.status() : null;
	}

	Cluster cluster() {
		return this.cluster;
	}

	synchronized void start(Inspection first, List<Binding> listeners) {
		PeriodicInspection rounds = new PeriodicInspection(this.cluster, first, this.interval,
				new AbandonedRetryTopics(this.cluster.admin()::get, this.topology, listeners));
		this.rounds = rounds;
		this.scheduler = Schedulers.start("asyncapi-kafka-monitor");
		this.scheduler.schedule(rounds, rounds);
	}

	synchronized void stop() {
		this.rounds = null;
		if (this.scheduler != null) {
			this.scheduler.shutdown();
			this.scheduler = null;
		}
	}

}
