package io.github.asyncapikafka.internal.inspection;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

import io.github.asyncapikafka.topology.Topic;
import org.jspecify.annotations.Nullable;

/**
 * A difference between the document and an existing topic.
 *
 * @param topic the topic's name
 * @param setting {@code partitions}, {@code replicas} or a configuration key
 * @param declared the document's value
 * @param actual the cluster's value, or {@value #UNKNOWN} when the client cannot read it
 * @param fix the command that mends it, or {@code null} when none does
 * @param note what to know before mending it
 */
public record Drift(String topic, String setting, String declared, String actual, @Nullable String fix,
		@Nullable String note) {

	/** The actual value of a setting that the client cannot read. */
	public static final String UNKNOWN = "unknown";

	public static List<Drift> between(Topic topic, TopicState state, KafkaCommands commands) {
		if (!state.isPresent()) {
			return List.of();
		}
		List<Drift> drift = new ArrayList<>();
		Integer partitions = topic.partitions();
		if (partitions != null && partitions != state.partitions()) {
			boolean grows = partitions > state.partitions();
			drift.add(new Drift(topic.name(), "partitions", partitions.toString(), String.valueOf(state.partitions()),
					grows ? commands.addPartitions(topic.name(), partitions) : null,
					grows ? "Adding partitions moves keys for good"
							: "Kafka cannot remove partitions, so correct the document"));
		}
		Integer replicas = topic.replicas();
		if (replicas != null && replicas != state.replicas()) {
			drift.add(new Drift(topic.name(), "replicas", replicas.toString(), String.valueOf(state.replicas()),
					commands.reassign(), "List each partition's new replicas in replicas.json"));
		}
		topic.config().forEach((key, declared) -> {
			String actual = state.setting(key);
			if (actual == null) {
				drift.add(new Drift(topic.name(), key, declared, UNKNOWN, null, null));
			}
			else if (!normalize(declared).equals(normalize(actual))) {
				drift.add(new Drift(topic.name(), key, declared, actual,
						commands.configure(topic.name(), key, declared), null));
			}
		});
		return drift;
	}

	/**
	 * The broker respells values: lists lose their spaces, and {@code 1} becomes
	 * {@code 1.0}.
	 */
	private static Set<Object> normalize(String value) {
		Set<Object> items = new HashSet<>();
		for (String item : value.trim().split("\\s*,\\s*")) {
			try {
				items.add(new BigDecimal(item).stripTrailingZeros());
			}
			catch (NumberFormatException ex) {
				items.add(item.toLowerCase(Locale.ROOT));
			}
		}
		return items;
	}

	/**
	 * Return whether the cluster's value could be read, and so is known to differ.
	 * @return whether this is a real difference
	 */
	public boolean differs() {
		return !UNKNOWN.equals(this.actual);
	}

	/**
	 * Return the difference as a sentence.
	 * @return the sentence
	 */
	public String describe() {
		return new Finding("Topic '%s' has %s=%s, but should have %s%s".formatted(this.topic, this.setting, this.actual,
				this.declared, (this.note != null) ? ". " + this.note : ""), this.fix)
			.inOneLine();
	}

}
