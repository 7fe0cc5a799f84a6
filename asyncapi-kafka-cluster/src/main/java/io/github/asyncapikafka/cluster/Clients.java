package io.github.asyncapikafka.cluster;

import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

import io.github.asyncapikafka.topology.Binding;

/**
 * How the application's own clients use the cluster.
 *
 * @param listeners the listeners that are bound to operations
 * @param consumers the configuration of each consumer factory
 * @param producers the configuration of each producer factory
 * @param connections supplies the current consumer configuration of each listener
 * @since 0.1.0
 */
public record Clients(List<Binding> listeners, List<Map<String, Object>> consumers, List<Map<String, Object>> producers,
		Map<Binding, Supplier<Map<String, Object>>> connections) {

	public Clients(List<Binding> listeners, List<Map<String, Object>> consumers, List<Map<String, Object>> producers) {
		this(listeners, consumers, producers, Map.of());
	}

	@Override
	public String toString() {
		// Client configuration holds credentials.
		return "Clients" + this.listeners;
	}

}
