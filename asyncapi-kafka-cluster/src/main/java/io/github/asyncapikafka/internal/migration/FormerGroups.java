package io.github.asyncapikafka.internal.migration;

import java.util.List;
import java.util.regex.Pattern;

import io.github.asyncapikafka.topology.Binding;
import io.github.asyncapikafka.topology.Chain;
import io.github.asyncapikafka.topology.Operation;
import org.jspecify.annotations.Nullable;

/**
 * The groups in which Spring Kafka's {@code @RetryableTopic} would have read one of a
 * listener's retry topics.
 *
 * @param suffix what the topic's name adds to the main topic's
 * @param shared the main group, which reads every topic if the listener names no group
 */
public record FormerGroups(String suffix, String shared) {

	private static final Pattern DEFAULT_SUFFIX = Pattern.compile("-retry(-\\d+){0,2}");

	/** Return the groups, unless Spring Kafka cannot have given the topic its name. */
	static @Nullable FormerGroups of(Binding binding, String topic) {
		return of(binding.operation().topic(), binding.groupId(), topic);
	}

	private static @Nullable FormerGroups of(String main, String groupId, String topic) {
		return topic.startsWith(main) ? new FormerGroups(topic.substring(main.length()), groupId) : null;
	}

	/**
	 * Return the groups in which another version of the application may read a retry
	 * topic: Spring Kafka's, or the starter's own if the document names another.
	 * @param operation the operation
	 * @param groupId the group that reads its main topic
	 * @param retry one of its retry topics
	 * @return the groups, without the one that reads the topic now
	 */
	public static List<String> besides(Operation operation, String groupId, Chain.Retry retry) {
		FormerGroups spring = of(operation.topic(), groupId, retry.topic());
		List<String> groups = (retry.group() != null) ? List.of(Operation.retryGroup(groupId))
				: (spring != null) ? spring.names() : List.of();
		return groups.stream().filter((group) -> !group.equals(retry.readBy(groupId))).toList();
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
