package io.github.asyncapikafka.cluster;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

import io.github.asyncapikafka.inspection.TopicState;
import io.github.asyncapikafka.internal.inspection.Deadline;
import io.github.asyncapikafka.internal.inspection.ErrorTopicRules;
import io.github.asyncapikafka.internal.inspection.Finding;
import io.github.asyncapikafka.internal.inspection.Inspection;
import io.github.asyncapikafka.internal.inspection.KafkaCommands;
import io.github.asyncapikafka.internal.inspection.UsedTopic;
import io.github.asyncapikafka.topology.Operation;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.DescribeClusterResult;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.config.ConfigResource;

/**
 * Decides from an inspection whether the application may start.
 */
final class StartupRules {

	private static final Log logger = LogFactory.getLog(StartupRules.class);

	private final Cluster cluster;

	private final ClusterAdmin admin;

	/**
	 * The rights for which the Admin client's answer also holds for those that need them.
	 */
	private final Set<AclOperation> visibleRights = EnumSet.noneOf(AclOperation.class);

	StartupRules(Cluster cluster, Clients clients) {
		this.cluster = cluster;
		this.admin = cluster.admin();
		if (this.admin.sharesPrincipalWith(clients.consumers())) {
			this.visibleRights.add(AclOperation.READ);
		}
		if (this.admin.sharesPrincipalWith(clients.producers())) {
			this.visibleRights.add(AclOperation.WRITE);
		}
	}

	/** Throw the first reason to refuse, with any others suppressed in it. */
	void enforce(Inspection inspection) {
		KafkaCommands commands = this.admin.commands();
		List<Finding> denied = new ArrayList<>();
		List<Finding> missing = new ArrayList<>();
		List<Finding> unsafe = new ArrayList<>();
		boolean ownedMissing = false;
		for (UsedTopic topic : this.cluster.topics()) {
			TopicState state = inspection.of(topic.topic());
			denial(topic, state, commands).ifPresent(denied::add);
			unsafe.addAll(ErrorTopicRules.losesRecords(topic, inspection, commands));
			boolean owned = topic.topic().isOwned();
			if (state.isMissing() && (!owned || (topic.isErrorTopic() && !this.cluster.createTopics()))) {
				ownedMissing |= owned;
				missing.add(new Finding(topic.label(), commands.create(ErrorTopicRules.expected(topic, inspection))));
			}
		}
		List<StartupCheckException> refusals = new ArrayList<>();
		if (!denied.isEmpty()) {
			refusals.add(new TopicAccessException(denied));
		}
		if (!missing.isEmpty()) {
			refusals.add(new MissingTopicsException(missing, ownedMissing));
		}
		if (!unsafe.isEmpty()) {
			refusals.add(new UnsafeErrorTopicException(unsafe));
		}
		if (!refusals.isEmpty()) {
			refusals.stream().skip(1).forEach(refusals.get(0)::addSuppressed);
			throw refusals.get(0);
		}
	}

	private Optional<Finding> denial(UsedTopic topic, TopicState state, KafkaCommands commands) {
		List<AclOperation> rights = new ArrayList<>();
		if (state.isDenied() && (topic.isUsed() || this.cluster.createTopics())) {
			rights.add(AclOperation.DESCRIBE);
		}
		topic.rights()
			.stream()
			.filter((right) -> this.visibleRights.contains(right) && (state.isDenied() || state.lacks(right)))
			.forEach(rights::add);
		if (rights.isEmpty()) {
			return Optional.empty();
		}
		String names = rights.stream().map(KafkaCommands::name).collect(Collectors.joining(", "));
		return Optional.of(new Finding(topic.label() + " needs " + names, commands.allow(topic, rights)));
	}

	/** Refuse if the broker would let the forwarder re-create an external error topic. */
	void enforceNoAutoCreation(Inspection inspection, Duration timeout) {
		Set<String> bound = this.cluster.listeners()
			.stream()
			.map((listener) -> listener.operation().id())
			.collect(Collectors.toSet());
		List<UsedTopic> exposed = inspection.where((topic, state) -> topic.isErrorTopic() && !topic.topic().isOwned()
				&& topic.operations().stream().map(Operation::id).anyMatch(bound::contains));
		if (exposed.isEmpty()) {
			return;
		}
		try {
			Deadline deadline = Deadline.in(timeout);
			DescribeClusterResult cluster = this.admin.get()
				.describeCluster(new DescribeClusterOptions().includeAuthorizedOperations(true));
			Set<AclOperation> clusterRights = deadline.await(cluster.authorizedOperations());
			boolean mayCreateAny = !this.visibleRights.contains(AclOperation.WRITE)
					|| (clusterRights != null && clusterRights.contains(AclOperation.CREATE));
			List<Finding> findings = exposed.stream()
				.filter((topic) -> mayCreateAny || !inspection.of(topic.topic()).lacks(AclOperation.CREATE))
				.map((topic) -> new Finding(topic.label(), null))
				.toList();
			if (!findings.isEmpty() && autoCreates(deadline.await(cluster.nodes()), deadline)) {
				throw new UnsafeAutoCreateException(findings);
			}
		}
		catch (KafkaException ex) {
			logger.debug("The broker's auto.create.topics.enable cannot be read: " + ex);
		}
	}

	private boolean autoCreates(Collection<Node> brokers, Deadline deadline) {
		List<ConfigResource> first = brokers.stream()
			.limit(1)
			.map((broker) -> new ConfigResource(ConfigResource.Type.BROKER, broker.idString()))
			.toList();
		return deadline.await(this.admin.get().describeConfigs(first).all())
			.values()
			.stream()
			.map((config) -> config.get("auto.create.topics.enable"))
			.anyMatch((entry) -> entry != null && Boolean.parseBoolean(entry.value()));
	}

}
