package io.github.asyncapikafka.internal.topology;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.document.Documents;
import io.github.asyncapikafka.internal.document.Node;
import io.github.asyncapikafka.internal.document.Problems;
import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.internal.topology.Declarations.Use;
import io.github.asyncapikafka.internal.topology.Overrides.OperationOverrides;
import io.github.asyncapikafka.topology.Chain;
import io.github.asyncapikafka.topology.Operation;
import io.github.asyncapikafka.topology.Operation.Action;
import org.jspecify.annotations.Nullable;

import org.springframework.util.StringUtils;

/**
 * Reads the operations on Kafka channels, and checks that they can be told apart.
 */
final class OperationReader {

	static final List<String> GROUP = List.of("groupId", "x-groupId");

	private static final List<String> PRINCIPAL = List.of("principal", "x-principal");

	private static final List<String> KEYS = Stream.of(GROUP, PRINCIPAL, TransactionKeys.ALL)
		.flatMap(List::stream)
		.toList();

	private final Map<String, Use> byId = new HashMap<>();

	private final Map<List<String>, Use> chainsByTopicAndGroup = new HashMap<>();

	private final Overrides overrides;

	private final ChainReader chains;

	private final Problems problems;

	OperationReader(Overrides overrides, ChainReader chains, Problems problems) {
		this.overrides = overrides;
		this.chains = chains;
		this.problems = problems;
	}

	/**
	 * Read an operation.
	 * @param use its declaration
	 * @param channel its channel
	 * @param reply its reply channel, when that is Kafka's
	 * @return the operation and its reply, without those on skipped channels
	 */
	List<Operation> read(Use use, KafkaChannel channel, @Nullable KafkaChannel reply) {
		Node binding = use.binding();
		Keys.warnOfMisspelt(binding, KEYS);
		ErrorTopicKeys.refuseMisspelt(binding);
		ErrorTopicKeys.refuseIn(use.node(), binding.get(GROUP));
		IgnoredKeys.warn(use);
		String isolationLevel = TransactionKeys.isolationLevel(binding);
		Boolean transactional = TransactionKeys.transactional(binding);
		String groupId = this.overrides.operation(use.id(), OperationOverrides::groupId)
			.orElseGet(() -> named(binding, GROUP, this.overrides.placeholders()::require));
		String principal = named(binding, PRINCIPAL, this.overrides.placeholders()::request);
		Chain chain = chain(use, channel, groupId);
		if (channel.fault() != null) {
			return List.of();
		}
		checkId(use);
		boolean receives = use.action() == Action.RECEIVE;
		List<Operation> operations = new ArrayList<>();
		operations.add(new Operation(use.id(), use.action(), channel.topic().text(), receives ? groupId : null,
				principal, chain, null, receives ? isolationLevel : null, transactional));
		if (reply != null && reply.fault() == null) {
			operations
				.add(new Operation(use.id() + ".reply", receives ? Action.SEND : Action.RECEIVE, reply.topic().text(),
						receives ? null : groupId, principal, null, use.id(), receives ? null : isolationLevel, null));
		}
		if (groupId == null && (chain != null || principal != null)
				&& operations.stream().anyMatch((operation) -> operation.action() == Action.RECEIVE)) {
			warnOfDefaultGroup(use.id());
		}
		return operations;
	}

	private @Nullable Chain chain(Use use, KafkaChannel channel, @Nullable String groupId) {
		Node node = use.binding().oneOf(Documents.ERROR_TOPICS);
		if (!node.isPresent()) {
			if (!node.isBroken()) {
				warnOfNoChain(use, node);
			}
			return null;
		}
		if (use.action() == Action.SEND) {
			node.problem("Only an operation that receives can have error topics, and this one sends. "
					+ (use.channel().version2() ? "In AsyncAPI 2 the application receives under 'publish'."
							: "Move them to the consumer's operation."));
			return null;
		}
		if (channel.fault() != null) {
			node.problem("The channel " + Text.quote(use.channel().id()) + " has error topics, so it needs a topic. "
					+ channel.fault());
		}
		String group = (groupId != null) ? groupId : Objects.requireNonNullElse(this.overrides.defaultGroupId(), "");
		Use twin = (channel.fault() == null)
				? this.chainsByTopicAndGroup.putIfAbsent(List.of(channel.topic().text(), group), use) : null;
		if (twin != null) {
			node.problem("The operations " + Text.quote(twin.id()) + " and " + Text.quote(use.id())
					+ " both have error topics for the topic " + Text.quote(channel.topic().text()) + " and the group "
					+ Text.quote(group)
					+ ", so a listener cannot tell them apart. Give each its own groupId, or keep the error topics of one.");
			return null;
		}
		return this.chains.read(use.id(), node, group, channel);
	}

	private void warnOfNoChain(Use use, Node node) {
		if (Documents.ERROR_TOPICS.stream().anyMatch(use.binding()::has)) {
			node.warn("Is empty, so " + Text.quote(use.id())
					+ " has no error topics. Check the indentation of the lines below it.");
		}
		if (this.overrides
			.operation(use.id(),
					(given) -> (given.retryDelays() != null || given.retryOwnership() != null
							|| given.dlqOwnership() != null || given.limits().configuresRetries()) ? given : null)
			.isPresent()) {
			this.problems.warn(Overrides.property("operations", use.id())
					+ " configures error topics, but the operation has none. "
					+ "Add x-error-topics to its Kafka binding.");
		}
	}

	private void warnOfDefaultGroup(String id) {
		String fallback = this.overrides.defaultGroupId();
		this.problems.warn(
				"The operation " + Text.quote(id) + " names no consumer group, so "
						+ ((fallback != null) ? "its error topics and ACLs use spring.kafka.consumer.group-id, "
								+ Text.quote(fallback) : "${groupId} is empty and no ACL covers its group")
						+ ". Add groupId to its Kafka binding, or set " + Overrides.property("operations", id)
						+ ".group-id.");
	}

	private void checkId(Use use) {
		Use first = this.byId.putIfAbsent(use.id(), use);
		if (first == null) {
			return;
		}
		if (Stream.of(first, use).anyMatch((each) -> each.binding().get(Documents.ERROR_TOPICS).isPresent())) {
			use.node()
				.problem("The id " + Text.quote(use.id()) + " is also that of " + first.node().place()
						+ ". An operation with error topics needs an id of its own. Rename one.");
		}
		else {
			this.problems.warn("Several operations have the id " + Text.quote(use.id())
					+ ", and its properties apply to all. Rename them.");
		}
	}

	private static @Nullable String named(Node binding, List<String> spellings,
			Function<Node, @Nullable String> reader) {
		// A schema that names no value must not hide the extension beside it.
		String value = singleValue(binding.get(spellings), reader);
		Node extension = binding.get(spellings.get(1));
		String other = singleValue(extension, reader);
		if (value != null && other != null && !value.equals(other)) {
			extension.warn(Text.quote(other) + " is ignored in favour of " + spellings.get(0) + ", " + Text.quote(value)
					+ ". Keep one of them.");
		}
		return (value != null) ? value : other;
	}

	static @Nullable String singleValue(Node node, Function<Node, @Nullable String> reader) {
		Stream<Node> candidates = node.isMapping()
				? Stream.of(node.get("const").itemsOrSelf(), node.get("enum").items(), List.of(node.get("default")))
					.flatMap(List::stream)
				: Stream.of(node);
		return candidates.map(reader).filter(StringUtils::hasText).findFirst().orElse(null);
	}

}
