package io.github.asyncapikafka.forward;

import java.util.Map;

import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Type;
import org.jspecify.annotations.Nullable;

/**
 * The settings of an application that tell what its cluster can take, and so also hold
 * for the forwarder.
 */
final class ProducerLimits {

	private ProducerLimits() {
	}

	/**
	 * Lay the application's limits over the forwarder's own settings for a tier.
	 */
	static void keep(Map<String, Object> application, int tier, Map<String, Object> own) {
		if (read(application, ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG, Type.INT) instanceof Integer timeout
				&& read(own, ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG, Type.INT) instanceof Integer usual
				&& timeout > usual) {
			own.put(ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG, timeout);
			own.put(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, (int) Math.min(Integer.MAX_VALUE, timeout + 5000L));
		}
		// The other tiers would count a record before it is compressed
		if (tier == 0 && read(application, ProducerConfig.MAX_REQUEST_SIZE_CONFIG, Type.INT) instanceof Integer size) {
			own.merge(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, size, (usual, given) -> Math.min((Integer) usual, size));
		}
		if (tier == 1 && "gzip".equals(read(application, ProducerConfig.COMPRESSION_TYPE_CONFIG, Type.STRING))) {
			own.put(ProducerConfig.COMPRESSION_TYPE_CONFIG, "gzip");
		}
	}

	private static @Nullable Object read(Map<String, Object> properties, String name, Type type) {
		return ConfigDef.parseType(name, properties.get(name), type);
	}

}
