package io.github.asyncapikafka.internal.binding;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import io.github.asyncapikafka.topology.Operation;
import io.github.asyncapikafka.topology.Topology;
import org.jspecify.annotations.Nullable;

/**
 * The receive operations, by the topic and group that a listener has.
 */
final class ReceiveOperations {

	private final Map<String, List<Operation>> byTopic;

	ReceiveOperations(Topology topology) {
		this.byTopic = topology.operations()
			.stream()
			.filter((operation) -> operation.action() == Operation.Action.RECEIVE)
			.collect(Collectors.groupingBy(Operation::topic, LinkedHashMap::new, Collectors.toList()));
	}

	List<Operation> all() {
		return this.byTopic.values().stream().flatMap(List::stream).toList();
	}

	Set<String> topics() {
		return this.byTopic.keySet();
	}

	boolean hasChain(String topic) {
		return on(topic).anyMatch((operation) -> operation.chain() != null);
	}

	/**
	 * Return the operation that names the group, or else one that names none. Among
	 * several, one with error topics wins.
	 */
	@Nullable Operation find(String topic, @Nullable String groupId) {
		return on(topic).filter((operation) -> operation.groupId() == null || operation.groupId().equals(groupId))
			.min(Comparator.<Operation, Boolean>comparing((operation) -> operation.groupId() == null)
				.thenComparing((operation) -> operation.chain() == null))
			.orElse(null);
	}

	/**
	 * Return all operations whose records a group receives from a topic.
	 */
	Stream<Operation> findAll(String topic, String groupId) {
		Operation found = find(topic, groupId);
		return on(topic).filter((operation) -> found != null && Objects.equals(operation.groupId(), found.groupId()));
	}

	private Stream<Operation> on(String topic) {
		return this.byTopic.getOrDefault(topic, List.of()).stream();
	}

}
