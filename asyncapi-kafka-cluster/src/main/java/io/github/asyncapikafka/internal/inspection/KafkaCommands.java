package io.github.asyncapikafka.internal.inspection;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import io.github.asyncapikafka.inspection.Drift;
import io.github.asyncapikafka.inspection.TopicState;
import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.topology.Topic;
import org.apache.kafka.common.acl.AclOperation;

/**
 * Writes lines for Kafka's command-line tools that can be pasted into a shell.
 */
public record KafkaCommands(String bootstrapServers) {

	private static final Pattern PLAIN = Pattern.compile("[\\w.,:=@/-]+");

	public String create(Topic topic) {
		List<String> arguments = new ArrayList<>(List.of("--create", "--topic", topic.name()));
		BiConsumer<String, Object> option = (name, value) -> arguments.addAll(List.of(name, value.toString()));
		Optional.ofNullable(topic.partitions()).ifPresent((count) -> option.accept("--partitions", count));
		Optional.ofNullable(topic.replicas()).ifPresent((count) -> option.accept("--replication-factor", count));
		topic.config().forEach((key, value) -> option.accept("--config", key + "=" + value));
		return line("kafka-topics.sh", arguments);
	}

	public String configure(String topic, String key, Object value) {
		// The tool splits on commas outside square brackets.
		String setting = key + "=" + (value.toString().contains(",") ? "[" + value + "]" : value);
		return line("kafka-configs.sh", List.of("--alter", "--topic", topic, "--add-config", setting));
	}

	public String allow(UsedTopic topic, Collection<AclOperation> rights) {
		String principal = Objects.requireNonNullElse(topic.principal(), "<name>");
		List<String> arguments = new ArrayList<>(
				List.of("--add", "--allow-principal", principal.contains(":") ? principal : "User:" + principal));
		rights.forEach((right) -> arguments.addAll(List.of("--operation", name(right))));
		arguments.addAll(List.of("--topic", topic.name()));
		return line("kafka-acls.sh", arguments);
	}

	public static String name(AclOperation right) {
		return right.name().charAt(0) + right.name().substring(1).toLowerCase(Locale.ROOT);
	}

	private String line(String tool, List<String> arguments) {
		return Stream.concat(Stream.of(tool, "--bootstrap-server", this.bootstrapServers), arguments.stream())
			.map((word) -> PLAIN.matcher(word).matches() ? word : "'" + word.replace("'", "'\\''") + "'")
			.collect(Collectors.joining(" "));
	}

	/** Return how a topic differs from the document, with the commands that mend it. */
	public List<Drift> drift(Topic topic, TopicState state) {
		if (!state.isPresent()) {
			return List.of();
		}
		List<Drift> drift = new ArrayList<>();
		Integer partitions = topic.partitions();
		if (partitions != null && partitions != state.partitions()) {
			boolean grows = partitions > state.partitions();
			List<String> alter = List.of("--alter", "--topic", topic.name(), "--partitions", partitions.toString());
			drift.add(new Drift(topic.name(), "partitions", partitions.toString(), String.valueOf(state.partitions()),
					grows ? line("kafka-topics.sh", alter) : null, grows ? "Adding partitions moves keys for good"
							: "Kafka cannot remove partitions, so correct the document"));
		}
		Integer replicas = topic.replicas();
		if (replicas != null && replicas != state.replicas()) {
			drift.add(new Drift(topic.name(), "replicas", replicas.toString(), String.valueOf(state.replicas()),
					line("kafka-reassign-partitions.sh",
							List.of("--execute", "--reassignment-json-file", "replicas.json")),
					"List each partition's new replicas in replicas.json"));
		}
		topic.config().forEach((key, declared) -> {
			String actual = state.setting(key);
			if (actual == null) {
				drift.add(new Drift(topic.name(), key, declared, Drift.UNKNOWN, null, null));
			}
			else if (!normalize(declared).equals(normalize(actual))) {
				drift.add(new Drift(topic.name(), key, declared, actual, configure(topic.name(), key, declared), null));
			}
		});
		return drift;
	}

	/**
	 * The broker respells values: lists lose their spaces, and {@code 1} becomes
	 * {@code 1.0}.
	 */
	private static Set<Object> normalize(String value) {
		return Stream.of(value.trim().toLowerCase(Locale.ROOT).split("\\s*,\\s*"))
			.map((item) -> Text.<Object>parse(item, (number) -> new BigDecimal(number).stripTrailingZeros())
				.orElse(item))
			.collect(Collectors.toSet());
	}

}
