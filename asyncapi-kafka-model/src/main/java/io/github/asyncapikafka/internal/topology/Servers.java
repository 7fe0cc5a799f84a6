package io.github.asyncapikafka.internal.topology;

import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.document.Documents;
import io.github.asyncapikafka.internal.document.Node;
import io.github.asyncapikafka.internal.document.Problems;
import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.internal.topology.Declarations.Channel;

/**
 * What the documents' servers decide: which channels are Kafka's, and which overrides
 * apply.
 */
final class Servers {

	private static final String PROPERTY = Overrides.PREFIX + "server";

	private final Set<String> names = new TreeSet<>();

	private final List<String> selected;

	private final Problems problems;

	private final Map<Node, Boolean> kafkaDocuments = new HashMap<>();

	Servers(Documents documents, Overrides overrides) {
		this.problems = documents.problems();
		documents.roots().forEach((root) -> this.names.addAll(root.get("servers").keys()));
		String server = overrides.server();
		if (server != null && !this.names.contains(server)) {
			this.problems.add(PROPERTY, unknown(server));
		}
		this.selected = (server != null) ? List.of(server)
				: overrides.profiles().stream().filter(this.names::contains).toList();
	}

	boolean isKafka(Channel channel) {
		List<Node> bindings = Stream.concat(Stream.of(channel.node()), channel.operations().stream())
			.map((node) -> node.get("bindings"))
			.toList();
		if (bindings.stream().anyMatch((node) -> node.has("kafka"))) {
			return true;
		}
		Node all = channel.root().get("servers");
		List<Node> listed = channel.node().get("servers").items();
		if (!listed.isEmpty()) {
			return listed.stream()
				.map((server) -> server.isMapping() ? server : named(server, all))
				.anyMatch(Servers::speaksKafka);
		}
		if (!all.keys().isEmpty()) {
			return this.kafkaDocuments.computeIfAbsent(channel.root(),
					(root) -> all.keys().stream().map(all::get).anyMatch(Servers::speaksKafka));
		}
		return bindings.stream().flatMap((node) -> node.keys().stream()).allMatch((key) -> key.startsWith("x-"));
	}

	/**
	 * Return whether a channel's servers name a schema registry.
	 * @param channel the channel
	 * @return whether the selected server does or, when the channel has none of that
	 * name, any
	 */
	boolean nameRegistry(Channel channel) {
		Node all = channel.root().get("servers");
		List<Node> listed = channel.node().get("servers").items();
		List<Node> servers = listed.isEmpty() ? all.keys().stream().map(all::get).toList()
				: listed.stream().map((server) -> server.isMapping() ? server : named(server, all)).toList();
		List<Node> selected = servers.stream()
			.filter((server) -> this.selected.stream()
				.anyMatch((name) -> !Collections.disjoint(all.get(name).definitions(), server.definitions())))
			.toList();
		return (selected.isEmpty() ? servers : selected).stream()
			.map((server) -> server.get("bindings").get("kafka"))
			.anyMatch((binding) -> binding.has("schemaRegistryUrl") || binding.has("schemaRegistryVendor"));
	}

	private Node named(Node name, Node all) {
		String text = Objects.requireNonNullElse(name.text(), "");
		if (!all.has(text) && name.isOwn()) {
			name.problem(unknown(text));
		}
		return all.get(text);
	}

	private static boolean speaksKafka(Node server) {
		String protocol = server.get("protocol").text();
		return protocol != null && protocol.toLowerCase(Locale.ROOT).startsWith("kafka");
	}

	/**
	 * Merge the selected server's overrides over a topic's settings.
	 * @param settings a channel's Kafka binding, or a retry or dlq block
	 * @param foreign whether the settings are another application's, and so name its
	 * servers
	 * @return the settings that apply
	 */
	Node applyOverrides(Node settings, boolean foreign) {
		Node byServer = settings.oneOf(Keys.SERVER_OVERRIDES);
		for (String name : byServer.keys()) {
			if (!foreign && !this.names.contains(name) && !name.startsWith("x-")) {
				if (byServer.isOwn()) {
					byServer.get(name).problem(unknown(name));
				}
				else {
					// A shared file serves applications with different servers.
					byServer.get(name).warn("Never applies. " + unknown(name));
				}
			}
		}
		if (this.selected.stream().noneMatch(byServer::has)) {
			return settings;
		}
		if (this.selected.size() > 1) {
			this.problems.add(PROPERTY, "The active profiles " + String.join(" and ", this.selected)
					+ " each name a server. Set this property to the one whose overrides apply.");
		}
		return byServer.get(this.selected.get(0)).over(settings);
	}

	private String unknown(String name) {
		return Text.quote(name) + " is not among the documents' servers. "
				+ (this.names.isEmpty() ? "Declare it under 'servers'." : Text.suggest(name, this.names));
	}

}
