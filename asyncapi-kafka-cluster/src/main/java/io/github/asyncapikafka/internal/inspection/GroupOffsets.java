package io.github.asyncapikafka.internal.inspection;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * What some consumer groups have committed.
 *
 * @param byGroup the offsets of each group that the client may describe
 */
public record GroupOffsets(Map<String, Map<TopicPartition, OffsetAndMetadata>> byGroup) {

	public boolean isDenied(String group) {
		return !this.byGroup.containsKey(group);
	}

	/** Return how far any of the groups has got in each partition of a topic. */
	public Map<TopicPartition, Long> furthest(String topic) {
		return furthest(topic, this.byGroup.keySet());
	}

	public Map<TopicPartition, Long> furthest(String topic, Collection<String> groups) {
		Map<TopicPartition, Long> furthest = new HashMap<>();
		groups.forEach((group) -> this.byGroup.getOrDefault(group, Map.of()).forEach((partition, offset) -> {
			if (offset != null && partition.topic().equals(topic)) {
				furthest.merge(partition, offset.offset(), Math::max);
			}
		}));
		return furthest;
	}

	/** Ask how many of a topic's records none of the groups has read. */
	public long unread(String topic, Admin admin) {
		return unread(topic, this.byGroup.keySet(), TopicOffsets.read(admin, List.of(topic)).get(topic));
	}

	public long unread(String topic, Collection<String> groups, TopicOffsets offsets) {
		Map<TopicPartition, Long> furthest = furthest(topic, groups);
		return offsets.lag((partition) -> furthest.getOrDefault(new TopicPartition(topic, partition), 0L));
	}

}
