package io.github.asyncapikafka.internal.firstdocument;

import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

import io.github.asyncapikafka.internal.firstdocument.SpringRetries.RetryTopic;
import io.github.asyncapikafka.internal.topology.Overrides;
import io.github.asyncapikafka.internal.topology.RetryLimits;
import org.apache.kafka.common.config.TopicConfig;
import org.jspecify.annotations.Nullable;

import org.springframework.format.annotation.DurationFormat;

/**
 * Writes Spring Kafka's retry topics as the {@code x-error-topics} of operations.
 */
final class ErrorTopicsWriter {

	private static final int DEPTH = 4;

	private static final String TOPIC = "${channel.topic}";

	private static final String SUFFIX = "${suffix}";

	private static final long KAFKA_RETENTION = Duration.ofDays(7).toMillis();

	private final YamlText yaml;

	private final Map<String, TopicSize> declared;

	private final Set<String> taken;

	/** The error topics of the operations that have been written. */
	private final Set<String> written = new HashSet<>();

	/**
	 * Create a writer.
	 * @param yaml the document
	 * @param declared the topics of the application's {@code NewTopic} beans
	 * @param taken the application's topics, whose names no new topic may have
	 */
	ErrorTopicsWriter(YamlText yaml, Map<String, TopicSize> declared, Set<String> taken) {
		this.yaml = yaml;
		this.declared = declared;
		this.taken = taken;
	}

	/**
	 * Return why a document cannot have a topic's retry topics.
	 * @return a sentence, or {@code null} when it can
	 */
	static @Nullable String obstacle(String topic, SpringRetries retries, Set<String> taken) {
		if (retries.retries().size() > RetryLimits.MAX_RETRY_TOPICS || retries.attempts() > RetryLimits.MAX_ATTEMPTS) {
			return "an operation has at most %d retry topics and %d attempts.".formatted(RetryLimits.MAX_RETRY_TOPICS,
					RetryLimits.MAX_ATTEMPTS);
		}
		return (Template.of(topic, retries, taken) == null)
				? "no addressTemplate gives the names " + String.join(", ", retries.topics()) + "." : null;
	}

	void write(String id, TopicReading reading, SpringRetries retries) {
		retries.comments().forEach((comment) -> this.yaml.comment(DEPTH, comment));
		if (!retries.properties().isEmpty()) {
			this.yaml.comment(DEPTH, "A document has no place for these. Add them to the application's properties:");
			retries.properties()
				.forEach((property) -> this.yaml.comment(DEPTH, Overrides.property("operations", id) + "." + property));
		}
		Template template = Objects.requireNonNull(Template.of(reading.topic().value(), retries, this.taken));
		boolean shared = retries.topics().stream().anyMatch(this.written::contains);
		if (shared) {
			this.yaml.comment(DEPTH, "Today this group shares " + String.join(", ", retries.topics())
					+ " with an operation above, and each runs the other's retries. It gets retry topics of its own, "
					+ "so let the shared ones drain before its last old instance stops.");
		}
		if (retries.dlt() == null) {
			this.yaml.comment(DEPTH, "Today a record is dropped after its last attempt. Every chain ends in a DLQ, "
					+ "so this one is new. Give it a short retention.ms if nobody will read it.");
		}
		this.yaml.line(DEPTH, "x-error-topics:");
		key("addressTemplate",
				YamlText.text(shared ? template.text().replace(SUFFIX, id + "-" + SUFFIX) : template.text()));
		List<RetryTopic> topics = retries.retries();
		if (!topics.isEmpty()) {
			key("retryTopics", topics.size());
			key("retrySuffixes", YamlText.list(template.suffixes().stream().map(YamlText::text)));
			key("x-retryDelays", YamlText.list(topics.stream().map((topic) -> duration(topic.delay()))));
			writeLimits(retries);
			Name group = reading.group();
			if (group != null && !shared) {
				key("x-retryGroups",
						YamlText.list(topics.stream()
							.map((topic) -> Objects.requireNonNullElse(topic.group(), group.value()))
							.map((name) -> YamlText.text(following(group, "${groupId}", name)))));
			}
			writeRetrySize(retries, shared);
		}
		writeDlq(reading.topic(), retries);
		this.written.addAll(retries.topics());
	}

	private void writeLimits(SpringRetries retries) {
		if (retries.attempts() > retries.retries().size() + 1) {
			key("x-maxAttempts", retries.attempts());
		}
		if (retries.jitter() > 0) {
			key("x-retryJitter",
					new BigDecimal(retries.jitter(), new MathContext(2)).stripTrailingZeros().toPlainString());
		}
		if (retries.timeout() >= 0) {
			key("x-retryTimeout", duration(retries.timeout()));
		}
	}

	private void writeRetrySize(SpringRetries retries, boolean renamed) {
		List<TopicSize> sizes = retries.topics()
			.stream()
			.map((topic) -> size(topic, retries))
			.filter(Objects::nonNull)
			.distinct()
			.toList();
		if (sizes.isEmpty() && !renamed) {
			this.yaml.comment(DEPTH + 1, "The application does not create the retry topics, so they must exist.");
			return;
		}
		// One block sizes them all. Where NewTopic beans differ, those go on sizing them.
		TopicSize size = (sizes.size() == 1) ? sizes.get(0) : TopicSize.DEFAULT;
		long longest = (long) (retries.retries().stream().mapToLong(RetryTopic::delay).max().orElse(0)
				* (1 + retries.jitter()));
		if (longest >= KAFKA_RETENTION) {
			size = size.withDefault(TopicConfig.RETENTION_MS_CONFIG, Long.toString(longest + KAFKA_RETENTION));
		}
		key("retry", YamlText.mapping(size.entries()));
	}

	private void writeDlq(Name topic, SpringRetries retries) {
		List<String> entries = new ArrayList<>();
		String dlt = retries.dlt();
		if (dlt != null) {
			entries.add("x-address: " + YamlText.text(following(topic, topic.written(), dlt)));
			TopicSize size = size(dlt, retries);
			// Operations may share a DLQ, and the first that creates it says how
			if (size != null && this.written.add(dlt)) {
				entries.add("x-ownership: owned");
				entries.addAll(size.entries());
			}
		}
		key("dlq", YamlText.mapping(entries));
	}

	private @Nullable TopicSize size(String topic, SpringRetries retries) {
		TopicSize size = this.declared.get(topic);
		return (size != null) ? size : retries.created();
	}

	/** Let a name that is made from another follow the other's placeholders. */
	private static String following(Name base, String variable, String name) {
		int at = base.hasPlaceholder() ? name.indexOf(base.value()) : -1;
		return (at < 0) ? name : name.substring(0, at) + variable + name.substring(at + base.value().length());
	}

	private static String duration(long millis) {
		for (DurationFormat.Unit unit : List.of(DurationFormat.Unit.HOURS, DurationFormat.Unit.MINUTES,
				DurationFormat.Unit.SECONDS)) {
			long length = unit.asChronoUnit().getDuration().toMillis();
			if (millis > 0 && millis % length == 0) {
				return millis / length + unit.asSuffix();
			}
		}
		return millis + "ms";
	}

	private void key(String key, Object value) {
		this.yaml.line(DEPTH + 1, key + ": " + value);
	}

	/**
	 * A way to write the names of retry topics.
	 *
	 * @param text the {@code addressTemplate}
	 * @param suffixes what fills it for each topic
	 */
	private record Template(String text, List<String> suffixes) {

		/** Return the first template that gives no new topic the name of an old one. */
		static @Nullable Template of(String topic, SpringRetries retries, Set<String> taken) {
			List<String> added = (retries.dlt() != null) ? List.of("journal") : List.of("journal", "dlq");
			// Kafka does not tell '.' from '_'
			Set<String> old = taken.stream().map((name) -> name.replace('.', '_')).collect(Collectors.toSet());
			return candidates(topic, retries.topics()).stream()
				.filter((template) -> added.stream()
					.map((suffix) -> template.text.replace(TOPIC, topic).replace(SUFFIX, suffix).replace('.', '_'))
					.noneMatch(old::contains))
				.findFirst()
				.orElse(null);
		}

		/** Return the templates of names that differ only after or before the topic. */
		private static List<Template> candidates(String topic, List<String> names) {
			String first = names.isEmpty() ? topic : names.get(0);
			int at = first.indexOf(topic);
			if (at < 0) {
				return List.of();
			}
			List<Template> templates = new ArrayList<>();
			String before = first.substring(0, at);
			String after = first.substring(at + topic.length());
			for (String separator : List.of("-", ".", "_", "")) {
				List<String> endings = between(before + topic + separator, "", names);
				if (endings.size() == names.size()) {
					templates.add(new Template(before + TOPIC + separator + SUFFIX, endings));
				}
				List<String> beginnings = between("", separator + topic + after, names);
				if (!names.isEmpty() && beginnings.size() == names.size()) {
					templates.add(new Template(SUFFIX + separator + TOPIC + after, beginnings));
				}
			}
			return templates;
		}

		private static List<String> between(String start, String end, List<String> names) {
			return names.stream()
				.filter((name) -> name.length() > start.length() + end.length() && name.startsWith(start)
						&& name.endsWith(end))
				.map((name) -> name.substring(start.length(), name.length() - end.length()))
				.distinct()
				.toList();
		}

	}

}
