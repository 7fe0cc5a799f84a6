package io.github.asyncapikafka.cluster;

import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import io.github.asyncapikafka.inspection.KafkaCommands;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.common.config.SaslConfigs;
import org.apache.kafka.common.config.SslConfigs;
import org.jspecify.annotations.Nullable;

import org.springframework.boot.ssl.SslBundle;

/**
 * Holds the one {@link Admin} client that the startup check, health and dead-letter
 * operations share. The client is opened on first use.
 */
public final class ClusterAdmin implements AutoCloseable {

	private final Supplier<Map<String, Object>> properties;

	private final Function<Map<String, Object>, Admin> factory;

	private @Nullable Admin admin;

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
		if (this.admin == null) {
			this.admin = this.factory.apply(this.properties.get());
		}
		return this.admin;
	}

	/**
	 * Return whether other clients sign in as the same principal, so that the rights
	 * reported for this one are also theirs.
	 */
	boolean sharesPrincipalWith(List<Map<String, Object>> clients) {
		Map<String, Object> own = this.properties.get();
		return Stream
			.of(SaslConfigs.SASL_JAAS_CONFIG, "sasl.oauthbearer.client.credentials.client.id",
					SslConfigs.SSL_KEYSTORE_LOCATION_CONFIG, SslConfigs.SSL_KEYSTORE_CERTIFICATE_CHAIN_CONFIG,
					SslBundle.class.getName())
			.allMatch((key) -> clients.stream().allMatch((client) -> Objects.equals(own.get(key), client.get(key))));
	}

	String bootstrapServers() {
		Object servers = this.properties.get().get(AdminClientConfig.BOOTSTRAP_SERVERS_CONFIG);
		return (servers instanceof Collection<?> list)
				? list.stream().map(String::valueOf).collect(Collectors.joining(",")) : String.valueOf(servers);
	}

	KafkaCommands commands() {
		return new KafkaCommands(bootstrapServers());
	}

	@Override
	public synchronized void close() {
		if (this.admin != null) {
			// Calls to an unreachable broker would otherwise hold up shutdown.
			this.admin.close(Duration.ofMillis(1));
			this.admin = null;
		}
	}

}
