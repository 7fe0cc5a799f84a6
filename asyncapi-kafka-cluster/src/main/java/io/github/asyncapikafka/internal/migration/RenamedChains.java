package io.github.asyncapikafka.internal.migration;

import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;

import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.internal.inspection.AdminQueries;
import io.github.asyncapikafka.internal.inspection.GroupOffsets;
import io.github.asyncapikafka.internal.inspection.TopicOffsets;
import io.github.asyncapikafka.internal.migration.Origins.Origin;
import io.github.asyncapikafka.internal.topology.TopicNames;
import io.github.asyncapikafka.topology.Binding;
import io.github.asyncapikafka.topology.Operation;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.admin.MemberDescription;

/**
 * Reports the error topics that were left behind when a group or a main topic was
 * renamed. A name that differs from a current one only in that part is just a reason to
 * look, since other services use the same template. The records' headers must agree.
 */
final class RenamedChains {

	private static final Log logger = LogFactory.getLog(RenamedChains.class);

	/** The origins that each topic's name suggests. */
	private final Map<String, Set<Origin>> suggested = new HashMap<>();

	private final Set<String> dlqs = new HashSet<>();

	/** The application's own groups, which are rebalancing since it has just started. */
	private final Set<String> ownGroups = new HashSet<>();

	void find(Binding binding, Set<String> unknown) {
		String main = binding.operation().topic();
		this.ownGroups.add(binding.groupId());
		for (String name : TopicNames.errorTopics(binding.operation())) {
			boolean dlq = name.equals(Objects.requireNonNull(binding.operation().chain()).dlq());
			match(name, dlq, binding.groupId(), unknown, (group) -> new Origin(group, main));
			match(name, dlq, main, unknown, (topic) -> new Origin(binding.groupId(), topic));
		}
	}

	private void match(String name, boolean dlq, String part, Set<String> unknown, Function<String, Origin> origin) {
		for (int at = name.indexOf(part); at >= 0; at = name.indexOf(part, at + 1)) {
			String before = name.substring(0, at);
			String after = name.substring(at + part.length());
			for (String topic : unknown) {
				if (topic.length() > before.length() + after.length() && topic.startsWith(before)
						&& topic.endsWith(after)) {
					this.suggested.computeIfAbsent(topic, (key) -> new HashSet<>())
						.add(origin.apply(topic.substring(before.length(), topic.length() - after.length())));
					if (dlq) {
						this.dlqs.add(topic);
					}
				}
			}
		}
	}

	/**
	 * Warn of each that holds records.
	 * @param reported the topics that another warning names
	 * @param queries asks the cluster
	 * @param connection the settings of its admin client
	 */
	void report(Set<String> reported, AdminQueries queries, Map<String, Object> connection) {
		this.suggested.keySet().removeAll(reported);
		Map<String, TopicOffsets> topics = TopicOffsets.read(queries.admin(), queries.readable(this.suggested.keySet()))
			.values();
		Map<String, Origin> origins = new TreeMap<>(Origins.read(topics, connection));
		origins.entrySet()
			.removeIf((each) -> !this.suggested.getOrDefault(each.getKey(), Set.of()).contains(each.getValue()));
		List<String> groups = origins.values().stream().map(Origin::group).distinct().toList();
		Map<String, Collection<MemberDescription>> members = new AdminQueries(queries.admin()).members(groups);
		GroupOffsets retried = new AdminQueries(queries.admin())
			.groupOffsets(groups.stream().map(Operation::retryGroup).toList());
		origins.forEach((topic, origin) -> {
			List<String> retryGroup = List.of(Operation.retryGroup(origin.group()));
			long count = retried.unread(topic, retryGroup, Objects.requireNonNull(topics.get(topic)));
			if (count > 0 && hasLeft(origin, members)) {
				logger.warn(Text.printable(
						("Topic '%s' holds %d %s of topic '%s' in group '%s', which does not read that topic now. If this"
								+ " application had those names, run an instance with them until the records are dealt with")
							.formatted(topic, count, this.dlqs.contains(topic) ? "dead letter(s), perhaps pending,"
									: "waiting retries, at the most,", origin.topic(), origin.group())));
			}
		});
	}

	private boolean hasLeft(Origin origin, Map<String, Collection<MemberDescription>> members) {
		Collection<MemberDescription> running = members.get(origin.group());
		return running != null && !AdminQueries.isAssigned(running, origin.topic())
				&& (this.ownGroups.contains(origin.group()) || !AdminQueries.isRebalancing(running));
	}

}
