package io.github.asyncapikafka.internal.binding;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

import io.github.asyncapikafka.internal.container.BoundContainer;
import io.github.asyncapikafka.internal.migration.FormerGroups;
import io.github.asyncapikafka.internal.topology.Overrides;
import io.github.asyncapikafka.internal.topology.TopicNames;
import io.github.asyncapikafka.topology.Binding;
import io.github.asyncapikafka.topology.Chain;
import io.github.asyncapikafka.topology.Operation;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * Compares the receive operations with all of the application's containers, to find
 * listeners that seem to serve an operation and would not get its error handling.
 *
 * @param operations the receive operations
 * @param readers the containers that read each topic
 * @param refusals takes a sentence for each listener that is refused
 */
record BindingCheck(ReceiveOperations operations, Map<String, List<Subscription>> readers, List<String> refusals) {

	private static final Log logger = LogFactory.getLog(BindingCheck.class);

	/**
	 * Check every operation.
	 * @return the listeners of those without error topics
	 */
	Map<Binding, Subscription> run() {
		Map<Binding, Subscription> plain = new LinkedHashMap<>();
		this.operations.all().forEach((operation) -> check(operation, plain));
		return plain;
	}

	private void check(Operation operation, Map<Binding, Subscription> plain) {
		List<Subscription> readers = this.readers.getOrDefault(operation.topic(), List.of());
		List<Subscription> serving = readers.stream()
			.filter((reader) -> reader.groupId() != null
					&& operation.equals(this.operations.find(operation.topic(), reader.groupId())))
			.toList();
		List<Subscription> strangers = readers.stream()
			.filter((reader) -> reader.groupId() == null
					|| this.operations.find(operation.topic(), reader.groupId()) == null)
			.toList();
		if (operation.chain() == null) {
			serving.forEach((reader) -> plain
				.put(new Binding(operation, reader.name(), Objects.requireNonNull(reader.groupId())), reader));
		}
		else if (serving.stream().map(Subscription::groupId).distinct().count() > 1) {
			this.refusals.add(
					"Operation '%s' names no group, and several read %s: %s. Set %s to the one that its error topics are for."
						.formatted(operation.id(), operation.topic(), describe(serving), groupProperty(operation)));
		}
		else {
			serving.stream()
				.filter((reader) -> !(reader.container() instanceof BoundContainer))
				.forEach((reader) -> this.refusals.add(unbindable(operation, reader)));
		}
		serving.stream()
			.map(Subscription::groupId)
			.distinct()
			.forEach((group) -> refuseRivalsForRetries(operation, Objects.requireNonNull(group)));
		if (serving.isEmpty() && operation.chain() != null && !strangers.isEmpty()) {
			this.refusals.add(wrongGroup(operation, strangers));
		}
		else if (serving.isEmpty() && strangers.stream().allMatch((reader) -> reader.groupId() != null)) {
			logger.warn("No listener reads " + operation.topic() + " for operation '" + operation.id() + "'"
					+ ((operation.groupId() != null) ? " in group '" + operation.groupId() + "'" : "")
					+ ", so this application does not receive its records. Add a @KafkaListener for that topic, or remove the operation from the document.");
		}
	}

	private void refuseRivalsForRetries(Operation operation, String group) {
		for (Chain.Retry retry : TopicNames.retries(operation)) {
			this.readers.getOrDefault(retry.topic(), List.of())
				.stream()
				.filter((reader) -> reader.groupId() != null && (retry.readBy(group).equals(reader.groupId())
						|| FormerGroups.besides(operation, group, retry).contains(reader.groupId())))
				.forEach((reader) -> this.refusals.add(
						"Listener %s reads %s in group '%s', and so would take the retries of operation '%s' away. Give it a group of its own."
							.formatted(reader.name(), retry.topic(), reader.groupId(), operation.id())));
		}
	}

	private static String unbindable(Operation operation, Subscription reader) {
		return "Listener %s reads %s for operation '%s', which has error topics, but %s".formatted(reader.name(),
				operation.topic(), operation.id(),
				(reader.container().getContainerProperties().getTopicPattern() != null)
						? "by a topicPattern, whose topics are not known in advance. List its topics instead."
						: "it is no @KafkaListener whose group is known when its bean is created. "
								+ "Use that annotation, and set its groupId.");
	}

	private static String wrongGroup(Operation operation, List<Subscription> strangers) {
		String wayOut = (operation.groupId() != null)
				? "Set groupId = \"%s\" on the listener, or %s to the listener's group.".formatted(operation.groupId(),
						groupProperty(operation))
				: "Set groupId on the listener.";
		return "Operation '%s' has error topics, but no listener would use them: %s is read only by %s. %s"
			.formatted(operation.id(), operation.topic(), describe(strangers), wayOut);
	}

	private static String describe(List<Subscription> readers) {
		return readers.stream()
			.map((reader) -> reader.name()
					+ ((reader.groupId() != null) ? " in group '" + reader.groupId() + "'" : " without a group"))
			.sorted()
			.collect(Collectors.joining(" and "));
	}

	private static String groupProperty(Operation operation) {
		return Overrides.property("operations", operation.id()) + ".group-id";
	}

}
