package io.github.asyncapikafka.deadletter;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

import io.github.asyncapikafka.retry.FailureHeaders;
import io.github.asyncapikafka.topology.Binding;
import io.github.asyncapikafka.topology.Operation;
import io.github.asyncapikafka.topology.Topic;
import io.github.asyncapikafka.topology.Topology;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * The part of a DLQ that belongs to one operation.
 *
 * @param operation the operation
 * @param dlq its DLQ
 * @param groupId the group that reads its main topic
 * @param binding its listener, if this application has one
 * @param exclusive whether the DLQ is meant for this operation alone
 * @param cursorTopics the main topics of all operations that share its group and DLQ
 */
record OperationQueue(Operation operation, String dlq, String groupId, @Nullable Binding binding, boolean exclusive,
		Set<String> cursorTopics) {

	static Map<String, OperationQueue> byOperation(Topology topology, List<Binding> bindings) {
		Map<String, Binding> bound = new HashMap<>();
		bindings.forEach((binding) -> bound.putIfAbsent(binding.operation().id(), binding));
		Set<String> owned = topology.topics()
			.stream()
			.filter(Topic::isOwned)
			.map(Topic::name)
			.collect(Collectors.toSet());
		Map<String, List<Operation>> users = topology.operations()
			.stream()
			.filter((operation) -> operation.chain() != null)
			.collect(Collectors.groupingBy((operation) -> Objects.requireNonNull(operation.chain()).dlq()));
		Map<String, OperationQueue> queues = new TreeMap<>();
		users.forEach((dlq, operations) -> {
			Map<String, Set<String>> cursorTopics = new HashMap<>();
			for (Operation operation : operations) {
				Binding binding = bound.get(operation.id());
				String group = (binding != null) ? binding.groupId()
						: (operation.groupId() != null) ? operation.groupId() : topology.defaultGroupId();
				if (group != null) {
					Set<String> topics = cursorTopics.computeIfAbsent(group, (key) -> new HashSet<>());
					topics.add(operation.topic());
					// Applications that this one knows nothing of may write to any other
					// DLQ
					boolean exclusive = operations.size() == 1
							&& (owned.contains(dlq) || (dlq.contains(group) && dlq.contains(operation.topic())));
					queues.put(operation.id(), new OperationQueue(operation, dlq, group, binding, exclusive, topics));
				}
			}
		});
		return queues;
	}

	String id() {
		return this.operation.id();
	}

	String cursorGroup() {
		return Operation.dlqGroup(this.groupId);
	}

	boolean owns(ConsumerRecord<?, ?> record) {

		return matches(FailureHeaders.readTopic(record.headers()), this.operation.topic())
				&& matches(FailureHeaders.readGroupId(record.headers()), this.groupId);
	}

	private boolean matches(@Nullable String header, String expected) {
		return (header != null) ? header.equals(expected) : this.exclusive;
	}

}
