package io.github.asyncapikafka.deadletter;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import io.github.asyncapikafka.cluster.Deadline;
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
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/**
 * Asks the cluster for the state of DLQs, in the same few requests however many there
 * are. One that cannot be inspected does not hide the others.
 */
final class DlqInspection {

	private static final Duration TIMEOUT = Duration.ofSeconds(5);

	private final Map<String, KafkaException> failures = new HashMap<>();

	private final Map<String, DlqState> states = new HashMap<>();

	private final Admin admin;

	DlqInspection(Admin admin, Map<String, List<OperationQueue>> queuesByDlq) {
		this.admin = admin;
		Deadline deadline = Deadline.in(TIMEOUT);
		Map<String, TopicDescription> topics = new HashMap<>();
		admin.describeTopics(queuesByDlq.keySet(), new DescribeTopicsOptions().timeoutMs(deadline.remainingMillis()))
			.topicNameValues()
			.forEach((dlq, answer) -> attempt(dlq, () -> topics.put(dlq, deadline.await(answer))));
		List<TopicPartition> used = offsets(topics.values().stream().flatMap(DlqInspection::partitions).toList(),
				OffsetSpec.latest())
			.entrySet()
			.stream()
			.filter((end) -> end.getValue() > 0)
			.map(Map.Entry::getKey)
			.toList();
		// In this order, neither a cursor nor a start that moves meanwhile can pass the
		// end
		Map<String, Map<TopicPartition, OffsetAndMetadata>> committed = committed(used, queuesByDlq);
		Map<TopicPartition, Long> starts = offsets(used, OffsetSpec.earliest());
		Map<TopicPartition, Long> ends = offsets(used, OffsetSpec.latest());
		topics.forEach((dlq, topic) -> this.states.put(dlq, new DlqState(topic.topicId(), partitions(topic)
			.filter(ends::containsKey)
			.collect(Collectors.toMap(Function.identity(),
					(partition) -> new Range(starts.getOrDefault(partition, 0L), ends.getOrDefault(partition, 0L)))),
				committed)));
	}

	/**
	 * Return a DLQ's state, without the partitions that never held a record.
	 * @throws KafkaException if the cluster did not tell
	 */
	DlqState of(String dlq) {
		KafkaException failure = this.failures.get(dlq);
		if (failure != null) {
			throw failure;
		}
		return Objects.requireNonNull(this.states.get(dlq));
	}

	private Map<TopicPartition, Long> offsets(List<TopicPartition> partitions, OffsetSpec spec) {
		Map<TopicPartition, Long> offsets = new HashMap<>();
		if (!partitions.isEmpty()) {
			Deadline deadline = Deadline.in(TIMEOUT);
			ListOffsetsResult answers = this.admin.listOffsets(
					partitions.stream().collect(Collectors.toMap(Function.identity(), (partition) -> spec)),
					new ListOffsetsOptions(IsolationLevel.READ_COMMITTED).timeoutMs(deadline.remainingMillis()));
			partitions.forEach((partition) -> attempt(partition.topic(),
					() -> offsets.put(partition, deadline.await(answers.partitionResult(partition)).offset())));
		}
		return offsets;
	}

	private Map<String, Map<TopicPartition, OffsetAndMetadata>> committed(List<TopicPartition> partitions,
			Map<String, List<OperationQueue>> queuesByDlq) {
		List<OperationQueue> queues = partitions.stream()
			.map(TopicPartition::topic)
			.distinct()
			.flatMap((dlq) -> queuesByDlq.getOrDefault(dlq, List.of()).stream())
			.toList();
		Map<String, Map<TopicPartition, OffsetAndMetadata>> committed = new HashMap<>();
		if (!queues.isEmpty()) {
			Deadline deadline = Deadline.in(TIMEOUT);
			Map<String, ListConsumerGroupOffsetsSpec> groups = new HashMap<>();
			queues.forEach((queue) -> groups.put(queue.cursorGroup(), new ListConsumerGroupOffsetsSpec()));
			ListConsumerGroupOffsetsResult answers = this.admin.listConsumerGroupOffsets(groups,
					new ListConsumerGroupOffsetsOptions().timeoutMs(deadline.remainingMillis()));
			queues.forEach((queue) -> attempt(queue.dlq(), () -> committed.put(queue.cursorGroup(),
					deadline.await(answers.partitionsToOffsetAndMetadata(queue.cursorGroup())))));
		}
		return committed;
	}

	private void attempt(String dlq, Runnable step) {
		try {
			step.run();
		}
		catch (KafkaException ex) {
			this.failures.putIfAbsent(dlq, ex);
		}
	}

	private static Stream<TopicPartition> partitions(TopicDescription topic) {
		return topic.partitions().stream().map((info) -> new TopicPartition(topic.name(), info.partition()));
	}

}
