package io.github.asyncapikafka.internal.inspection;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;

import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsResult;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsSpec;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;

/**
 * Asks where partitions start and end, and how far groups have got. Each question is one
 * batched request, or none when there is nothing to ask about.
 */
public final class OffsetQueries {

	private final Admin admin;

	public OffsetQueries(Admin admin) {
		this.admin = admin;
	}

	public static List<TopicPartition> partitions(Collection<TopicDescription> topics) {
		return topics.stream()
			.flatMap((topic) -> topic.partitions()
				.stream()
				.map((partition) -> new TopicPartition(topic.name(), partition.partition())))
			.toList();
	}

	public Answers<String, TopicDescription> describe(Collection<String> topics, Deadline deadline) {
		Map<String, KafkaFuture<TopicDescription>> result = this.admin
			.describeTopics(topics, new DescribeTopicsOptions().timeoutMs(deadline.remainingMillis()))
			.topicNameValues();
		return Answers.await(topics, (topic) -> Objects.requireNonNull(result.get(topic)), deadline);
	}

	public Answers<TopicPartition, Long> starts(Collection<TopicPartition> partitions, Deadline deadline) {
		return offsets(partitions, OffsetSpec.earliest(), deadline);
	}

	/** Return the ends as a reader of committed records sees them. */
	public Answers<TopicPartition, Long> ends(Collection<TopicPartition> partitions, Deadline deadline) {
		return offsets(partitions, OffsetSpec.latest(), deadline);
	}

	private Answers<TopicPartition, Long> offsets(Collection<TopicPartition> partitions, OffsetSpec spec,
			Deadline deadline) {
		if (partitions.isEmpty()) {
			return Answers.none();
		}
		ListOffsetsResult result = this.admin.listOffsets(
				partitions.stream().collect(Collectors.toMap(Function.identity(), (partition) -> spec)),
				new ListOffsetsOptions(IsolationLevel.READ_COMMITTED).timeoutMs(deadline.remainingMillis()));
		return Answers.await(partitions,
				(partition) -> result.partitionResult(partition).thenApply((info) -> info.offset()), deadline);
	}

	public Answers<String, Map<TopicPartition, OffsetAndMetadata>> committed(Collection<String> groups,
			Deadline deadline) {
		if (groups.isEmpty()) {
			return Answers.none();
		}
		Map<String, ListConsumerGroupOffsetsSpec> specs = groups.stream()
			.distinct()
			.collect(Collectors.toMap(Function.identity(), (group) -> new ListConsumerGroupOffsetsSpec()));
		ListConsumerGroupOffsetsResult result = this.admin.listConsumerGroupOffsets(specs,
				new ListConsumerGroupOffsetsOptions().timeoutMs(deadline.remainingMillis()));
		return Answers.await(specs.keySet(), result::partitionsToOffsetAndMetadata, deadline);
	}

}
