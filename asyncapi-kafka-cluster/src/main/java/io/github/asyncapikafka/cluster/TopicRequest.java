package io.github.asyncapikafka.cluster;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.internal.inspection.ErrorTopicRules;
import io.github.asyncapikafka.internal.inspection.Inspection;
import io.github.asyncapikafka.internal.inspection.NewTopics;
import io.github.asyncapikafka.internal.inspection.UsedTopic;
import io.github.asyncapikafka.topology.Topic;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.jspecify.annotations.Nullable;

/**
 * What is asked for to create one topic. When the cluster refuses, what nobody wrote for
 * this cluster gives way, one step at a time.
 */
final class TopicRequest {

	private static final String SIZE = TopicConfig.MAX_MESSAGE_BYTES_CONFIG;

	private static final String RETENTION = TopicConfig.RETENTION_MS_CONFIG;

	/**
	 * No record is larger than a request, and this is a broker's default limit for those.
	 */
	private static final long LARGEST_REQUEST = 100 * 1024 * 1024;

	private static final Pattern UNKNOWN_VENDOR_SETTING = Pattern
		.compile("Unknown topic config name: (confluent\\.[\\w.]*\\w)");

	/** Compared exactly, since a denied right is a subclass of the first. */
	private static final Set<Class<?>> REFUSED_SETTING = Set.of(InvalidConfigurationException.class,
			PolicyViolationException.class, InvalidRequestException.class);

	final UsedTopic topic;

	private final Topic expected;

	private final Map<String, String> config;

	private final OptionalLong mainSize;

	private final @Nullable String firstSize;

	/** A sentence for each setting that has given way. */
	final Map<String, String> concessions = new LinkedHashMap<>();

	TopicRequest(UsedTopic topic, Inspection inspection) {
		this.topic = topic;
		this.expected = ErrorTopicRules.expected(topic, inspection);
		this.config = new HashMap<>(this.expected.config());
		this.mainSize = ErrorTopicRules.mainSize(topic, inspection);
		if (topic.topic().sizeGuessed() && ErrorTopicRules.isDerived(topic, SIZE) && this.mainSize.isEmpty()
				&& topic.sources().stream().allMatch((main) -> inspection.of(main).isPresent())) {
			// The real size cannot be read, and a guess may be below the cluster's
			// default
			this.config.computeIfPresent(SIZE,
					(key, guess) -> Long.toString(Math.max(Long.parseLong(guess), LARGEST_REQUEST)));
		}
		this.firstSize = this.config.get(SIZE);
	}

	NewTopic toNewTopic() {
		return NewTopics.of(this.expected).configs(Map.copyOf(this.config));
	}

	/** Ask for less, and return whether there was anything to give up. */
	boolean giveWay(KafkaException refusal) {
		if (!REFUSED_SETTING.contains(refusal.getClass())) {
			return false;
		}
		String reason = String.valueOf(refusal.getMessage());
		Matcher unknown = UNKNOWN_VENDOR_SETTING.matcher(reason);
		if (unknown.find() && this.config.remove(unknown.group(1)) != null) {
			return concede(unknown.group(1), "without " + unknown.group(1) + ", which this cluster does not know");
		}
		// Not every refusal names its setting
		return (reason.contains("retention") && dropRetention(reason)) || lowerSize(reason) || dropRetention(reason);
	}

	private boolean dropRetention(String reason) {
		if (!this.topic.topic().retentionDerived() || this.config.remove(RETENTION) == null) {
			return false;
		}
		if (this.firstSize != null) {
			// It may have been lowered for nothing
			this.config.put(SIZE, this.firstSize);
			this.concessions.remove(SIZE);
		}
		return concede(RETENTION,
				"with the cluster's default retention, since the cluster refused to keep its records for ever ("
						+ reason
						+ "). Pending dead letters will expire; give the dlq block the longest retention.ms that is allowed");
	}

	private boolean lowerSize(String reason) {
		String asked = ErrorTopicRules.isDerived(this.topic, SIZE) ? this.config.remove(SIZE) : null;
		if (asked == null) {
			return false;
		}
		long lower = this.mainSize.orElse(Long.MAX_VALUE);
		if (lower < Long.parseLong(asked)) {
			this.config.put(SIZE, Long.toString(lower));
		}
		return concede(SIZE,
				"with %s %s, since the cluster refused %s (%s). A record that is within 64 KiB of that limit, even compressed, has no room for its failure headers and would block its partition"
					.formatted(this.config.containsKey(SIZE) ? "its main topic's" : "the cluster's default", SIZE,
							asked, reason));
	}

	private boolean concede(String setting, String how) {
		this.concessions.put(setting, Text.printable("Topic " + this.topic.label() + " was created " + how));
		return true;
	}

}
