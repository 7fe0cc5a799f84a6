package io.github.asyncapikafka.internal.inspection;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.stream.Collectors;

import io.github.asyncapikafka.inspection.TopicState;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.DescribeConfigsOptions;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/**
 * Reads the state of the application's topics in two batched requests, neither of which
 * can create a topic.
 */
public final class Inspector {

	private static final Log logger = LogFactory.getLog(Inspector.class);

	private static final Duration SETTINGS_TIMEOUT = Duration.ofSeconds(5);

	private final Admin admin;

	private final List<UsedTopic> topics;

	public Inspector(Admin admin, List<UsedTopic> topics) {
		this.admin = admin;
		this.topics = topics;
	}

	/**
	 * Inspect the cluster.
	 * @param known an earlier inspection, whose settings are not read again
	 * @param timeout how long the cluster may take to describe the topics
	 * @throws KafkaException if the cluster does not answer
	 */
	public Inspection inspect(Inspection known, Duration timeout) {
		Map<String, TopicState> states = describe(Deadline.in(timeout));
		List<UsedTopic> unread = new ArrayList<>();
		for (UsedTopic topic : this.topics) {
			TopicState state = Objects.requireNonNull(states.get(topic.name()));
			TopicState before = known.topics().get(topic.name());
			if (!state.isPresent()) {
				continue;
			}
			if (before != null && before.config() != null && Objects.equals(before.id(), state.id())) {
				states.put(topic.name(), withConfig(state, before.config()));
			}
			// Asking without the right would put a denial in the broker's audit log each
			// time.
			else if (state.lacks(AclOperation.DESCRIBE_CONFIGS) || topic.settingsOfInterest().isEmpty()) {
				states.put(topic.name(), withConfig(state, Map.of()));
			}
			else {
				unread.add(topic);
			}
		}
		readSettings(unread, Deadline.in(SETTINGS_TIMEOUT))
			.forEach((name, config) -> states.computeIfPresent(name, (key, state) -> withConfig(state, config)));
		return new Inspection(Collections.unmodifiableMap(states));
	}

	private Map<String, TopicState> describe(Deadline deadline) {
		DescribeTopicsOptions options = new DescribeTopicsOptions().includeAuthorizedOperations(true)
			.timeoutMs(deadline.remainingMillis());
		Map<String, TopicState> states = new HashMap<>();
		this.admin.describeTopics(this.topics.stream().map(UsedTopic::name).toList(), options)
			.topicNameValues()
			.forEach((name, answer) -> states.put(name, state(answer, deadline)));
		return states;
	}

	private static TopicState state(Future<TopicDescription> answer, Deadline deadline) {
		try {
			return present(deadline.await(answer));
		}
		catch (UnknownTopicOrPartitionException ex) {
			return absent(TopicState.Presence.MISSING);
		}
		catch (TopicAuthorizationException ex) {
			return absent(TopicState.Presence.DENIED);
		}
	}

	private Map<String, Map<String, String>> readSettings(List<UsedTopic> topics, Deadline deadline) {
		if (topics.isEmpty()) {
			return Map.of();
		}
		Map<ConfigResource, KafkaFuture<Config>> answers = this.admin
			.describeConfigs(topics.stream().map(Inspector::resource).toList(),
					new DescribeConfigsOptions().timeoutMs(deadline.remainingMillis()))
			.values();
		Map<String, Map<String, String>> settings = new HashMap<>();
		for (UsedTopic topic : topics) {
			try {
				Config config = deadline.await(Objects.requireNonNull(answers.get(resource(topic))));
				settings.put(topic.name(),
						topic.settingsOfInterest()
							.stream()
							.map(config::get)
							.filter((entry) -> entry != null && entry.value() != null)
							.collect(Collectors.toUnmodifiableMap(ConfigEntry::name, ConfigEntry::value)));
			}
			catch (UnknownTopicOrPartitionException ex) {
				logger.debug("The broker that answered does not know '" + topic.name() + "' yet");
			}
			catch (KafkaException ex) {
				// Managed services refuse this request in many different ways.
				logger.debug("The settings of '" + topic.name() + "' cannot be read: " + ex);
				settings.put(topic.name(), Map.of());
			}
		}
		return settings;
	}

	private static ConfigResource resource(UsedTopic topic) {
		return new ConfigResource(ConfigResource.Type.TOPIC, topic.name());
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

	private static TopicState absent(TopicState.Presence presence) {
		return new TopicState(presence, null, 0, 0, List.of(), Set.of(), null);
	}

	private static TopicState withConfig(TopicState state, Map<String, String> config) {
		return new TopicState(state.presence(), state.id(), state.partitions(), state.replicas(), state.leaderless(),
				state.rights(), config);
	}

}
