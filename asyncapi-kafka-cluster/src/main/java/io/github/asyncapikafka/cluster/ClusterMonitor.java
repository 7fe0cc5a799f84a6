package io.github.asyncapikafka.cluster;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

import io.github.asyncapikafka.internal.inspection.Inspection;
import io.github.asyncapikafka.internal.timing.Schedulers;
import io.github.asyncapikafka.topology.Topology;
import org.jspecify.annotations.Nullable;

import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/**
 * Inspects the application's topics every few seconds on one thread for each cluster, and
 * answers from the latest inspection without ever waiting for a broker.
 *
 * @since 0.1.0
 */
public final class ClusterMonitor {

	private final List<ThreadPoolTaskScheduler> schedulers = new ArrayList<>();

	private final ClusterAdmin admin;

	private final boolean createTopics;

	private final Topology topology;

	private final Duration interval;

	private volatile List<PeriodicInspection> rounds = List.of();

	/**
	 * Create an instance, which a {@link StartupCheck} starts and stops.
	 * @param topology the application's topology
	 * @param admin holds the cluster's client
	 * @param createTopics whether missing owned topics are created
	 * @param interval the time between inspections
	 */
	public ClusterMonitor(Topology topology, ClusterAdmin admin, boolean createTopics, Duration interval) {
		this.admin = admin;
		this.createTopics = createTopics;
		this.topology = topology;
		this.interval = interval;
	}

	/**
	 * Return what the latest inspection says.
	 * @return the status, or {@code null} while the application is not running
	 */
	public @Nullable ClusterStatus status() {
		return this.rounds.stream().map((round) -> round.status).reduce(ClusterStatus::and).orElse(null);
	}

	/**
	 * Return the topics in use that the latest inspection did not find.
	 * @return the command that creates each, by its name
	 */
	public Map<String, String> missingTopics() {
		Map<String, String> missing = new TreeMap<>();
		this.rounds.forEach((round) -> missing.putAll(round.missing));
		return missing;
	}

	List<Cluster> clusters(Clients clients) {
		return Cluster.of(this.topology, this.admin, clients, this.createTopics);
	}

	synchronized void start(List<Cluster> clusters, List<Inspection> first) {
		List<PeriodicInspection> started = new ArrayList<>();
		for (int i = 0; i < clusters.size(); i++) {
			Cluster cluster = clusters.get(i);
			PeriodicInspection rounds = new PeriodicInspection(cluster, first.get(i), this.interval, this.topology);
			ThreadPoolTaskScheduler scheduler = Schedulers.start("asyncapi-kafka-monitor");
			scheduler.schedule(rounds, rounds);
			this.schedulers.add(scheduler);
			started.add(rounds);
		}
		this.rounds = started;
	}

	synchronized void stop() {
		this.rounds = List.of();
		this.schedulers.forEach(ThreadPoolTaskScheduler::shutdown);
		this.schedulers.clear();
		this.admin.close();
	}

}
