package io.github.asyncapikafka.deadletter;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;

import io.github.asyncapikafka.inspection.Answers;
import io.github.asyncapikafka.inspection.Deadline;
import io.github.asyncapikafka.inspection.OffsetQueries;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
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

	DlqInspection(Admin admin, Map<String, List<OperationQueue>> queuesByDlq) {
		OffsetQueries queries = new OffsetQueries(admin);
		Answers<String, TopicDescription> topics = queries.describe(queuesByDlq.keySet(), Deadline.in(TIMEOUT));
		this.failures.putAll(topics.failures());
		List<TopicPartition> used = offsets(
				queries.ends(OffsetQueries.partitions(topics.values().values()), Deadline.in(TIMEOUT)))
			.entrySet()
			.stream()
			.filter((end) -> end.getValue() > 0)
			.map(Map.Entry::getKey)
			.toList();
		// In this order, neither a cursor nor a start that moves meanwhile can pass the
		// end
		Map<String, Map<TopicPartition, OffsetAndMetadata>> cursors = cursors(queries, used, queuesByDlq);
		Map<TopicPartition, Long> starts = offsets(queries.starts(used, Deadline.in(TIMEOUT)));
		Map<TopicPartition, Long> ends = offsets(queries.ends(used, Deadline.in(TIMEOUT)));
		topics.values().forEach((dlq, topic) -> {
			Map<TopicPartition, Range> bounds = OffsetQueries.partitions(List.of(topic))
				.stream()
				.filter(ends::containsKey)
				.collect(Collectors.toMap(Function.identity(),
						(partition) -> new Range(starts.getOrDefault(partition, 0L),
								ends.getOrDefault(partition, 0L))));
			this.states.put(dlq, new DlqState(topic.topicId(), bounds, cursors));
		});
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

	private Map<TopicPartition, Long> offsets(Answers<TopicPartition, Long> answers) {
		answers.failures().forEach((partition, failure) -> this.failures.putIfAbsent(partition.topic(), failure));
		return answers.values();
	}

	private Map<String, Map<TopicPartition, OffsetAndMetadata>> cursors(OffsetQueries queries,
			List<TopicPartition> partitions, Map<String, List<OperationQueue>> queuesByDlq) {
		List<OperationQueue> queues = partitions.stream()
			.map(TopicPartition::topic)
			.distinct()
			.flatMap((dlq) -> queuesByDlq.getOrDefault(dlq, List.of()).stream())
			.toList();
		Answers<String, Map<TopicPartition, OffsetAndMetadata>> answers = queries
			.committed(queues.stream().map(OperationQueue::cursorGroup).toList(), Deadline.in(TIMEOUT));
		for (OperationQueue queue : queues) {
			KafkaException failure = answers.failures().get(queue.cursorGroup());
			if (failure != null) {
				this.failures.putIfAbsent(queue.dlq(), failure);
			}
		}
		return answers.values();
	}

}
