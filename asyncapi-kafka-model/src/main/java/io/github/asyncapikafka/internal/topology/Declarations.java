package io.github.asyncapikafka.internal.topology;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

import io.github.asyncapikafka.internal.document.Documents;
import io.github.asyncapikafka.internal.document.Node;
import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.topology.Operation;
import org.jspecify.annotations.Nullable;

/**
 * The channels and operations of all documents, in one shape for AsyncAPI 2 and 3.
 */
final class Declarations {

	final List<Channel> channels = new ArrayList<>();

	final List<Use> uses = new ArrayList<>();

	final Set<String> operationIds = new TreeSet<>();

	private final Map<Object, Channel> channelsByDefinition = new HashMap<>();

	private final Set<List<Object>> seenOperations = new HashSet<>();

	Declarations(Documents documents) {
		List<Node> version3 = new ArrayList<>();
		List<Node> unknown = new ArrayList<>();
		for (Node root : documents.roots()) {
			String version = root.isMapping() ? root.get("asyncapi").text() : null;
			if (version != null && version.matches("[23](\\..*)?")) {
				Keys.warnOfMisspelt(root, List.of("channels", "operations", "servers"));
				readChannels(root, version.startsWith("2"));
				if (version.startsWith("3")) {
					version3.add(root);
				}
				else if (root.has("operations")) {
					root.get("operations")
						.problem(
								"AsyncAPI 2 has no 'operations'. Set 'asyncapi: 3.0.0', or use publish and subscribe.");
				}
			}
			else {
				(root.isMapping() ? root.get("asyncapi") : root)
					.problem(((version != null) ? "AsyncAPI " + Text.quote(version) + " is not supported."
							: "This is not an AsyncAPI document.")
							+ " It needs a top-level 'asyncapi' with a version 2.x or 3.x.");
				unknown.add(root);
			}
		}
		if (!unknown.isEmpty()) {
			documents.problems().throwIfAny();
		}
		// After every document's channels, since an operation may use another document's.
		version3.forEach(this::readOperations);
	}

	Set<String> channelIds() {
		return this.channels.stream().map(Channel::id).collect(Collectors.toCollection(TreeSet::new));
	}

	private void readChannels(Node root, boolean version2) {
		Node all = root.get("channels");
		for (String id : all.keys()) {
			if (id.startsWith("x-") && !all.get(id).isMapping()) {
				continue;
			}
			Channel channel = addChannel(id, all.get(id), root, version2);
			if (version2 && channel.node().isOwn()) {
				Keys.warnOfMisspelt(channel.node(), List.of("publish", "subscribe"));
			}
			for (String verb : List.of("publish", "subscribe")) {
				if (version2 && channel.node().has(verb)) {
					readVersion2Operation(channel, verb);
				}
				else if (channel.node().has(verb)) {
					channel.node()
						.get(verb)
						.problem("AsyncAPI 3 has no '" + verb
								+ "'. Declare it under 'operations', or set 'asyncapi: 2.6.0'.");
				}
			}
		}
	}

	private Channel addChannel(String id, Node node, Node root, boolean version2) {
		Channel channel = new Channel(id, node, root, version2, new ArrayList<>());
		this.channels.add(channel);

		List<Object> definitions = node.definitions();
		if (!definitions.isEmpty()) {
			this.channelsByDefinition.put(definitions.get(0), channel);
			definitions.forEach((definition) -> this.channelsByDefinition.putIfAbsent(definition, channel));
		}
		return channel;
	}

	private void readVersion2Operation(Channel channel, String verb) {
		Node operation = channel.node().get(verb).withTraits(true);
		String id = Objects.requireNonNullElse(operation.get("operationId").text(), channel.id() + "." + verb);
		this.operationIds.add(id);
		addUse(new Use(id, verb.equals("publish") ? Operation.Action.RECEIVE : Operation.Action.SEND, operation,
				channel, null));
	}

	private void readOperations(Node root) {
		Node all = root.get("operations");
		for (String id : all.keys()) {
			Node operation = all.get(id);
			if (id.startsWith("x-") && !operation.has("action")) {
				continue;
			}
			List<Object> definitions = operation.definitions();
			if (!definitions.isEmpty()
					&& !this.seenOperations.add(List.of(id, definitions.get(definitions.size() - 1)))) {
				continue;
			}
			this.operationIds.add(id);
			operation = operation.withTraits(false);
			Operation.Action action = action(operation.get("action"));
			Channel channel = channel(operation.get("channel"), root);
			Node reply = operation.get("reply").get("channel");
			if (action != null && channel != null) {
				addUse(new Use(id, action, operation, channel, reply.isPresent() ? channel(reply, root) : null));
			}
		}
	}

	private Operation.@Nullable Action action(Node node) {
		String action = node.text();
		if ("receive".equals(action) || "send".equals(action)) {
			return "send".equals(action) ? Operation.Action.SEND : Operation.Action.RECEIVE;
		}
		node.problem((action != null) ? "Must be 'receive' or 'send', but is " + Text.quote(action) + "."
				: "Needs 'action: receive' or 'action: send'.");
		return null;
	}

	private @Nullable Channel channel(Node node, Node root) {
		if (!node.isMapping()) {
			node.problem("Needs a reference to a channel, such as channel: { $ref: '#/channels/orders' }.");
			return null;
		}
		return node.definitions()
			.stream()
			.map(this.channelsByDefinition::get)
			.filter(Objects::nonNull)
			.findFirst()
			.orElseGet(() -> addChannel(node.name(), node, root, false));
	}

	private void addUse(Use use) {
		// For every protocol, since a typo here is what makes a channel seem not to be
		// Kafka's.
		Keys.warnOfMisspelt(use.node(), List.of("bindings", "traits"));
		Keys.warnOfMisspelt(use.node().get("bindings"), List.of("kafka"));
		ErrorTopicKeys.refuseIn(use.node().get("bindings"));
		this.uses.add(use);
		use.channel().operations().add(use.node());
		if (use.reply() != null) {
			use.reply().operations().add(use.node());
		}
	}

	/**
	 * A channel of any protocol, with the operations that use it.
	 */
	record Channel(String id, Node node, Node root, boolean version2, List<Node> operations) {
	}

	/**
	 * An operation on a channel of any protocol, with its traits merged in.
	 */
	record Use(String id, Operation.Action action, Node node, Channel channel, @Nullable Channel reply) {

		Node binding() {
			return this.node.get("bindings").get("kafka");
		}

	}

}
