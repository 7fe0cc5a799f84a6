package io.github.asyncapikafka.internal.migration;

import java.util.List;
import java.util.regex.Pattern;

import io.github.asyncapikafka.topology.Binding;
import org.jspecify.annotations.Nullable;

/**
 * The groups in which Spring Kafka's {@code @RetryableTopic} would have read one of a
 * listener's retry topics.
 *
 * @param suffix what the topic's name adds to the main topic's
 * @param shared the main group, which reads every topic if the listener names no group
 */
record FormerGroups(String suffix, String shared) {

	private static final Pattern DEFAULT_SUFFIX = Pattern.compile("-retry(-\\d+){0,2}");

	/** Return the groups, unless Spring Kafka cannot have given the topic its name. */
	static @Nullable FormerGroups of(Binding binding, String topic) {
		String main = binding.operation().topic();
		return topic.startsWith(main) ? new FormerGroups(topic.substring(main.length()), binding.groupId()) : null;
	}

	/** The group that reads this topic alone, if the listener names its group. */
	String own() {
		return this.shared + this.suffix;
	}

	boolean hasDefaultSuffix() {
		return DEFAULT_SUFFIX.matcher(this.suffix).matches();
	}

	List<String> names() {
		return List.of(own(), this.shared);
	}

}
