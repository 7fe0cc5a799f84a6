package io.github.asyncapikafka.internal.flow;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

import io.github.asyncapikafka.cluster.ClusterAdmin;
import io.github.asyncapikafka.internal.binding.ListenerBindings;
import io.github.asyncapikafka.internal.inspection.AdminQueries;
import io.github.asyncapikafka.internal.inspection.GroupOffsets;
import io.github.asyncapikafka.internal.inspection.TopicOffsets;
import io.github.asyncapikafka.topology.Binding;
import io.github.asyncapikafka.topology.Operation;
import org.apache.kafka.clients.admin.Admin;

/**
 * Asks the clusters how many records a topic has beyond its group's commit. A consumer's
 * own lag reads 0 once it has fetched them, however long they still wait.
 *
 * @param bindings the listeners
 * @param admin the application's admin client
 */
record GroupLag(ListenerBindings bindings, ClusterAdmin admin) {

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
			.forEach((cluster, served) -> count(cluster.get(), groups(served, mainTopics), counts));
		return counts;
	}

	private static Map<Stage, String> groups(List<Binding> served, boolean mainTopics) {
		Map<Stage, String> groups = new HashMap<>();
		for (Binding binding : served) {
			Operation operation = binding.operation();
			if (mainTopics) {
				groups.put(new Stage(operation.id(), operation.topic()), binding.groupId());
			}
			String retryGroup = Operation.retryGroup(binding.groupId());
			Flows.retryTopics(operation).forEach((topic) -> groups.put(new Stage(operation.id(), topic), retryGroup));
		}
		return groups;
	}

	private static void count(Admin admin, Map<Stage, String> groups, Map<Stage, Long> counts) {
		GroupOffsets commits = new GroupOffsets(new AdminQueries(admin).committed(groups.values()).values());
		Map<String, TopicOffsets> topics = TopicOffsets.read(admin, groups.keySet().stream().map(Stage::topic).toList())
			.values();
		groups.forEach((stage, group) -> {
			TopicOffsets offsets = topics.get(stage.topic());
			if (offsets != null && !commits.isDenied(group)) {
				counts.put(stage, commits.unread(stage.topic(), List.of(group), offsets));
			}
		});
	}

	/** One topic of an operation's chain. Several operations may read one main topic. */
	record Stage(String operation, String topic) {
	}

}
