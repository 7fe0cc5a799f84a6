package io.github.asyncapikafka.cluster;

import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;

import io.github.asyncapikafka.internal.inspection.Inspection;
import io.github.asyncapikafka.internal.inspection.Inspector;
import io.github.asyncapikafka.internal.inspection.UsedTopic;
import io.github.asyncapikafka.topology.Binding;
import io.github.asyncapikafka.topology.Operation;
import io.github.asyncapikafka.topology.Topology;

/**
 * The application's topics on one cluster.
 *
 * @param currentAdmin supplies the cluster's client, which a failover changes
 * @param listeners the listeners that read it
 * @param topics the topics that the application owns or uses
 * @param createTopics whether missing owned topics are created
 */
record Cluster(Supplier<ClusterAdmin> currentAdmin, List<Binding> listeners, List<UsedTopic> topics,
		boolean createTopics) {

	/**
	 * Divide a topology. An operation is where its listeners are, and all that has no
	 * listener is on the admin client's own cluster.
	 */
	static List<Cluster> of(Topology topology, ClusterAdmin admin, Clients clients, boolean createTopics) {
		Map<ClusterAdmin, List<Binding>> listeners = new LinkedHashMap<>(Map.of(admin, new ArrayList<>()));
		Function<Binding, ClusterAdmin> adminOf = (listener) -> admin
			.beside(clients.connections().getOrDefault(listener, Map::of).get());
		clients.listeners()
			.forEach((listener) -> listeners.computeIfAbsent(adminOf.apply(listener), (key) -> new ArrayList<>())
				.add(listener));
		Set<String> bound = ids(clients.listeners());

		List<Cluster> clusters = new ArrayList<>();
		listeners.forEach((key, here) -> {
			boolean home = key == admin;
			Set<String> served = ids(here);
			List<UsedTopic> topics = UsedTopic.in(topology,
					(operation) -> served.contains(id(operation)) || (home && !bound.contains(id(operation))), home);
			if (!topics.isEmpty() || listeners.size() == 1) {
				clusters.add(
						new Cluster(home ? () -> admin : () -> adminOf.apply(here.get(0)), here, topics, createTopics));
			}
		});
		return clusters;
	}

	private static Set<String> ids(List<Binding> listeners) {
		return listeners.stream().map((listener) -> id(listener.operation())).collect(Collectors.toSet());
	}

	/** Only an operation with error topics needs an id that no other document has. */
	private static String id(Operation operation) {
		return operation.id() + " " + operation.topic();
	}

	ClusterAdmin admin() {
		return this.currentAdmin.get();
	}

	Inspection inspect(Inspection known, Duration timeout) {
		return new Inspector(admin().get(), this.topics).inspect(known, timeout);
	}

}
