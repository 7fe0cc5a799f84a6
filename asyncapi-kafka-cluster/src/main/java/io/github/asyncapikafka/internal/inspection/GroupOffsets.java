package io.github.asyncapikafka.internal.inspection;

import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthorizationException;

/**
 * What some consumer groups have committed.
 *
 * @param byGroup the offsets of each group that the client may describe
 */
public record GroupOffsets(Map<String, Map<TopicPartition, OffsetAndMetadata>> byGroup) {

	public static GroupOffsets read(Admin admin, Collection<String> groups, Deadline deadline) {
		Answers<String, Map<TopicPartition, OffsetAndMetadata>> answers = new OffsetQueries(admin).committed(groups,
				deadline);
		answers.failures().forEach((group, failure) -> {
			if (!(failure instanceof AuthorizationException)) {
				throw failure;
			}
			LogFactory.getLog(GroupOffsets.class)
				.debug("The offsets of group '" + group + "' cannot be read: " + failure);
		});
		return new GroupOffsets(answers.values());
	}

	public GroupOffsets only(Collection<String> groups) {
		return new GroupOffsets(groups.stream()
			.distinct()
			.filter(this.byGroup::containsKey)
			.collect(Collectors.toMap(Function.identity(), this.byGroup::get)));
	}

	public boolean isDenied(String group) {
		return !this.byGroup.containsKey(group);
	}

	/** Return how far any of the groups has got in each partition of a topic. */
	public Map<TopicPartition, Long> furthest(String topic) {
		Map<TopicPartition, Long> furthest = new HashMap<>();
		this.byGroup.values().forEach((offsets) -> offsets.forEach((partition, offset) -> {
			if (offset != null && partition.topic().equals(topic)) {
				furthest.merge(partition, offset.offset(), Math::max);
			}
		}));
		return furthest;
	}

}
