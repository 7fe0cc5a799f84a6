package io.github.asyncapikafka.internal.migration;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;

import io.github.asyncapikafka.internal.inspection.AdminQueries;
import io.github.asyncapikafka.internal.inspection.GroupOffsets;
import io.github.asyncapikafka.internal.topology.TopicNames;
import io.github.asyncapikafka.topology.Binding;
import io.github.asyncapikafka.topology.Operation;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.admin.MemberDescription;

/**
 * Reports the error topics that were left behind when a group or a main topic was
 * renamed: those whose name differs from a current one only in that part.
 */
final class RenamedChains {

	private static final Log logger = LogFactory.getLog(RenamedChains.class);

	/** The error topics that were found, and whose they were. */
	private final Map<String, Former> found = new TreeMap<>();

	void find(Binding binding, Set<String> unknown) {

		String main = binding.operation().topic();
		for (String name : TopicNames.errorTopics(binding.operation())) {
			boolean dlq = name.equals(Objects.requireNonNull(binding.operation().chain()).dlq());
			match(name, binding.groupId(), unknown, (group) -> new Former(group, main, dlq));
			match(name, main, unknown, (topic) -> new Former(binding.groupId(), topic, dlq));
		}
	}

	private void match(String name, String part, Set<String> unknown, Function<String, Former> former) {
		for (int at = name.indexOf(part); at >= 0; at = name.indexOf(part, at + 1)) {
			String before = name.substring(0, at);
			String after = name.substring(at + part.length());
			unknown.stream()
				.filter((topic) -> topic.length() > before.length() + after.length() && topic.startsWith(before)
						&& topic.endsWith(after))
				.forEach((topic) -> this.found.putIfAbsent(topic,
						former.apply(topic.substring(before.length(), topic.length() - after.length()))));
		}
	}

	/**
	 * Warn of each that holds records.
	 * @param reported the topics that another warning names
	 * @param queries asks the cluster
	 */
	void report(Set<String> reported, AdminQueries queries) {
		this.found.keySet().removeAll(reported);
		List<String> groups = this.found.values().stream().map(Former::group).distinct().toList();

		Map<String, Collection<MemberDescription>> members = queries.members(groups);
		GroupOffsets retried = queries.groupOffsets(groups.stream().map(Operation::retryGroup).toList());
		this.found.forEach((topic, former) -> {
			// Other services name their error topics in the same way, but they still run
			Collection<MemberDescription> running = members.get(former.group());
			boolean left = running != null && !AdminQueries.isAssigned(running, former.topic());
			long count = left ? retried.unread(topic, queries.admin()) : 0;
			if (count > 0) {
				logger
					.warn(("Topic '%s' holds %d %s of topic '%s' in group '%s', which nothing reads now. If that was renamed, they are "
							+ "left behind: run an instance with the former names until they are dealt with, and then delete the topic")
						.formatted(topic, count, former.dlq() ? "dead letter(s), perhaps pending," : "waiting retries",
								former.topic(), former.group()));
			}
		});
	}

	private record Former(String group, String topic, boolean dlq) {
	}

}
