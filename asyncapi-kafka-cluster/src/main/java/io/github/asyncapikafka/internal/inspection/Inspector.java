package io.github.asyncapikafka.internal.inspection;

import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

import io.github.asyncapikafka.inspection.TopicState;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/**
 * Reads the state of the application's topics in two batched requests, neither of which
 * can create a topic.
 *
 * @param admin the cluster's client
 * @param topics the topics
 */
public record Inspector(Admin admin, List<UsedTopic> topics) {

	private static final Log logger = LogFactory.getLog(Inspector.class);

	/**
	 * Inspect the cluster.
	 * @param known an earlier inspection, whose settings are not read again
	 * @param timeout how long the cluster may take to describe the topics
	 * @throws KafkaException if the cluster does not answer
	 */
	public Inspection inspect(Inspection known, Duration timeout) {
		Answers<String, TopicDescription> described = new AdminQueries(this.admin, Deadline.in(timeout))
			.describe(this.topics.stream().map(UsedTopic::name).toList(), true);
		Map<String, TopicState> states = new HashMap<>();
		this.topics.forEach((topic) -> states.put(topic.name(), state(described, topic, known)));
		Inspection inspection = new Inspection(this.topics, Collections.unmodifiableMap(states));
		List<UsedTopic> unread = inspection.where((topic, state) -> state.isPresent() && state.config() == null);
		if (!unread.isEmpty()) {
			addSettings(unread, states);
		}
		return inspection;
	}

	private static TopicState state(Answers<String, TopicDescription> described, UsedTopic topic, Inspection known) {
		KafkaException failure = described.failures().get(topic.name());
		if (failure instanceof UnknownTopicOrPartitionException || failure instanceof TopicAuthorizationException) {
			TopicState.Presence presence = (failure instanceof TopicAuthorizationException) ? TopicState.Presence.DENIED
					: TopicState.Presence.MISSING;
			return new TopicState(presence, null, 0, 0, List.of(), Set.of(), null);
		}
		TopicState state = present(described.get(topic.name()));
		TopicState before = known.topics().get(topic.name());
		if (before != null && before.config() != null && Objects.equals(before.id(), state.id())) {
			return withConfig(state, before.config());
		}
		// Asking without the right would put a denial in the broker's audit log
		boolean ask = !state.lacks(AclOperation.DESCRIBE_CONFIGS) && !topic.settingsOfInterest().isEmpty();
		return ask ? state : withConfig(state, Map.of());
	}

	private static TopicState present(TopicDescription topic) {
		List<Integer> leaderless = topic.partitions()
			.stream()
			.filter((partition) -> partition.leader() == null || partition.leader().id() < 0)
			.map(TopicPartitionInfo::partition)
			.toList();
		int replicas = topic.partitions().stream().mapToInt((partition) -> partition.replicas().size()).min().orElse(0);
		Set<AclOperation> rights = topic.authorizedOperations();
		// The client has just described the topic, so a list without that right is not
		// real.
		boolean rightsKnown = rights != null && rights.contains(AclOperation.DESCRIBE);
		return new TopicState(TopicState.Presence.PRESENT, topic.topicId(), topic.partitions().size(), replicas,
				leaderless, rightsKnown ? rights : Set.of(), null);
	}

	private void addSettings(List<UsedTopic> topics, Map<String, TopicState> states) {
		Answers<String, Map<String, String>> settings = new AdminQueries(this.admin)
			.settings(topics.stream().map(UsedTopic::name).toList());
		settings.failures().forEach((name, ex) -> logger.debug("The settings of '" + name + "' cannot be read: " + ex));
		for (UsedTopic topic : topics) {
			// A broker that does not know a new topic yet is asked again next time. Any
			// other failure is final, since managed services refuse this request in many
			// ways.
			if (!(settings.failures().get(topic.name()) instanceof UnknownTopicOrPartitionException)) {
				Map<String, String> config = new HashMap<>(settings.values().getOrDefault(topic.name(), Map.of()));
				config.keySet().retainAll(topic.settingsOfInterest());
				states.computeIfPresent(topic.name(), (name, state) -> withConfig(state, Map.copyOf(config)));
			}
		}
	}

	private static TopicState withConfig(TopicState state, Map<String, String> config) {
		return new TopicState(state.presence(), state.id(), state.partitions(), state.replicas(), state.leaderless(),
				state.rights(), config);
	}

}
