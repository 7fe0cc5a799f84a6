package io.github.asyncapikafka.internal.firstdocument;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;

import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.config.TopicConfig;

/**
 * How the application creates a topic.
 *
 * @param partitions its partitions, or -1 for the broker's default
 * @param replicas its replication factor, or -1 for the broker's default
 * @param config its settings
 */
record TopicSize(int partitions, int replicas, Map<String, String> config) {

	static final TopicSize DEFAULT = new TopicSize(-1, -1, Map.of());

	static TopicSize of(NewTopic topic) {
		return new TopicSize(topic.numPartitions(), topic.replicationFactor(),
				Objects.requireNonNullElse(topic.configs(), Map.of()));
	}

	TopicSize withDefault(String key, String value) {
		Map<String, String> config = new TreeMap<>(this.config);
		config.putIfAbsent(key, value);
		return new TopicSize(this.partitions, this.replicas, config);
	}

	/** Return the entries that say so in a Kafka binding. */
	List<String> entries() {
		List<String> entries = new ArrayList<>();
		if (this.partitions > 0) {
			entries.add("partitions: " + this.partitions);
		}
		if (this.replicas > 0) {
			entries.add("replicas: " + this.replicas);
		}
		if (!this.config.isEmpty()) {
			entries.add("topicConfiguration: " + YamlText.mapping(new TreeMap<>(this.config).entrySet()
				.stream()
				.map((setting) -> YamlText.text(setting.getKey()) + ": " + typed(setting.getKey(), setting.getValue()))
				.toList()));
		}
		return entries;
	}

	// The binding's schema wants numbers, booleans and a list where Kafka has text
	private static String typed(String key, String value) {
		if (key.equals(TopicConfig.CLEANUP_POLICY_CONFIG)) {
			return YamlText.list(Stream.of(value.split(",")).map(String::strip).map(YamlText::text));
		}
		return value.matches("true|false|0|-?[1-9]\\d*") ? value : YamlText.text(value);
	}

}
