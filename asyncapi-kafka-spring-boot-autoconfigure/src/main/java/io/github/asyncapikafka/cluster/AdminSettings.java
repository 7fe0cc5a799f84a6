package io.github.asyncapikafka.cluster;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;

import org.springframework.util.function.SingletonSupplier;

/**
 * The settings of a {@code KafkaAdmin}, kept in step with a consumer factory. Only the
 * factory can be given new credentials, so the admin client takes over each change of an
 * address or a security setting that the two had in common.
 */
public final class AdminSettings implements Supplier<Map<String, Object>> {

	private final Supplier<Map<String, Object>> admin;

	private final Supplier<Map<String, Object>> consumer;

	private final Supplier<Connection> initial;

	public AdminSettings(Supplier<Map<String, Object>> admin, Supplier<Map<String, Object>> consumer) {
		this.admin = admin;
		this.consumer = consumer;
		this.initial = SingletonSupplier.of(() -> Connection.of(consumer.get()));
	}

	@Override
	public Map<String, Object> get() {
		Map<String, Object> settings = new HashMap<>(this.admin.get());
		Map<String, String> before = this.initial.get().settings();
		Map<String, String> own = Connection.of(settings).settings();
		Connection.of(this.consumer.get()).settings().forEach((name, now) -> {
			if (!now.equals(before.get(name)) && Objects.equals(own.get(name), before.get(name))) {
				settings.put(name, now);
			}
		});
		return settings;
	}

}
