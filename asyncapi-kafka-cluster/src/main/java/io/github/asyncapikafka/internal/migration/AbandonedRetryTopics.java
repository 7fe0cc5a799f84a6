package io.github.asyncapikafka.internal.migration;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import io.github.asyncapikafka.internal.inspection.Deadline;
import io.github.asyncapikafka.internal.inspection.GroupOffsets;
import io.github.asyncapikafka.internal.inspection.OffsetQueries;
import io.github.asyncapikafka.topology.Binding;
import io.github.asyncapikafka.topology.Chain;
import io.github.asyncapikafka.topology.Operation;
import io.github.asyncapikafka.topology.Topology;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.common.TopicPartition;

/**
 * Reports records that wait in retry topics which no chain names: those of an earlier
 * document, and those of {@code @RetryableTopic}. It also has {@link RenamedChains}
 * reported.
 */
public final class AbandonedRetryTopics {

	private static final Log logger = LogFactory.getLog(AbandonedRetryTopics.class);

	/** What comes before a default or usual suffix in an error topic's name. */
	private static final Pattern STEM = Pattern.compile("(.+)(?:retry|dlq).*");

	private final Supplier<Admin> admin;

	private final Topology topology;

	private final List<Binding> listeners;

	private int attemptsLeft = 5;

	public AbandonedRetryTopics(Supplier<Admin> admin, Topology topology, List<Binding> listeners) {
		this.admin = admin;
		this.topology = topology;
		this.listeners = listeners;
	}

	/** Report, unless an earlier call already could. */
	public void reportOnce(Duration timeout) {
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
		GroupOffsets committed = GroupOffsets.read(this.admin.get(),
				this.listeners.stream().map((binding) -> Operation.retryGroup(binding.groupId())).toList(), deadline);
		committed.byGroup()
			.forEach((group, offsets) -> offsets.keySet()
				.stream()
				.map(TopicPartition::topic)
				.filter(unknown::contains)
				.forEach((topic) -> suspects.put(topic, group)));
		for (Binding binding : this.listeners) {
			for (String topic : startingWith(binding.operation().topic(), unknown)) {
				FormerGroups former = FormerGroups.of(binding, topic);
				if (binding.operation().chain() != null && former != null && former.hasDefaultSuffix()
						&& committed.furthest(topic).isEmpty()) {
					reportLeftBySpringKafka(topic, former, binding.operation(), deadline);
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
		RenamedChains renamed = new RenamedChains(this.admin.get(), deadline);
		this.listeners.forEach((binding) -> renamed.find(binding, unknown));
		renamed.report(suspects.keySet(), (topic, offsets) -> unread(topic, offsets, deadline));
	}

	private void reportLeftBySpringKafka(String topic, FormerGroups former, Operation operation, Deadline deadline) {
		GroupOffsets committed = GroupOffsets.read(this.admin.get(), former.names(), deadline);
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
		return !groups.isEmpty() && !GroupOffsets.read(this.admin.get(), groups, deadline).furthest(topic).isEmpty();
	}

	/**
	 * Finds the topics on which the retry group never committed. Maps each to that group.
	 */
	private Map<String, String> namedLikeAChain(TreeSet<String> topics) {
		Map<String, String> suspects = new TreeMap<>();
		for (Binding binding : this.listeners) {
			Chain chain = binding.operation().chain();
			for (String name : (chain != null) ? chain.topics() : List.<String>of()) {
				Matcher stem = STEM.matcher(name);
				if (stem.matches()) {
					startingWith(stem.group(1) + "retry", topics)
						.forEach((topic) -> suspects.put(topic, Operation.retryGroup(binding.groupId())));
				}
			}
		}
		return suspects;
	}

	private static Set<String> startingWith(String prefix, TreeSet<String> topics) {
		return topics.subSet(prefix, prefix + Character.MAX_VALUE);
	}

	private long unread(String topic, GroupOffsets committed, Deadline deadline) {
		OffsetQueries queries = new OffsetQueries(this.admin.get());
		List<TopicPartition> partitions = OffsetQueries
			.partitions(queries.describe(List.of(topic), deadline).all().values());
		Map<TopicPartition, Long> next = new HashMap<>(committed.furthest(topic));
		queries.starts(partitions, deadline)
			.all()
			.forEach((partition, start) -> next.merge(partition, start, Math::max));
		return queries.ends(partitions, deadline)
			.all()
			.entrySet()
			.stream()
			.mapToLong((end) -> Math.max(0, end.getValue() - next.getOrDefault(end.getKey(), 0L)))
			.sum();
	}

}
