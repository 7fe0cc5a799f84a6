package io.github.asyncapikafka.cluster;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.connection.Connection;
import io.github.asyncapikafka.internal.connection.SignIn;
import io.github.asyncapikafka.internal.inspection.KafkaCommands;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.config.SaslConfigs;
import org.apache.kafka.common.config.SslConfigs;
import org.jspecify.annotations.Nullable;

import org.springframework.boot.ssl.SslBundle;

/**
 * Holds the {@link Admin} client of each cluster, which the startup check, health and
 * dead-letter operations share. A client is opened on first use, and again when its
 * address or credentials have changed or were refused.
 *
 * @since 0.1.0
 */
public final class ClusterAdmin implements AutoCloseable {

	private static final long IDLE_NANOS = TimeUnit.MINUTES.toNanos(1);

	private final Map<Connection, ClusterAdmin> others = new HashMap<>();

	private final Supplier<Map<String, Object>> properties;

	private final Function<Map<String, Object>, Admin> factory;

	private @Nullable Admin admin;

	private @Nullable SignIn signIn;

	private volatile long lastUsed = System.nanoTime();

	/**
	 * Create an instance.
	 * @param properties supplies the client's configuration
	 * @param factory opens a client, usually {@code Admin::create}
	 */
	public ClusterAdmin(Supplier<Map<String, Object>> properties, Function<Map<String, Object>, Admin> factory) {
		this.properties = properties;
		this.factory = factory;
	}

	/**
	 * Return the shared client. Callers neither close nor keep it, since a restarted
	 * context has a new one.
	 * @return the client
	 */
	public synchronized Admin get() {
		this.lastUsed = System.nanoTime();
		closeIdleOthers();
		Map<String, Object> settings = this.properties.get();
		if (this.admin == null || this.signIn == null || !this.signIn.isAt(settings)) {
			closeClient();
			this.signIn = new SignIn(settings);
			this.admin = this.factory.apply(settings);
		}
		Admin renewed = this.signIn.renewed(() -> settings, this.admin.metrics(), () -> this.factory.apply(settings));
		if (renewed != null) {
			closeClient();
			this.admin = renewed;
		}
		return this.admin;
	}

	/**
	 * Return the holder for the cluster that a consumer reads. Callers neither close nor
	 * keep it.
	 * @param consumer the consumer's settings
	 * @return this one if the two share a bootstrap server, or else one that connects as
	 * the consumer does
	 */
	public synchronized ClusterAdmin beside(Map<String, Object> consumer) {
		Connection wanted = Connection.of(consumer);
		if (wanted.servers().isEmpty() || wanted.sharesAServerWith(Connection.of(this.properties.get()))) {
			return this;
		}
		closeIdleOthers();
		return this.others.computeIfAbsent(wanted, (key) -> {
			Map<String, Object> settings = new HashMap<>(consumer);
			settings.keySet()
				.removeIf((name) -> ConsumerConfig.configNames().contains(name)
						&& !AdminClientConfig.configNames().contains(name));
			settings.remove(AdminClientConfig.CLIENT_ID_CONFIG);
			return new ClusterAdmin(() -> settings, this.factory);
		});
	}

	/** After a failover, a client would go on calling the cluster that was left. */
	private void closeIdleOthers() {
		this.others.values()
			.stream()
			.filter((other) -> System.nanoTime() - other.lastUsed > IDLE_NANOS)
			.forEach(ClusterAdmin::close);
	}

	/**
	 * Return whether the other clients of this cluster sign in as the same principal, so
	 * that the rights reported for this one are also theirs.
	 */
	boolean sharesPrincipalWith(List<Map<String, Object>> clients) {
		Map<String, Object> own = this.properties.get();
		List<Map<String, Object>> near = clients.stream()
			.filter((client) -> Connection.of(client).sharesAServerWith(Connection.of(own)))
			.toList();
		// If none is known to use this cluster, any of them may
		List<Map<String, Object>> compared = near.isEmpty() ? clients : near;
		return Stream
			.of(SaslConfigs.SASL_JAAS_CONFIG, "sasl.oauthbearer.client.credentials.client.id",
					SslConfigs.SSL_KEYSTORE_LOCATION_CONFIG, SslConfigs.SSL_KEYSTORE_CERTIFICATE_CHAIN_CONFIG,
					SslBundle.class.getName())
			.allMatch((key) -> compared.stream().allMatch((client) -> Objects.equals(own.get(key), client.get(key))));
	}

	/**
	 * Return where the client connects.
	 * @return its {@code bootstrap.servers}
	 */
	public String bootstrapServers() {
		return Connection.of(this.properties.get()).servers();
	}

	Map<String, Object> settings() {
		return this.properties.get();
	}

	KafkaCommands commands() {
		return new KafkaCommands(bootstrapServers());
	}

	@Override
	public synchronized void close() {
		this.others.values().forEach(ClusterAdmin::close);
		closeClient();
	}

	private void closeClient() {
		if (this.admin != null) {
			// Calls to an unreachable broker would otherwise hold up shutdown.
			this.admin.close(Duration.ofMillis(1));
			this.admin = null;
		}
	}

}
