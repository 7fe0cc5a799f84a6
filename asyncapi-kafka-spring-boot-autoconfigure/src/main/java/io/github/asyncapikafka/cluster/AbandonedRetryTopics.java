package io.github.asyncapikafka.cluster;

import java.time.Duration;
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
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;

/**
 * Reports records that wait in retry topics which no chain names: those of an earlier
 * document, and those of {@code @RetryableTopic}.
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
		TreeSet<String> unknown = new TreeSet<>(deadline.await(this.admin.get().listTopics().names()));
		this.topology.topics().forEach((topic) -> unknown.remove(topic.name()));
		Map<String, String> suspects = namedLikeAChain(unknown);
		GroupOffsets committed = GroupOffsets.read(this.admin,
				this.listeners.stream().map((listener) -> Operation.retryGroup(listener.groupId())).toList(), deadline);
		committed.byGroup()
			.forEach((group, offsets) -> offsets.keySet()
				.stream()
				.map(TopicPartition::topic)
				.filter(unknown::contains)
				.forEach((topic) -> suspects.put(topic, group)));
		for (Clients.Listener listener : this.listeners) {
			for (String topic : startingWith(listener.operation().topic(), unknown)) {
				FormerGroups former = FormerGroups.of(listener, topic);
				if (listener.operation().chain() != null && former != null && former.hasDefaultSuffix()
						&& committed.furthest(topic).isEmpty()) {
					reportLeftBySpringKafka(topic, former, listener.operation(), deadline);
					suspects.remove(topic);
				}
			}
		}
		suspects.forEach((topic, group) -> {
			long count = unread(topic, committed, deadline);
			if (count > 0) {
				logger
					.warn(("Retry topic '%s' is no longer in any chain, but holds %d record(s) that group '%s' has not read and"
							+ " now never will. Put the topic back in the document until it is drained, or move its records")
						.formatted(topic, count, group));
			}
		});
	}

	private void reportLeftBySpringKafka(String topic, FormerGroups former, Operation operation, Deadline deadline) {
		GroupOffsets committed = GroupOffsets.read(this.admin, former.names(), deadline);
		long count = unread(topic, committed, deadline);
		if (count > 0 && !(committed.furthest(topic).isEmpty() && servesAnotherGroup(topic, former, deadline))) {
			logger
				.warn(("Topic '%s' is a retry topic of @RetryableTopic, and holds %d record(s) that it has not finished for"
						+ " group '%s'. No chain names it, so this application will never retry them. To take it over, give"
						+ " operation '%s' the addressTemplate '${channel.topic}-${suffix}' and the retry suffix '%s'")
					.formatted(topic, count, former.shared(), operation.id(), former.suffix().substring(1)));
		}
	}

	/**
	 * Spring Kafka's names leave out the group, so the topic may be another service's.
	 */
	private boolean servesAnotherGroup(String topic, FormerGroups former, Deadline deadline) {
		List<String> groups = deadline.await(this.admin.get().listGroups().valid())
			.stream()
			.map(GroupListing::groupId)
			.filter((group) -> group.endsWith(former.suffix()))
			.toList();
		return !groups.isEmpty() && !GroupOffsets.read(this.admin, groups, deadline).furthest(topic).isEmpty();
	}

	/**
	 * Finds the topics on which the retry group never committed. Maps each to that group.
	 */
	private Map<String, String> namedLikeAChain(TreeSet<String> topics) {
		Map<String, String> suspects = new TreeMap<>();
		for (Clients.Listener listener : this.listeners) {
			Chain chain = listener.operation().chain();
			for (String name : (chain != null) ? chain.topics() : List.<String>of()) {
				Matcher stem = STEM.matcher(name);
				if (stem.matches()) {
					startingWith(stem.group(1) + "retry", topics)
						.forEach((topic) -> suspects.put(topic, Operation.retryGroup(listener.groupId())));
				}
			}
		}
		return suspects;
	}

	private static Set<String> startingWith(String prefix, TreeSet<String> topics) {
		return topics.subSet(prefix, prefix + Character.MAX_VALUE);
	}

	private long unread(String topic, GroupOffsets committed, Deadline deadline) {
		List<TopicPartition> partitions = deadline
			.await(this.admin.get().describeTopics(List.of(topic)).allTopicNames())
			.values()
			.stream()
			.flatMap((description) -> description.partitions().stream())
			.map((partition) -> new TopicPartition(topic, partition.partition()))
			.toList();
		Map<TopicPartition, Long> read = committed.furthest(topic);
		ListOffsetsResult starts = offsets(partitions, OffsetSpec.earliest());
		ListOffsetsResult ends = offsets(partitions, OffsetSpec.latest());
		long unread = 0;
		for (TopicPartition partition : partitions) {
			long next = Math.max(deadline.await(starts.partitionResult(partition)).offset(),
					read.getOrDefault(partition, 0L));
			unread += Math.max(0, deadline.await(ends.partitionResult(partition)).offset() - next);
		}
		return unread;
	}

	private ListOffsetsResult offsets(List<TopicPartition> partitions, OffsetSpec spec) {
		return this.admin.get()
			.listOffsets(partitions.stream().collect(Collectors.toMap((partition) -> partition, (partition) -> spec)));
	}

}
