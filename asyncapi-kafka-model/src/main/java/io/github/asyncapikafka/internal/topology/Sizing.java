package io.github.asyncapikafka.internal.topology;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

import io.github.asyncapikafka.internal.document.Node;
import io.github.asyncapikafka.internal.document.Text;
import org.jspecify.annotations.Nullable;

import org.springframework.util.StringUtils;

/**
 * The partitions, replicas and configuration that one place gives a topic.
 *
 * @param partitions the number of partitions
 * @param replicas the replication factor
 * @param config the topic's configuration
 */
record Sizing(@Nullable Integer partitions, @Nullable Integer replicas, Map<String, String> config) {

	static final String MAX_MESSAGE_BYTES = "max.message.bytes";

	private static final int MAX_CONFIG_ENTRIES = 64;

	private static final Pattern NUMERIC_KEY = Pattern.compile("\\.(ms|bytes|messages)$|^min\\.insync\\.replicas$");

	static Sizing read(Node settings) {
		Long partitions = settings.get("partitions").number(1, Integer.MAX_VALUE);
		Long replicas = settings.get("replicas").number(1, Short.MAX_VALUE);
		return new Sizing((partitions != null) ? partitions.intValue() : null,
				(replicas != null) ? replicas.intValue() : null, config(settings.get("topicConfiguration")));
	}

	private static Map<String, String> config(Node node) {
		Map<String, String> config = new TreeMap<>();
		List<String> keys = node.keys().stream().filter((key) -> !key.startsWith("x-")).toList();
		if (keys.size() > MAX_CONFIG_ENTRIES) {
			node.problem("Has more than the limit of " + MAX_CONFIG_ENTRIES
					+ " settings. Remove those that Kafka does not know.");
			return config;
		}
		keys.forEach((key) -> config.computeIfAbsent(key, (absent) -> value(key, node.get(key))));
		return config;
	}

	private static @Nullable String value(String key, Node node) {
		if (NUMERIC_KEY.matcher(key).find()) {
			Long number = key.equals(MAX_MESSAGE_BYTES) ? node.number(0, Integer.MAX_VALUE)
					: node.number(Long.MIN_VALUE, Long.MAX_VALUE);
			return (number != null) ? number.toString() : null;
		}
		return node.isList()
				? node.items().stream().map(Node::text).filter(Objects::nonNull).collect(Collectors.joining(","))
				: node.text();
	}

	long number(String key, long fallback) {
		String value = this.config.get(key);
		return (value != null) ? Long.parseLong(value) : fallback;
	}

	/**
	 * Combine this with what another place gives the same topic.
	 * @param other the other place's sizing
	 * @param disagreements receives each setting that both give differently
	 * @return the settings that either gives
	 */
	Sizing with(Sizing other, List<String> disagreements) {
		Map<String, String> config = new TreeMap<>(this.config);
		other.config.forEach((key, value) -> config.put(key,
				Objects.requireNonNull(agree(key, config.get(key), value, disagreements))));
		return new Sizing(agree("partitions", this.partitions, other.partitions, disagreements),
				agree("replicas", this.replicas, other.replicas, disagreements), config);
	}

	private static <T> @Nullable T agree(String name, @Nullable T first, @Nullable T second,
			List<String> disagreements) {
		if (first != null && second != null && !elements(first).equals(elements(second))) {
			disagreements.add(name + " is " + Text.quote(second.toString()) + " here and "
					+ Text.quote(first.toString()) + " there");
		}
		return (first != null) ? first : second;
	}

	private static Set<String> elements(Object value) {
		return StringUtils.commaDelimitedListToSet(value.toString().replace(" ", ""));
	}

}
