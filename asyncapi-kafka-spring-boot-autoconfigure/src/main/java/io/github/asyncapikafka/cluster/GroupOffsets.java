package io.github.asyncapikafka.cluster;

import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsResult;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthorizationException;

/**
 * What some consumer groups have committed.
 *
 * @param byGroup the offsets of each group that the client may describe
 */
record GroupOffsets(Map<String, Map<TopicPartition, OffsetAndMetadata>> byGroup) {

	static GroupOffsets read(ClusterAdmin admin, Collection<String> groups, Deadline deadline) {
		Map<String, ListConsumerGroupOffsetsSpec> specs = new HashMap<>();
		groups.forEach((group) -> specs.put(group, new ListConsumerGroupOffsetsSpec()));
		Map<String, Map<TopicPartition, OffsetAndMetadata>> byGroup = new HashMap<>();
		ListConsumerGroupOffsetsResult result = admin.get().listConsumerGroupOffsets(specs);
		for (String group : specs.keySet()) {
			try {
				byGroup.put(group, deadline.await(result.partitionsToOffsetAndMetadata(group)));
			}
			catch (AuthorizationException ex) {
				LogFactory.getLog(GroupOffsets.class)
					.debug("The offsets of group '" + group + "' cannot be read: " + ex);
			}
		}
		return new GroupOffsets(byGroup);
	}

	GroupOffsets only(Collection<String> groups) {
		return new GroupOffsets(groups.stream()
			.distinct()
			.filter(this.byGroup::containsKey)
			.collect(Collectors.toMap(Function.identity(), this.byGroup::get)));
	}

	boolean isDenied(String group) {
		return !this.byGroup.containsKey(group);
	}

	/** Return how far any of the groups has got in each partition of a topic. */
	Map<TopicPartition, Long> furthest(String topic) {
		Map<TopicPartition, Long> furthest = new HashMap<>();
		this.byGroup.values().forEach((offsets) -> offsets.forEach((partition, offset) -> {
			if (offset != null && partition.topic().equals(topic)) {
				furthest.merge(partition, offset.offset(), Math::max);
			}
		}));
		return furthest;
	}

}
