package io.github.asyncapikafka.internal.migration;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.internal.inspection.AdminQueries;
import io.github.asyncapikafka.internal.inspection.GroupOffsets;
import io.github.asyncapikafka.internal.inspection.TopicOffsets;
import io.github.asyncapikafka.topology.Binding;
import io.github.asyncapikafka.topology.Chain;
import io.github.asyncapikafka.topology.Operation;
import io.github.asyncapikafka.topology.Topic;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.admin.MemberDescription;

/**
 * Reports the error topics that were left behind when a group or a main topic was
 * renamed. A name that differs from a current one only in that part is just a reason to
 * look, since other services use the same template. The evidence is the group's offsets.
 */
final class RenamedChains {

	private static final Log logger = LogFactory.getLog(RenamedChains.class);

	/** The topics whose names fit each former group and main topic. */
	private final Map<Former, Map<String, Topic.Role>> found = new HashMap<>();

	void find(Binding binding, Set<String> unknown) {
		Chain chain = binding.operation().chain();
		if (chain != null) {
			chain.retries().forEach((retry) -> find(binding, retry.topic(), Topic.Role.RETRY, unknown));
			find(binding, chain.dlq(), Topic.Role.DLQ, unknown);
			find(binding, chain.journal(), Topic.Role.JOURNAL, unknown);
		}
	}

	private void find(Binding binding, String name, Topic.Role role, Set<String> unknown) {
		String main = binding.operation().topic();
		match(name, role, binding.groupId(), unknown, (group) -> new Former(group, main, false));
		match(name, role, main, unknown, (topic) -> new Former(binding.groupId(), topic, true));
	}

	private void match(String name, Topic.Role role, String part, Set<String> unknown,
			Function<String, Former> former) {
		for (int at = name.indexOf(part); at >= 0; at = name.indexOf(part, at + 1)) {
			String before = name.substring(0, at);
			String after = name.substring(at + part.length());
			for (String topic : unknown) {
				if (topic.length() > before.length() + after.length() && topic.startsWith(before)
						&& topic.endsWith(after)) {
					this.found
						.computeIfAbsent(
								former.apply(topic.substring(before.length(), topic.length() - after.length())),
								(key) -> new TreeMap<>())
						.put(topic, role);
				}
			}
		}
	}

	/**
	 * Warn of each that holds records.
	 * @param reported the topics that another warning names
	 * @param queries asks the cluster
	 */
	void report(Set<String> reported, AdminQueries queries) {
		List<String> groups = this.found.keySet().stream().map(Former::group).distinct().toList();
		Map<String, Collection<MemberDescription>> members = queries.members(groups);
		GroupOffsets offsets = queries
			.groupOffsets(groups.stream().flatMap((group) -> Stream.of(group, Operation.retryGroup(group))).toList());
		this.found.forEach((former, topics) -> {
			if (former.ran(topics, offsets) && former.hasLeft(members)) {
				topics.forEach((topic, role) -> {
					if (!reported.contains(topic) && (role == Topic.Role.DLQ || former.retried(topic, offsets))) {
						warn(former, topic, role, former.unread(topic, offsets, queries));
					}
				});
			}
		});
	}

	private static void warn(Former former, String topic, Topic.Role role, long count) {
		if (count > 0) {
			logger.warn(Text.printable(("Topic '%s' holds %d %s of topic '%s' in group '%s', which has read that topic"
					+ " and does not now. If this application had those names, run an instance with them until the"
					+ " records are dealt with")
				.formatted(topic, count,
						(role == Topic.Role.DLQ) ? "dead letter(s), perhaps pending," : "waiting retries",
						former.topic(), former.group())));
		}
	}

	/**
	 * Names that an operation may have had.
	 *
	 * @param group its group
	 * @param topic its main topic
	 * @param ours whether the group is the one that it has now
	 */
	private record Former(String group, String topic, boolean ours) {

		/**
		 * Return whether the starter has run a chain under these names. Nothing else has
		 * such a retry group, or a journal.
		 */
		boolean ran(Map<String, Topic.Role> topics, GroupOffsets offsets) {
			return topics.keySet().stream().anyMatch((name) -> retried(name, offsets))
					|| (topics.containsValue(Topic.Role.JOURNAL)
							&& !offsets.furthest(this.topic, List.of(this.group)).isEmpty());
		}

		boolean retried(String name, GroupOffsets offsets) {
			return !offsets.furthest(name, retryGroup()).isEmpty();
		}

		/**
		 * This application's own group is rebalancing since it has just started.
		 */
		boolean hasLeft(Map<String, Collection<MemberDescription>> members) {
			Collection<MemberDescription> running = members.get(this.group);
			return running != null && !AdminQueries.isAssigned(running, this.topic)
					&& (this.ours || !AdminQueries.isRebalancing(running));
		}

		long unread(String name, GroupOffsets offsets, AdminQueries queries) {
			return offsets.unread(name, retryGroup(), TopicOffsets.read(queries.admin(), List.of(name)).get(name));
		}

		private List<String> retryGroup() {
			return List.of(Operation.retryGroup(this.group));
		}

	}

}
