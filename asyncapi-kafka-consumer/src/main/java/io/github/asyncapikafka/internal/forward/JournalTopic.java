package io.github.asyncapikafka.internal.forward;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

import io.github.asyncapikafka.cluster.ClusterAdmin;
import io.github.asyncapikafka.internal.inspection.AdminQueries;
import io.github.asyncapikafka.internal.inspection.Deadline;
import io.github.asyncapikafka.internal.inspection.KafkaCommands;
import io.github.asyncapikafka.internal.inspection.NewTopics;
import io.github.asyncapikafka.internal.inspection.TopicOffsets;
import io.github.asyncapikafka.topology.Topic;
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
 * Creates a journal when it is first needed, and refuses one that would delete its
 * records.
 *
 * @param operation the id of the operation that needs it
 * @param topic the journal as the topology has it
 * @param cluster the operation's cluster
 */
public record JournalTopic(String operation, Topic topic, ClusterAdmin cluster) {

	private static final Log logger = LogFactory.getLog(JournalTopic.class);

	/** What is given up on a managed service that refuses settings, in this order. */
	private static final List<String> DISPENSABLE = List.of(TopicConfig.SEGMENT_MS_CONFIG,
			TopicConfig.MESSAGE_TIMESTAMP_TYPE_CONFIG);

	/**
	 * Make sure that the journal can be written.
	 * @param exists whether it is known to exist
	 * @param createTopics whether the application creates its topics
	 * @throws Unusable with the command that mends it
	 */
	public void ensure(boolean exists, boolean createTopics) {
		if (!exists) {
			if (!this.topic.isOwned() || !createTopics) {
				throw missing(this.topic.isOwned() ? "spring.kafka.admin.auto-create is off" : "it is external");
			}
			create(this.topic.name(), Deadline.in(AdminQueries.TIMEOUT.multipliedBy(2)));
		}
		String policy = new AdminQueries(this.cluster.get()).setting(this.topic.name(),
				TopicConfig.CLEANUP_POLICY_CONFIG);
		if (policy != null && !policy.equals(TopicConfig.CLEANUP_POLICY_COMPACT)) {
			throw refusal("has the cleanup.policy " + policy + ", so it would forget what it is told. Run: "
					+ new KafkaCommands(this.cluster.bootstrapServers()).configure(this.topic.name(),
							TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_COMPACT));
		}
	}

	private void create(String name, Deadline deadline) {
		try {
			request(NewTopics.of(this.topic), DISPENSABLE, deadline);
			logger.info("Created the journal '" + name + "'");
		}
		catch (TopicExistsException ex) {
			logger.debug("Another instance has just created the journal '" + name + "'");
		}
		catch (KafkaException ex) {
			throw (ex instanceof RetriableException) ? ex
					: missing(ex.getClass().getSimpleName() + ": " + ex.getMessage());
		}
		// Not every broker knows a new topic at once
		deadline.retrying(Duration.ofMillis(20), () -> TopicOffsets.read(this.cluster.get(), List.of(name)).get(name));
	}

	private void request(NewTopic topic, List<String> dispensable, Deadline deadline) {
		try {
			deadline.await(this.cluster.get().createTopics(List.of(topic)).all());
		}
		catch (InvalidConfigurationException | PolicyViolationException ex) {
			if (dispensable.isEmpty()) {
				throw ex;
			}
			Map<String, String> fewer = new HashMap<>(topic.configs());
			fewer.remove(dispensable.get(0));
			request(topic.configs(fewer), dispensable.subList(1, dispensable.size()), deadline);
		}
	}

	private Unusable missing(String why) {
		return refusal(("is missing or denied, and this application cannot create it (%s). Apply the current plan, "
				+ "which has the journal and its ACLs, or allow Read and Write on it and run: %s")
			.formatted(why, new KafkaCommands(this.cluster.bootstrapServers()).create(this.topic)));
	}

	private Unusable refusal(String problem) {
		return new Unusable(
				"The journal '%s' of operation '%s' %s".formatted(this.topic.name(), this.operation, problem));
	}

	/**
	 * Says why a journal cannot be used, and what mends that.
	 */
	public static final class Unusable extends RuntimeException {

		private Unusable(String message) {
			super(message, null, false, false);
		}

	}

}
