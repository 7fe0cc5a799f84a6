package io.github.asyncapikafka.internal.flow;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

import io.github.asyncapikafka.cluster.ClusterAdmin;
import io.github.asyncapikafka.internal.binding.ListenerBindings;
import io.github.asyncapikafka.internal.inspection.Deadline;
import io.github.asyncapikafka.internal.inspection.OffsetQueries;
import io.github.asyncapikafka.topology.Binding;
import io.github.asyncapikafka.topology.Operation;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Asks the clusters how many records a topic has beyond its group's commit. A consumer's
 * own lag reads 0 once it has fetched them, however long they still wait.
 *
 * @param bindings the listeners
 * @param admin the application's admin client
 */
record GroupLag(ListenerBindings bindings, ClusterAdmin admin) {

	private static final Duration TIMEOUT = Duration.ofSeconds(4);

	/**
	 * Return the count of each retry topic that could be counted, and of the main topics
	 * if they are asked for.
	 */
	Map<Stage, Long> count(boolean mainTopics) {
		Map<Stage, Long> counts = new HashMap<>();
		this.bindings.all()
			.stream()
			.filter((binding) -> this.bindings.activity(binding.operation()).isServed())
			.collect(Collectors.groupingBy((binding) -> this.admin.beside(this.bindings.consumerProperties(binding))))
			.forEach((cluster, served) -> count(new OffsetQueries(cluster.get()), groups(served, mainTopics), counts));
		return counts;
	}

	private static Map<Stage, String> groups(List<Binding> served, boolean mainTopics) {
		Map<Stage, String> groups = new HashMap<>();
		for (Binding binding : served) {
			Operation operation = binding.operation();
			if (mainTopics) {
				groups.put(new Stage(operation.id(), operation.topic()), binding.groupId());
			}
			Flows.retryTopics(operation)
				.forEach((topic) -> groups.put(new Stage(operation.id(), topic),
						Operation.retryGroup(binding.groupId())));
		}
		return groups;
	}

	private static void count(OffsetQueries queries, Map<Stage, String> groups, Map<Stage, Long> counts) {
		Deadline deadline = Deadline.in(TIMEOUT);
		Set<String> topics = groups.keySet().stream().map(Stage::topic).collect(Collectors.toSet());
		List<TopicPartition> partitions = OffsetQueries
			.partitions(queries.describe(topics, deadline).values().values());
		Map<TopicPartition, Long> starts = queries.starts(partitions, deadline).values();
		Map<String, Map<TopicPartition, OffsetAndMetadata>> commits = queries
			.committed(Set.copyOf(groups.values()), deadline)
			.values();
		Map<TopicPartition, Long> ends = queries.ends(partitions, deadline).values();
		Map<String, List<TopicPartition>> byTopic = partitions.stream()
			.collect(Collectors.groupingBy(TopicPartition::topic));
		groups.forEach((stage, group) -> {
			List<TopicPartition> own = byTopic.get(stage.topic());
			Map<TopicPartition, OffsetAndMetadata> committed = commits.get(group);
			if (own != null && committed != null && starts.keySet().containsAll(own)
					&& ends.keySet().containsAll(own)) {
				counts.put(stage,
						own.stream()
							.mapToLong((partition) -> lag(starts.getOrDefault(partition, 0L), committed.get(partition),
									ends.getOrDefault(partition, 0L)))
							.sum());
			}
		});
	}

	private static long lag(long start, @Nullable OffsetAndMetadata commit, long end) {
		return Math.max(0, end - Math.max(start, (commit != null) ? commit.offset() : 0));
	}

	/** One topic of an operation's chain. Several operations may read one main topic. */
	record Stage(String operation, String topic) {
	}

}
