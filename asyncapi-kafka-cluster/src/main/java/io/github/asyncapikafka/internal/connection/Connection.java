package io.github.asyncapikafka.internal.connection;

import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.common.config.types.Password;
import org.jspecify.annotations.Nullable;

import org.springframework.boot.ssl.SslBundle;
import org.springframework.util.StringUtils;

/**
 * Where a client connects, and as whom, in a form that can be compared.
 *
 * @param settings the addresses and the security settings as text, and the SSL bundle
 */
public record Connection(Map<String, Object> settings) {

	private static final String SERVERS = CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG;

	private static final Pattern NAMES = Pattern.compile("bootstrap\\.servers|(security|sasl|ssl)\\..*");

	public static Connection of(Map<String, Object> properties) {
		Map<String, Object> settings = new HashMap<>();
		properties.forEach((name, value) -> {
			String text = NAMES.matcher(name).matches() ? text(value) : null;
			if (text != null) {
				settings.put(name, name.equals(SERVERS) ? text.replace(" ", "") : text);
			}
			else if (value instanceof SslBundle) {
				settings.put(name, value);
			}
		});
		return new Connection(settings);
	}

	/** Other objects may be new on each call, without being different. */
	private static @Nullable String text(@Nullable Object value) {
		if (value instanceof Collection<?> items) {
			return StringUtils.collectionToCommaDelimitedString(items);
		}
		if (value instanceof Password password) {
			return password.value();
		}
		return (value instanceof String text) ? text : null;
	}

	public String servers() {
		return this.settings.getOrDefault(SERVERS, "").toString();
	}

	public boolean sharesAServerWith(Connection other) {
		return !Collections.disjoint(List.of(servers().split(",")), List.of(other.servers().split(",")));
	}

	@Override
	public String toString() {
		// The other settings hold credentials.
		return servers();
	}

}
