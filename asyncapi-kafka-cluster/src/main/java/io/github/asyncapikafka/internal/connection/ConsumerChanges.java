package io.github.asyncapikafka.internal.connection;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;

import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.util.function.SingletonSupplier;

/**
 * Keeps other clients in step with the consumer factories. A {@code KafkaAdmin} cannot be
 * given new credentials, and an application that only consumes has no reason to give them
 * to its producer factory.
 */
public final class ConsumerChanges {

	private final Supplier<List<Origin>> origins;

	/**
	 * Create an instance.
	 * @param factories supplies the factories on first use, from which changes count
	 */
	public ConsumerChanges(Supplier<Stream<? extends ConsumerFactory<?, ?>>> factories) {
		this.origins = SingletonSupplier.of(() -> factories.get()
			.map((factory) -> new Origin(factory, Connection.of(factory.getConfigurationProperties())))
			.toList());
	}

	/**
	 * Take over each change of an address or a security setting that a client had in
	 * common with a factory of its cluster.
	 * @param client the client's own settings
	 * @return the settings to connect with
	 */
	public Map<String, Object> applyTo(Map<String, Object> client) {
		Map<String, Object> settings = new HashMap<>(client);
		Connection own = Connection.of(client);
		for (Origin origin : this.origins.get()) {
			Connection now = Connection.of(origin.factory().getConfigurationProperties());
			if (own.sharesAServerWith(origin.connection()) || own.sharesAServerWith(now)) {
				Map<String, Object> before = origin.connection().settings();
				Stream.concat(before.keySet().stream(), now.settings().keySet().stream())
					.filter((name) -> Objects.equals(before.get(name), own.settings().get(name))
							&& !Objects.equals(before.get(name), now.settings().get(name)))
					.forEach((name) -> settings.compute(name, (key, former) -> now.settings().get(key)));
			}
		}
		return settings;
	}

	private record Origin(ConsumerFactory<?, ?> factory, Connection connection) {
	}

}
