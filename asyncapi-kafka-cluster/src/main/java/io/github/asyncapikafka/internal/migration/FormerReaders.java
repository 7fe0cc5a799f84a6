package io.github.asyncapikafka.internal.migration;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

import io.github.asyncapikafka.internal.inspection.AdminQueries;
import io.github.asyncapikafka.internal.inspection.GroupOffsets;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * What the {@link FormerGroups former groups} of some retry topics are doing.
 *
 * @param live the former group that reads a topic now, by that topic
 * @param finished the records that those groups have finished in each partition
 * @param visible whether the client may describe any of them
 */
public record FormerReaders(Map<String, String> live, Map<TopicPartition, Range> finished, boolean visible) {

	/**
	 * Ask the cluster. Members are asked for first, so that the offsets of a group
	 * without members are its last.
	 * @param groups the former groups of each retry topic
	 * @param before the previous answer, if there is one
	 * @param queries asks the cluster
	 * @return the answer
	 */
	public static FormerReaders find(Map<String, List<String>> groups, @Nullable FormerReaders before,
			AdminQueries queries) {
		Map<String, Collection<MemberDescription>> members = queries
			.members(groups.values().stream().flatMap(List::stream).distinct().toList());
		GroupOffsets offsets = queries.groupOffsets(members.keySet());
		Map<String, String> live = new TreeMap<>();
		Map<TopicPartition, Range> finished = new HashMap<>();
		groups.forEach((topic, names) -> {
			for (String group : names) {
				Collection<MemberDescription> found = members.getOrDefault(group, List.of());
				boolean wasLive = before != null && group.equals(before.live.get(topic));
				if (AdminQueries.isAssigned(found, topic) || (wasLive && AdminQueries.isRebalancing(found))) {
					live.put(topic, group);
				}
			}
			offsets.furthest(topic, names)
				.forEach((partition, end) -> finished.put(partition,
						new Range((before != null) ? before.start(partition, end) : 0, end)));
		});
		return new FormerReaders(live, finished, !members.isEmpty());
	}

	/**
	 * A group's first commit may only say where it begins, which is past every waiting
	 * retry with {@code auto.offset.reset=latest}.
	 */
	private long start(TopicPartition partition, long firstCommit) {
		Range known = this.finished.get(partition);
		return (known != null) ? known.from() : firstCommit;
	}

	/**
	 * Some offsets of a partition.
	 *
	 * @param from the first
	 * @param to the one after the last
	 */
	public record Range(long from, long to) {
	}

}
