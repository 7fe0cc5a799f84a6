package io.github.asyncapikafka.internal.connection;

import java.io.File;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;

import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.MetricName;
import org.apache.kafka.common.config.SslConfigs;
import org.jspecify.annotations.Nullable;

import org.springframework.core.NestedExceptionUtils;

/**
 * What a client was opened with. Kafka's clients read their credentials once, so only a
 * new client has new ones.
 */
public final class SignIn {

	/** A producer tells of these in no other way than by a time-out. */
	private static final Set<String> REFUSALS = Set.of("failed-authentication-total", "failed-reauthentication-total");

	/** Credentials that stay wrong must not have a client opened for every call. */
	private static final long SHORTEST_LIFE_NANOS = TimeUnit.SECONDS.toNanos(5);

	private static final Log logger = LogFactory.getLog(SignIn.class);

	private final String servers;

	private long triedAt = System.nanoTime();

	private List<Object> tried;

	/**
	 * Create an instance, before the client is opened.
	 * @param settings the client's settings
	 */
	public SignIn(Map<String, Object> settings) {
		this.servers = Connection.of(settings).servers();
		this.tried = state(settings);
	}

	/**
	 * Return whether the client is at the address that some settings have.
	 * @param settings the settings
	 * @return {@code false} after a failover
	 */
	public boolean isAt(Map<String, Object> settings) {
		return this.servers.equals(Connection.of(settings).servers());
	}

	/**
	 * Open another client if it may connect differently. After a refusal it always may,
	 * since a config provider or a login module can have another secret by now.
	 * @param <T> the type of client
	 * @param settings supplies the settings that it would get
	 * @param metrics the open client's metrics
	 * @param opener opens it
	 * @return the new client, or {@code null} if the open one stays
	 */
	public synchronized <T> @Nullable T renewed(Supplier<Map<String, Object>> settings,
			Map<MetricName, ? extends Metric> metrics, Supplier<T> opener) {
		try {
			List<Object> now = state(settings.get());
			if (now.equals(this.tried)
					&& (System.nanoTime() - this.triedAt < SHORTEST_LIFE_NANOS || !wasRefused(metrics))) {
				return null;
			}
			this.tried = now;
			this.triedAt = System.nanoTime();
			return opener.get();
		}
		catch (RuntimeException ex) {
			// A key store may be half written, or ahead of its password
			logger.warn("A Kafka client keeps its former connection, since none opens with the current settings ("
					+ NestedExceptionUtils.getMostSpecificCause(ex).getClass().getSimpleName() + ")");
			return null;
		}
	}

	private static List<Object> state(Map<String, Object> settings) {
		return List.of(Connection.of(settings),
				Stream.of(SslConfigs.SSL_KEYSTORE_LOCATION_CONFIG, SslConfigs.SSL_TRUSTSTORE_LOCATION_CONFIG)
					.flatMap((name) -> Stream.ofNullable(settings.get(name)))
					.map((path) -> new File(path.toString()).lastModified())
					.toList());
	}

	private static boolean wasRefused(Map<MetricName, ? extends Metric> metrics) {
		return metrics.values()
			.stream()
			.anyMatch((metric) -> REFUSALS.contains(metric.metricName().name())
					&& metric.metricValue() instanceof Double count && count > 0);
	}

}
