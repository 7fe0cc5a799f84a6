package io.github.asyncapikafka.internal.inspection;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;

import io.github.asyncapikafka.inspection.TopicState;
import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.internal.topology.FailedRecordSize;
import io.github.asyncapikafka.topology.Topic;
import org.apache.kafka.common.config.TopicConfig;
import org.jspecify.annotations.Nullable;

/**
 * What an error topic must be like to hold every failed record for as long as needed.
 */
public final class ErrorTopicRules {

	private static final String SIZE = TopicConfig.MAX_MESSAGE_BYTES_CONFIG;

	private ErrorTopicRules() {
	}

	/**
	 * Return whether a setting follows from the main topic's, rather than being declared.
	 */
	public static boolean isDerived(UsedTopic topic, String setting) {
		return setting.equals(SIZE) && topic.sources()
			.stream()
			.anyMatch((main) -> String.valueOf(FailedRecordSize.of(number(main.config().get(SIZE))).bytes())
				.equals(topic.topic().config().get(SIZE)));
	}

	/**
	 * Return the topic to create, with a derived size raised to fit the real main topic.
	 */
	public static Topic expected(UsedTopic used, Inspection inspection) {
		Topic topic = used.topic();
		if (!isDerived(used, SIZE)) {
			return topic;
		}
		Map<String, String> config = new HashMap<>(topic.config());
		config.put(SIZE, String.valueOf(Math.max(Long.parseLong(config.get(SIZE)), neededSize(used, inspection))));
		return new Topic(topic.name(), topic.role(), topic.ownership(), topic.ownershipReason(), topic.partitions(),
				topic.replicas(), config);
	}

	/**
	 * Return the size of the largest record that the main topics take, unless one of them
	 * is neither readable nor declared.
	 */
	public static OptionalLong mainSize(UsedTopic topic, Inspection inspection) {
		List<@Nullable Long> sizes = mainSizes(topic, inspection);
		return sizes.contains(null) ? OptionalLong.empty() : sizes.stream().mapToLong(Objects::requireNonNull).max();
	}

	public static Optional<Finding> tooSmall(UsedTopic topic, Inspection inspection, KafkaCommands commands) {
		Long actual = number(inspection.of(topic.topic()).setting(SIZE));
		long needed = neededSize(topic, inspection);
		if (actual == null || actual >= needed) {
			return Optional.empty();
		}
		String problem = "Topic %s is too small: its %s is %d, but the largest record of its main topic needs %d with"
				+ " failure headers, and would block its partition";
		return Optional.of(new Finding(problem.formatted(topic.label(), SIZE, actual, needed),
				commands.configure(topic.name(), SIZE, needed)));
	}

	/** Return the settings with which the broker would delete a waiting record. */
	public static List<Finding> losesRecords(UsedTopic topic, Inspection inspection, KafkaCommands commands) {
		List<Finding> findings = new ArrayList<>();
		TopicState state = inspection.of(topic.topic());
		String policy = state.setting(TopicConfig.CLEANUP_POLICY_CONFIG);
		if (topic.isErrorTopic() && policy != null && policy.contains(TopicConfig.CLEANUP_POLICY_COMPACT)) {
			findings
				.add(new Finding(topic.label() + " is compacted, so it keeps only the last failed record of each key",
						commands.configure(topic.name(), TopicConfig.CLEANUP_POLICY_CONFIG, "delete")));
		}
		Long retention = number(state.setting(TopicConfig.RETENTION_MS_CONFIG));
		Duration wait = topic.longestWait();
		boolean retry = topic.topic().role() == Topic.Role.RETRY;
		boolean deletes = policy == null || policy.contains(TopicConfig.CLEANUP_POLICY_DELETE);
		if ((retry || (deletes && !wait.isZero())) && retention != null && retention >= 0
				&& retention <= wait.toMillis()) {
			String problem = retry ? "%s has a retention.ms of %d, which is no longer than its delay of %d ms"
					: "%s has a retention.ms of %d, but with key order a record waits there through delays of %d ms in all."
							+ " Shorter delays or the ordering 'none' would also do";
			findings.add(new Finding(problem.formatted(topic.label(), retention, wait.toMillis()),
					commands.configure(topic.name(), TopicConfig.RETENTION_MS_CONFIG, wait.plusDays(7).toMillis())));
		}
		return findings;
	}

	/**
	 * Return the retention that outlasts a topic's delays, but not a wait for something
	 * unavailable on top of them.
	 */
	public static Optional<Finding> tooShortForAnOutage(UsedTopic topic, Inspection inspection,
			KafkaCommands commands) {
		TopicState state = inspection.of(topic.topic());
		String policy = state.setting(TopicConfig.CLEANUP_POLICY_CONFIG);
		Long retention = number(state.setting(TopicConfig.RETENTION_MS_CONFIG));
		Duration wait = topic.longestWaitInAnOutage();
		if (retention == null || retention <= topic.longestWait().toMillis()
				|| Duration.ofMillis(retention).compareTo(wait) > 0
				|| (policy != null && !policy.contains(TopicConfig.CLEANUP_POLICY_DELETE))) {
			return Optional.empty();
		}
		String problem = "Topic %s has a retention.ms of %d, but with its outage.max-hold a record may wait there for %d ms."
				+ " A shorter outage.max-hold would also do";
		return Optional.of(new Finding(problem.formatted(topic.label(), retention, wait.toMillis()),
				commands.configure(topic.name(), TopicConfig.RETENTION_MS_CONFIG, wait.plusDays(7).toMillis())));
	}

	/** Return each main topic's real size, or else its declared one. */
	private static List<@Nullable Long> mainSizes(UsedTopic topic, Inspection inspection) {
		List<@Nullable Long> sizes = new ArrayList<>();
		for (Topic main : topic.sources()) {
			String actual = inspection.of(main).setting(SIZE);
			sizes.add(number((actual != null) ? actual : main.config().get(SIZE)));
		}
		return sizes;
	}

	private static long neededSize(UsedTopic topic, Inspection inspection) {
		return mainSizes(topic, inspection).stream()
			.mapToLong((size) -> FailedRecordSize.of(size).bytes())
			.max()
			.orElse(0);
	}

	private static @Nullable Long number(@Nullable String text) {
		return Text.parse(text, (given) -> Long.valueOf(given.trim())).orElse(null);
	}

}
