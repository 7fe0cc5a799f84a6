package io.github.asyncapikafka.internal.index;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

import io.github.asyncapikafka.internal.inspection.Deadline;
import io.github.asyncapikafka.internal.inspection.OffsetLookup;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigResource;

/**
 * Reads a topic's configuration, which not every cluster or principal allows.
 */
final class TopicSettings {

	private TopicSettings() {
	}

	/** Return the settings, or none if they cannot be read. */
	static Map<String, String> read(Admin admin, String topic) {
		ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
		try {
			return Objects
				.requireNonNull(Deadline.in(OffsetLookup.TIMEOUT)
					.await(admin.describeConfigs(List.of(resource)).all())
					.get(resource))
				.entries()
				.stream()
				.filter((entry) -> entry.value() != null)
				.collect(Collectors.toMap(ConfigEntry::name, ConfigEntry::value));
		}
		catch (KafkaException ex) {
			return Map.of();
		}
	}

}
