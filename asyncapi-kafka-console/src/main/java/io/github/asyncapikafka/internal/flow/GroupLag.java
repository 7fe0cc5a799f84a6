package io.github.asyncapikafka.internal.flow;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;

import io.github.asyncapikafka.cluster.ClusterAdmin;
import io.github.asyncapikafka.internal.binding.ListenerBindings;
import io.github.asyncapikafka.internal.inspection.AdminQueries;
import io.github.asyncapikafka.internal.inspection.TopicOffsets;
import io.github.asyncapikafka.internal.position.StoredPosition;
import io.github.asyncapikafka.internal.topology.TopicNames;
import io.github.asyncapikafka.topology.Binding;
import io.github.asyncapikafka.topology.Operation;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * Asks the clusters how many records a topic has beyond its group's commit. A consumer's
 * own lag reads 0 once it has fetched them, however long they still wait.
 *
 * @param bindings the listeners
 * @param admin the application's admin client
 */
record GroupLag(ListenerBindings bindings, ClusterAdmin admin) {

	/**
	 * Return the counts of each main topic and retry topic that could be counted.
	 */
	Map<Stage, Lag> count() {
		Map<Stage, Lag> counts = new HashMap<>();
		this.bindings.all()
			.stream()
			.filter((binding) -> this.bindings.activity(binding.operation()).isServed())
			.collect(Collectors.groupingBy((binding) -> this.admin.beside(this.bindings.consumerProperties(binding))))
			.forEach((cluster, served) -> count(cluster.get(), groups(served), counts));
		return counts;
	}

	private static Map<Stage, String> groups(List<Binding> served) {
		Map<Stage, String> groups = new HashMap<>();
		for (Binding binding : served) {
			Operation operation = binding.operation();
			groups.put(new Stage(operation.id(), operation.topic()), binding.groupId());
			TopicNames.retries(operation)
				.forEach((retry) -> groups.put(new Stage(operation.id(), retry.topic()),
						retry.readBy(binding.groupId())));
		}
		return groups;
	}

	private static void count(Admin admin, Map<Stage, String> groups, Map<Stage, Lag> counts) {
		Map<String, Map<TopicPartition, OffsetAndMetadata>> commits = new AdminQueries(admin).committed(groups.values())
			.values();
		Map<String, TopicOffsets> topics = TopicOffsets.read(admin, groups.keySet().stream().map(Stage::topic).toList())
			.values();
		groups.forEach((stage, group) -> {
			TopicOffsets offsets = topics.get(stage.topic());
			Map<TopicPartition, OffsetAndMetadata> committed = commits.get(group);
			if (offsets != null && committed != null) {
				Function<Integer, OffsetAndMetadata> commit = (partition) -> Objects.requireNonNullElse(
						committed.get(new TopicPartition(stage.topic(), partition)), new OffsetAndMetadata(0));
				counts.put(stage, new Lag(offsets.lag((partition) -> commit.apply(partition).offset()),
						offsets.lag(commit.andThen((each) -> each.offset() + StoredPosition.passed(each))::apply)));
			}
		});
	}

	/** One topic of an operation's chain. Several operations may read one main topic. */
	record Stage(String operation, String topic) {
	}

	/**
	 * How far a group is behind in one topic.
	 *
	 * @param records those beyond its commits
	 * @param backlog those of them that are neither finished nor wait with a blocked key
	 */
	record Lag(long records, long backlog) {
	}

}
