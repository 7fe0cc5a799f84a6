package io.github.asyncapikafka.internal.forward;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Type;
import org.jspecify.annotations.Nullable;

/**
 * The settings of the forwarder's producers, for each tier of compression.
 */
final class ProducerSettings {

	private static final List<Map<String, Object>> TIERS = List.of(Map.of(ProducerConfig.COMPRESSION_TYPE_CONFIG,
			"none", ProducerConfig.BATCH_SIZE_CONFIG, 64 * 1024, ProducerConfig.MAX_REQUEST_SIZE_CONFIG,
			2 * 1024 * 1024, ProducerConfig.BUFFER_MEMORY_CONFIG, 32L * 1024 * 1024), compressing(3), compressing(19));

	private static final Map<String, Object> FIXED = Map.ofEntries(
			Map.entry(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, true),
			Map.entry(ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION, 5),
			Map.entry(ProducerConfig.LINGER_MS_CONFIG, 5),
			// Give up early, so that the lane learns the broker's reason and backs off
			Map.entry(ProducerConfig.RETRIES_CONFIG, 5), Map.entry(ProducerConfig.MAX_BLOCK_MS_CONFIG, 3000),
			// Event Hubs may take 20 s to answer
			Map.entry(ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG, 21_000),
			Map.entry(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, 26_000),
			// Forget idle topics soon: each refresh could re-create one that was deleted
			Map.entry(ProducerConfig.METADATA_MAX_IDLE_CONFIG, 5000),
			Map.entry(ProducerConfig.METADATA_MAX_AGE_CONFIG, 5000));

	private static final Set<String> NOT_INHERITED = Set.of(ProducerConfig.KEY_SERIALIZER_CLASS_CONFIG,
			ProducerConfig.VALUE_SERIALIZER_CLASS_CONFIG, ProducerConfig.INTERCEPTOR_CLASSES_CONFIG,
			ProducerConfig.PARTITIONER_CLASS_CONFIG, ProducerConfig.PARTITIONER_IGNORE_KEYS_CONFIG,
			ProducerConfig.TRANSACTIONAL_ID_CONFIG, ProducerConfig.CLIENT_ID_CONFIG);

	private ProducerSettings() {
	}

	private static Map<String, Object> compressing(int level) {
		// The limits apply before compression, so leave the decision to the broker
		return Map.of(ProducerConfig.COMPRESSION_TYPE_CONFIG, "zstd", ProducerConfig.COMPRESSION_ZSTD_LEVEL_CONFIG,
				level, ProducerConfig.BATCH_SIZE_CONFIG, 0, ProducerConfig.MAX_REQUEST_SIZE_CONFIG, Integer.MAX_VALUE,
				ProducerConfig.BUFFER_MEMORY_CONFIG, (long) Integer.MAX_VALUE);
	}

	/**
	 * Return the settings of another client that the forwarder can use.
	 */
	static Map<String, Object> inherit(Map<String, Object> properties) {
		Map<String, Object> inherited = new HashMap<>(properties);
		Set<String> consumerOnly = new HashSet<>(ConsumerConfig.configNames());
		consumerOnly.removeAll(ProducerConfig.configNames());
		inherited.keySet().removeIf((name) -> NOT_INHERITED.contains(name) || consumerOnly.contains(name));
		return inherited;
	}

	/**
	 * Return a tier's settings, with no more than the cluster is known to allow.
	 */
	static Map<String, Object> of(Map<String, Object> application, int tier, boolean idempotent, boolean zstd) {
		Map<String, Object> own = new HashMap<>(application);
		own.putAll(FIXED);
		own.putAll(TIERS.get(tier));
		keepLimits(application, tier, own);
		if (!idempotent) {
			own.put(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, false);
			// Only this now keeps a request that is sent again in its place
			own.put(ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION, 1);
		}
		if (!zstd && tier > 0) {
			own.put(ProducerConfig.COMPRESSION_TYPE_CONFIG, "gzip");
			own.put(ProducerConfig.COMPRESSION_GZIP_LEVEL_CONFIG, (tier == 1) ? 6 : 9);
		}
		return own;
	}

	/**
	 * Some settings of an application tell what its cluster can take.
	 */
	private static void keepLimits(Map<String, Object> application, int tier, Map<String, Object> own) {
		keepTimeout(application, own);
		// The other tiers would count a record before it is compressed
		if (tier == 0 && read(application, ProducerConfig.MAX_REQUEST_SIZE_CONFIG, Type.INT) instanceof Integer size) {
			own.merge(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, size, (usual, given) -> Math.min((Integer) usual, size));
		}
		if (tier == 1 && "gzip".equals(read(application, ProducerConfig.COMPRESSION_TYPE_CONFIG, Type.STRING))) {
			own.put(ProducerConfig.COMPRESSION_TYPE_CONFIG, "gzip");
		}
	}

	static void keepTimeout(Map<String, Object> application, Map<String, Object> own) {
		if (read(application, ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG, Type.INT) instanceof Integer timeout
				&& read(own, ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG, Type.INT) instanceof Integer usual
				&& timeout > usual) {
			own.put(ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG, timeout);
			own.put(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, (int) Math.min(Integer.MAX_VALUE, timeout + 5000L));
		}
	}

	private static @Nullable Object read(Map<String, Object> properties, String name, Type type) {
		return ConfigDef.parseType(name, properties.get(name), type);
	}

}
