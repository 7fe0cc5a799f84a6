package io.github.asyncapikafka.actuate;

import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

import io.github.asyncapikafka.binding.ListenerBindings;
import io.github.asyncapikafka.cluster.ClusterAdmin;
import io.github.asyncapikafka.inspection.Deadline;
import io.github.asyncapikafka.inspection.OffsetQueries;
import io.github.asyncapikafka.topology.Binding;
import io.github.asyncapikafka.topology.Operation;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * Asks the clusters how many records each retry topic has beyond its group's commit. A
 * consumer's own lag reads 0 once it has fetched them, however long they still wait.
 *
 * @param bindings the listeners
 * @param admin the application's admin client
 */
record RetryLag(ListenerBindings bindings, ClusterAdmin admin) {

	private static final Duration TIMEOUT = Duration.ofSeconds(4);

	/**
	 * Return the count of each retry topic that could be counted.
	 */
	Map<String, Long> count() {
		Map<String, Long> counts = new HashMap<>();
		this.bindings.all()
			.stream()
			.filter((binding) -> this.bindings.activity(binding.operation()).isServed())
			.collect(Collectors.groupingBy((binding) -> this.admin.beside(this.bindings.consumerProperties(binding))))
			.forEach((cluster, served) -> count(new OffsetQueries(cluster.get()), served, counts));
		return counts;
	}

	private static void count(OffsetQueries queries, List<Binding> served, Map<String, Long> counts) {
		Map<String, String> groups = new HashMap<>();
		served.forEach((binding) -> Objects.requireNonNull(binding.operation().chain())
			.retries()
			.forEach((retry) -> groups.put(retry.topic(), Operation.retryGroup(binding.groupId()))));
		Deadline deadline = Deadline.in(TIMEOUT);
		List<TopicPartition> partitions = OffsetQueries
			.partitions(queries.describe(groups.keySet(), deadline).values().values());
		Map<TopicPartition, Long> starts = queries.starts(partitions, deadline).values();
		Map<String, Map<TopicPartition, OffsetAndMetadata>> commits = queries
			.committed(Set.copyOf(groups.values()), deadline)
			.values();
		Map<TopicPartition, Long> ends = queries.ends(partitions, deadline).values();
		Set<String> unknown = new HashSet<>();
		for (TopicPartition partition : partitions) {
			Long start = starts.get(partition);
			Long end = ends.get(partition);
			Map<TopicPartition, OffsetAndMetadata> committed = commits.get(groups.get(partition.topic()));
			if (start == null || end == null || committed == null) {
				unknown.add(partition.topic());
				continue;
			}
			OffsetAndMetadata commit = committed.get(partition);
			counts.merge(partition.topic(), Math.max(0, end - Math.max(start, (commit != null) ? commit.offset() : 0)),
					Long::sum);
		}
		counts.keySet().removeAll(unknown);
	}

}
