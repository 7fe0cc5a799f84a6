package io.github.asyncapikafka.cluster;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CancellationException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

import io.github.asyncapikafka.topology.Chain;
import io.github.asyncapikafka.topology.Operation;
import io.github.asyncapikafka.topology.Topology;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsResult;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsSpec;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthorizationException;

/**
 * Reports records that wait in retry topics which a changed document no longer names.
 */
final class AbandonedRetryTopics {

	private static final Log logger = LogFactory.getLog(AbandonedRetryTopics.class);

	/** What comes before a default or usual suffix in an error topic's name. */
	private static final Pattern STEM = Pattern.compile("(.+)(?:retry|dlq).*");

	private final ClusterAdmin admin;

	private final Topology topology;

	private final List<Clients.Listener> listeners;

	private int attemptsLeft = 5;

	AbandonedRetryTopics(ClusterAdmin admin, Topology topology, List<Clients.Listener> listeners) {
		this.admin = admin;
		this.topology = topology;
		this.listeners = listeners;
	}

	/** Report, unless an earlier call already could. */
	void reportOnce(Duration timeout) {
		if (this.listeners.isEmpty() || this.attemptsLeft == 0) {
			return;
		}
		this.attemptsLeft--;
		try {
			report(Deadline.in(timeout));
			this.attemptsLeft = 0;
		}
		catch (CancellationException ex) {
			throw ex;
		}
		catch (RuntimeException ex) {
			logger.debug("Old retry topics cannot be looked for: " + ex);
		}
	}

	private void report(Deadline deadline) {
		Map<String, ListConsumerGroupOffsetsSpec> groups = new HashMap<>();
		this.listeners.forEach(
				(listener) -> groups.put(Operation.retryGroup(listener.groupId()), new ListConsumerGroupOffsetsSpec()));
		ListConsumerGroupOffsetsResult offsets = this.admin.get().listConsumerGroupOffsets(groups);
		TreeSet<String> unknown = new TreeSet<>(deadline.await(this.admin.get().listTopics().names()));
		this.topology.topics().forEach((topic) -> unknown.remove(topic.name()));
		Map<String, String> suspects = namedLikeAChain(unknown);
		Map<TopicPartition, Long> committed = new HashMap<>();
		for (String group : groups.keySet()) {
			try {
				deadline.await(offsets.partitionsToOffsetAndMetadata(group)).forEach((partition, offset) -> {
					if (offset != null && unknown.contains(partition.topic())) {
						suspects.put(partition.topic(), group);
						committed.merge(partition, offset.offset(), Math::min);
					}
				});
			}
			catch (AuthorizationException ex) {
				logger.debug("The offsets of group '" + group + "' cannot be read: " + ex);
			}
		}
		waiting(suspects.keySet(), committed, deadline).forEach((topic, count) -> logger
			.warn(("Retry topic '%s' is no longer in any chain, but holds %d record(s) that group '%s' has not read and"
					+ " now never will. Put the topic back in the document until it is drained, or move its records")
				.formatted(topic, count, suspects.get(topic))));
	}

	/**
	 * Finds the topics on which the retry group never committed. Maps each to that group.
	 */
	private Map<String, String> namedLikeAChain(TreeSet<String> topics) {
		Map<String, String> suspects = new HashMap<>();
		for (Clients.Listener listener : this.listeners) {
			Chain chain = listener.operation().chain();
			for (String name : (chain != null) ? chain.topics() : List.<String>of()) {
				Matcher stem = STEM.matcher(name);
				if (stem.matches()) {
					String prefix = stem.group(1) + "retry";
					topics.subSet(prefix, prefix + Character.MAX_VALUE)
						.forEach((topic) -> suspects.put(topic, Operation.retryGroup(listener.groupId())));
				}
			}
		}
		return suspects;
	}

	private Map<String, Long> waiting(Set<String> topics, Map<TopicPartition, Long> committed, Deadline deadline) {
		List<TopicPartition> partitions = new ArrayList<>();
		deadline.await(this.admin.get().describeTopics(topics).allTopicNames())
			.forEach((name, topic) -> topic.partitions()
				.forEach((partition) -> partitions.add(new TopicPartition(name, partition.partition()))));
		Map<String, Long> waiting = new TreeMap<>();
		if (partitions.isEmpty()) {
			return waiting;
		}
		ListOffsetsResult starts = offsets(partitions, OffsetSpec.earliest());
		ListOffsetsResult ends = offsets(partitions, OffsetSpec.latest());
		for (TopicPartition partition : partitions) {
			long next = Math.max(deadline.await(starts.partitionResult(partition)).offset(),
					committed.getOrDefault(partition, 0L));
			long count = deadline.await(ends.partitionResult(partition)).offset() - next;
			if (count > 0) {
				waiting.merge(partition.topic(), count, Long::sum);
			}
		}
		return waiting;
	}

	private ListOffsetsResult offsets(List<TopicPartition> partitions, OffsetSpec spec) {
		return this.admin.get()
			.listOffsets(partitions.stream().collect(Collectors.toMap((partition) -> partition, (partition) -> spec)));
	}

}
