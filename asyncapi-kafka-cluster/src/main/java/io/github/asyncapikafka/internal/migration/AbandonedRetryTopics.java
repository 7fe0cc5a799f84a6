package io.github.asyncapikafka.internal.migration;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import io.github.asyncapikafka.internal.inspection.AdminQueries;
import io.github.asyncapikafka.internal.inspection.GroupOffsets;
import io.github.asyncapikafka.internal.topology.TopicNames;
import io.github.asyncapikafka.topology.Binding;
import io.github.asyncapikafka.topology.Operation;
import io.github.asyncapikafka.topology.Topology;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.common.TopicPartition;

/**
 * Reports records that wait in retry topics which no chain names: those of an earlier
 * document, and those of {@code @RetryableTopic}. It also has {@link RenamedChains}
 * reported.
 *
 * @param topology the topics that the documents name
 * @param listeners the listeners that read the cluster
 * @param queries asks the cluster
 * @param connection the settings of its admin client
 */
public record AbandonedRetryTopics(Topology topology, List<Binding> listeners, AdminQueries queries,
		Map<String, Object> connection) {

	private static final Log logger = LogFactory.getLog(AbandonedRetryTopics.class);

	/** What comes before a default or usual suffix in an error topic's name. */
	private static final Pattern STEM = Pattern.compile("(.+)(?:retry|dlq).*");

	public void report() {
		TreeSet<String> unknown = new TreeSet<>(
				this.queries.deadline().await(this.queries.admin().listTopics().names()));
		this.topology.topics().forEach((topic) -> unknown.remove(topic.name()));
		Map<String, String> suspects = namedLikeAChain(unknown);
		GroupOffsets committed = this.queries
			.groupOffsets(this.listeners.stream().map((binding) -> Operation.retryGroup(binding.groupId())).toList());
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
					reportLeftBySpringKafka(topic, former, binding.operation());
					suspects.remove(topic);
				}
			}
		}
		suspects.forEach((topic, group) -> {
			long count = committed.unread(topic, this.queries.admin());
			if (count > 0) {
				logger
					.warn(("Retry topic '%s' is no longer in any chain, but holds %d record(s) that group '%s' has not read and"
							+ " now never will. Put the topic back in the document until it is drained, or move its records")
						.formatted(topic, count, group));
			}
		});
		RenamedChains renamed = new RenamedChains();
		this.listeners.forEach((binding) -> renamed.find(binding, unknown));
		renamed.report(suspects.keySet(), this.queries, this.connection);
	}

	private void reportLeftBySpringKafka(String topic, FormerGroups former, Operation operation) {
		GroupOffsets committed = this.queries.groupOffsets(former.names());
		long count = committed.unread(topic, this.queries.admin());
		// Spring Kafka's names leave out the group, so the topic may be another service's
		if (count > 0 && (!committed.furthest(topic).isEmpty()
				|| this.queries.groupsEndingIn(former.suffix()).furthest(topic).isEmpty())) {
			logger
				.warn(("Topic '%s' is a retry topic of @RetryableTopic, and holds %d record(s) that it has not finished for"
						+ " group '%s'. No chain names it, so this application will never retry them. To take it over, give"
						+ " operation '%s' the addressTemplate '${channel.topic}-${suffix}' and the retry suffix '%s'")
					.formatted(topic, count, former.shared(), operation.id(), former.suffix().substring(1)));
		}
	}

	/**
	 * Finds the topics on which the retry group never committed. Maps each to that group.
	 */
	private Map<String, String> namedLikeAChain(TreeSet<String> topics) {
		Map<String, String> suspects = new TreeMap<>();
		for (Binding binding : this.listeners) {

			for (String name : TopicNames.errorTopics(binding.operation())) {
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

}
