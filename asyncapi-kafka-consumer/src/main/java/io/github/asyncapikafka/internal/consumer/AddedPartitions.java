package io.github.asyncapikafka.internal.consumer;

import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

import io.github.asyncapikafka.internal.forward.TopicLookup;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndTimestamp;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/**
 * Recognises a partition that was added to a topic which the group was reading already.
 * Its records are all new to the group, so it is read from its start whatever
 * {@code auto.offset.reset} says.
 */
final class AddedPartitions {

	private final Consumer<?, ?> kafka;

	private final TopicLookup cluster;

	private final Duration timeout;

	/** How many partitions of each topic the group had before this consumer joined. */
	private final Map<String, Integer> counts = new HashMap<>();

	/**
	 * Their offsets then. Later ones may be those that another member is just starting
	 * with.
	 */
	private final Map<TopicPartition, Long> committed = new HashMap<>();

	AddedPartitions(Consumer<?, ?> kafka, TopicLookup cluster, Duration timeout) {
		this.kafka = kafka;
		this.cluster = cluster;
		this.timeout = timeout;
	}

	/**
	 * Note how things are, unless that has been done.
	 */
	void look(Collection<String> topics) {
		for (String topic : topics) {
			if (!this.counts.containsKey(topic)) {
				Set<TopicPartition> partitions = this.kafka.partitionsFor(topic, this.timeout)
					.stream()
					.map((info) -> new TopicPartition(topic, info.partition()))
					.collect(Collectors.toSet());
				this.kafka.committed(partitions, this.timeout)
					.forEach((partition, offset) -> Optional.ofNullable(offset)
						.ifPresent((found) -> this.committed.put(partition, found.offset())));
				long read = partitions.stream().filter(this.committed::containsKey).count();
				if (read > 0 && read < partitions.size()) {
					this.counts.put(topic, knownToMembers(topic).orElse(partitions.size()));
				}
				else if (!partitions.isEmpty()) {
					this.counts.put(topic, partitions.size());
				}
			}
		}
	}

	/**
	 * Return how many partitions the group's present members have shared out. They may
	 * not have heard of a new one for minutes.
	 */
	private OptionalInt knownToMembers(String topic) {
		try {
			return this.cluster.queries()
				.members(List.of(this.kafka.groupMetadata().groupId()))
				.values()
				.stream()
				.flatMap(Collection::stream)
				.flatMap((member) -> member.assignment().topicPartitions().stream())
				.filter((partition) -> partition.topic().equals(topic))
				.mapToInt((partition) -> partition.partition() + 1)
				.max();
		}
		catch (KafkaException ex) {
			return OptionalInt.empty();
		}
	}

	/**
	 * Return whether a partition without an offset was added: since the group last shared
	 * them out, or before that, if the group has offsets only for lower partitions and
	 * has passed no record there that is as new as its first.
	 */
	boolean contains(TopicPartition partition) {
		if (partition.partition() >= this.counts.getOrDefault(partition.topic(), Integer.MAX_VALUE)) {
			return true;
		}
		List<TopicPartition> read = this.committed.keySet()
			.stream()
			.filter((each) -> each.topic().equals(partition.topic()))
			.toList();
		if (read.isEmpty() || read.stream().anyMatch((each) -> each.partition() >= partition.partition())) {
			return false;
		}
		OffsetAndTimestamp first = this.kafka.offsetsForTimes(Map.of(partition, 0L), this.timeout).get(partition);
		return first == null
				|| this.kafka
					.offsetsForTimes(
							read.stream()
								.collect(Collectors.toMap(Function.identity(), (each) -> first.timestamp() + 1)),
							this.timeout)
					.entrySet()
					.stream()
					.allMatch((newer) -> newer.getValue() == null
							|| newer.getValue().offset() >= this.committed.getOrDefault(newer.getKey(), 0L));
	}

}
