package io.github.asyncapikafka.internal.index;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;

import io.github.asyncapikafka.cluster.ClusterAdmin;
import io.github.asyncapikafka.deadletter.DeadLetterException;
import io.github.asyncapikafka.internal.inspection.Deadline;
import io.github.asyncapikafka.internal.inspection.KafkaCommands;
import io.github.asyncapikafka.internal.inspection.NewTopics;
import io.github.asyncapikafka.internal.inspection.OffsetLookup;
import io.github.asyncapikafka.topology.Topic;
import io.github.asyncapikafka.topology.Topology;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TopicExistsException;

/**
 * Creates a journal when it is first needed, and refuses one that would forget.
 */
final class JournalTopics {

	private static final Log logger = LogFactory.getLog(JournalTopics.class);

	/** What is given up on a managed service that refuses settings, in this order. */
	private static final List<String> DISPENSABLE = List.of(TopicConfig.SEGMENT_MS_CONFIG,
			TopicConfig.MESSAGE_TIMESTAMP_TYPE_CONFIG);

	private final Map<String, Topic> topics;

	private final boolean createTopics;

	JournalTopics(Topology topology, boolean createTopics) {
		this.topics = topology.topics()
			.stream()
			.filter((topic) -> topic.role() == Topic.Role.JOURNAL)
			.collect(Collectors.toMap(Topic::name, Function.identity()));
		this.createTopics = createTopics;
	}

	/**
	 * Make sure that an operation's journal can be written.
	 * @throws DeadLetterException with the command that mends it
	 */
	void ensure(OperationQueue queue, ClusterAdmin admin, boolean exists) {
		Topic topic = Objects.requireNonNull(this.topics.get(queue.journal()));
		if (!exists) {
			create(queue, admin, topic);
		}
		String policy = TopicSettings.read(admin.get(), topic.name()).get(TopicConfig.CLEANUP_POLICY_CONFIG);
		if (policy != null && !policy.equals(TopicConfig.CLEANUP_POLICY_COMPACT)) {
			throw refusal(queue,
					"has the cleanup.policy " + policy + ", so it would forget what was replayed. Run: "
							+ new KafkaCommands(admin.bootstrapServers()).configure(topic.name(),
									TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_COMPACT));
		}
	}

	private void create(OperationQueue queue, ClusterAdmin admin, Topic topic) {
		if (!topic.isOwned() || !this.createTopics) {
			throw missing(queue, admin, topic,
					topic.isOwned() ? "spring.kafka.admin.auto-create is off" : "it is external");
		}
		Deadline deadline = Deadline.in(OffsetLookup.TIMEOUT.multipliedBy(2));
		try {
			request(admin, NewTopics.of(topic), DISPENSABLE, deadline);
			logger.info("Created the journal '" + topic.name() + "'");
		}
		catch (TopicExistsException ex) {
			logger.debug("Another instance has just created the journal '" + topic.name() + "'");
		}
		catch (RetriableException ex) {
			throw ex;
		}
		catch (KafkaException ex) {
			throw missing(queue, admin, topic, ex.getClass().getSimpleName() + ": " + ex.getMessage());
		}
		awaitMetadata(admin, topic, deadline);
	}

	private static void request(ClusterAdmin admin, NewTopic topic, List<String> dispensable, Deadline deadline) {
		try {
			deadline.await(admin.get().createTopics(List.of(topic)).all());
		}
		catch (InvalidConfigurationException | PolicyViolationException ex) {
			if (dispensable.isEmpty()) {
				throw ex;
			}
			Map<String, String> fewer = new HashMap<>(topic.configs());
			fewer.remove(dispensable.get(0));
			request(admin, topic.configs(fewer), dispensable.subList(1, dispensable.size()), deadline);
		}
	}

	private static void awaitMetadata(ClusterAdmin admin, Topic topic, Deadline deadline) {
		while (true) {
			try {
				new OffsetLookup(admin.get(), List.of(topic.name())).of(topic.name());
				return;
			}
			catch (RetriableException ex) {
				if (deadline.hasPassed()) {
					throw ex;
				}
				deadline.pause(Duration.ofMillis(20));
			}
		}
	}

	private static DeadLetterException missing(OperationQueue queue, ClusterAdmin admin, Topic topic, String why) {
		return refusal(queue,
				("is missing or denied, and this application cannot create it (%s). Apply the current plan, "
						+ "which has the journal and its ACLs, or allow Read and Write on it and run: %s")
					.formatted(why, new KafkaCommands(admin.bootstrapServers()).create(topic)));
	}

	private static DeadLetterException refusal(OperationQueue queue, String problem) {
		return new DeadLetterException(DeadLetterException.Reason.UNAVAILABLE,
				"The journal '%s' of operation '%s' %s".formatted(queue.journal(), queue.id(), problem));
	}

}
