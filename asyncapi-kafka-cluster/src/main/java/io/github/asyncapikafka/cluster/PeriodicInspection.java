package io.github.asyncapikafka.cluster;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CancellationException;
import java.util.stream.Collectors;

import io.github.asyncapikafka.inspection.TopicState;
import io.github.asyncapikafka.internal.inspection.AdminQueries;
import io.github.asyncapikafka.internal.inspection.Deadline;
import io.github.asyncapikafka.internal.inspection.ErrorTopicRules;
import io.github.asyncapikafka.internal.inspection.Inspection;
import io.github.asyncapikafka.internal.inspection.KafkaCommands;
import io.github.asyncapikafka.internal.inspection.UsedTopic;
import io.github.asyncapikafka.internal.migration.AbandonedRetryTopics;
import io.github.asyncapikafka.topology.Topic;
import io.github.asyncapikafka.topology.Topology;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;

import org.springframework.scheduling.Trigger;
import org.springframework.scheduling.TriggerContext;

/**
 * Inspects one cluster again and again for the {@link ClusterMonitor}, and says when the
 * next inspection is due.
 */
final class PeriodicInspection implements Runnable, Trigger {

	private static final Log logger = LogFactory.getLog(ClusterMonitor.class);

	private static final Duration TIMEOUT = Duration.ofSeconds(4);

	/** Settings are some thirty times the size of a topic's description. */
	private static final int ROUNDS_PER_SETTINGS_READ = 4;

	/** Time for an operator who deletes an owned topic to create it as they want it. */
	private static final int ROUNDS_BEFORE_RECREATING = 10;

	private final Cluster cluster;

	private final Duration interval;

	private final Topology topology;

	private final Map<String, Uuid> ids = new HashMap<>();

	/** The state of each topic when it was last seen to exist. */
	private final Map<String, TopicState> lastSeen = new HashMap<>();

	private final Set<String> recreated = new TreeSet<>();

	private Inspection inspection;

	private String servers = "";

	private long round;

	private int searchesLeft = 5;

	private int troubledRounds;

	private int roundsWithOwnedMissing;

	private Set<String> logged = Set.of();

	private @Nullable String creationFailure;

	/** What the latest inspection says. The monitor reads it on any thread. */
	volatile ClusterStatus status;

	/** The command that creates each missing topic, by its name. */
	volatile Map<String, String> missing = Map.of();

	PeriodicInspection(Cluster cluster, Inspection first, Duration interval, Topology topology) {
		this.cluster = cluster;
		this.interval = interval;
		this.topology = topology;
		this.inspection = first;
		this.status = assess();
		publish(this.status);
	}

	@Override
	public Instant nextExecution(TriggerContext context) {
		// A first sign of trouble is confirmed or dismissed sooner
		Duration pause = this.interval.dividedBy((this.troubledRounds == 1) ? 3 : 1);
		return context.getClock().instant().plus((this.round == 0) ? Duration.ZERO : pause);
	}

	@Override
	public void run() {
		try {
			// The startup check has made the first round's inspection
			if (this.round > 0) {
				boolean readSettings = this.round % ROUNDS_PER_SETTINGS_READ == 0;
				this.inspection = this.cluster.inspect(readSettings ? Inspection.NONE : this.inspection, TIMEOUT);
				publish(assess());
				recreateOwned();
			}
			if (this.searchesLeft > 0 && !this.cluster.listeners().isEmpty()) {
				reportAbandonedRetryTopics();
			}
		}
		catch (CancellationException ex) {
			logger.debug("Stopped watching the cluster");
		}
		catch (RuntimeException ex) {
			// The messages of timeouts differ from one to the next, and each would be
			// logged.
			String reason = (ex instanceof RetriableException)
					? ": no broker answered within " + TIMEOUT.toSeconds() + " s"
					: " (" + BrokerUnreachableException.reason(ex) + ")";
			String servers = this.cluster.admin().bootstrapServers();
			publish(this.status.withProblems(List.of("Kafka at " + servers + " is unreachable" + reason)));
		}
		this.round++;
	}

	/** The search is repeated only if it fails. */
	private void reportAbandonedRetryTopics() {
		try {
			AdminQueries queries = new AdminQueries(this.cluster.admin().get(), Deadline.in(TIMEOUT));
			new AbandonedRetryTopics(this.topology, this.cluster.listeners(), queries, this.cluster.admin().settings())
				.report();
			this.searchesLeft = 0;
		}
		catch (RuntimeException ex) {
			this.searchesLeft--;
			logger.debug("Old retry topics cannot be looked for: " + ex);
		}
	}

	private ClusterStatus assess() {
		String servers = this.cluster.admin().bootstrapServers();
		if (!servers.equals(this.servers)) {
			// Another cluster has other ids
			this.servers = servers;
			this.ids.clear();
			this.lastSeen.clear();
		}
		for (UsedTopic topic : this.cluster.topics()) {
			TopicState state = this.inspection.of(topic.topic());
			if (state.isPresent()) {
				this.lastSeen.put(topic.name(), state);
			}
			Uuid id = state.id();
			Uuid before = (id != null && !Uuid.ZERO_UUID.equals(id)) ? this.ids.put(topic.name(), id) : null;
			if (before != null && !before.equals(id)) {
				this.recreated.add(topic.name());
				logger.warn(("Topic %s was deleted and re-created: its id changed from %s to %s. Its earlier records"
						+ " are gone, and it may now have the broker's default settings. Check that no drift is reported for it")
					.formatted(topic.label(), before, id));
			}
		}
		KafkaCommands commands = new KafkaCommands(servers);
		this.missing = this.inspection.where((topic, state) -> topic.isUsed() && state.isMissing())
			.stream()
			.map((topic) -> asLastSeen(ErrorTopicRules.expected(topic, this.inspection)))
			.collect(Collectors.toMap(Topic::name, commands::create));
		return ClusterStatus.of(this.inspection, commands, this.recreated);
	}

	/**
	 * Another number of partitions would move keys, so the real size goes before the
	 * declared one.
	 */
	private Topic asLastSeen(Topic topic) {
		TopicState seen = this.lastSeen.get(topic.name());
		return (seen == null) ? topic : new Topic(topic.name(), topic.role(), topic.ownership(),
				topic.ownershipReason(), seen.partitions(), seen.replicas(), topic.config());
	}

	/**
	 * A problem counts once two inspections in a row have had one, since a single
	 * inspection may catch an election or a broker that is just shutting down.
	 */
	private void publish(ClusterStatus found) {
		boolean wasDown = this.troubledRounds > 1;
		this.troubledRounds = found.problems().isEmpty() ? 0 : Math.min(2, this.troubledRounds + 1);
		this.status = (this.troubledRounds > 1) ? found : found.withProblems(List.of());
		Set<String> remarks = this.status.remarks();
		remarks.stream().filter((remark) -> !this.logged.contains(remark)).forEach(logger::warn);
		this.logged = remarks;
		if (wasDown && this.troubledRounds == 0) {
			logger.info("Kafka and the application's topics are available again");
		}
	}

	private void recreateOwned() {
		List<UsedTopic> missing = TopicCreator.next(this.inspection);
		this.roundsWithOwnedMissing = missing.isEmpty() ? 0 : this.roundsWithOwnedMissing + 1;
		if (!this.cluster.createTopics() || this.roundsWithOwnedMissing <= ROUNDS_BEFORE_RECREATING) {
			this.creationFailure = null;
			return;
		}
		try {
			new TopicCreator(this.cluster.admin()).create(missing, this.inspection, TIMEOUT,
					(name) -> logger.warn("Owned topic '" + name + "' had been deleted, and was created again"));
		}
		catch (TopicCreationException | KafkaException ex) {
			if (!Objects.equals(ex.getMessage(), this.creationFailure)) {
				logger.error("Owned topics were deleted, and creating them again failed. " + ex.getMessage());
			}
			this.creationFailure = ex.getMessage();
		}
	}

}
