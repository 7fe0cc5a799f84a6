package io.github.asyncapikafka.deadletter;

import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Collectors;

import io.github.asyncapikafka.cluster.ClusterAdmin;
import io.github.asyncapikafka.inspection.Deadline;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * Counts the dead letters of each operation, reading only what earlier counts have not.
 */
final class BacklogCounter {

	private static final Duration READING_TIME = Duration.ofSeconds(3);

	// Fair, or a long count in the background would keep requests waiting until its end
	private final Lock lock = new ReentrantLock(true);

	private final Map<TopicPartition, PartitionIndex> indexes = new HashMap<>();

	private final Map<String, Oldest> oldest = new HashMap<>();

	private final Map<String, Backlog> latest = new ConcurrentHashMap<>();

	private final Map<String, List<OperationQueue>> queuesByDlq;

	private final ClusterAdmin admin;

	BacklogCounter(Collection<OperationQueue> queues, ClusterAdmin admin) {
		this.queuesByDlq = queues.stream().collect(Collectors.groupingBy(OperationQueue::dlq));
		this.admin = admin;
	}

	Map<String, Backlog> latest() {
		return Collections.unmodifiableMap(this.latest);
	}

	DlqInspection inspectAll() {
		return new DlqInspection(this.admin.get(), this.queuesByDlq);
	}

	/**
	 * Count for all operations, noting a failure in the backlogs that it concerns.
	 * @return whether every DLQ that could be read was read to its end
	 */
	boolean countAll(Readers readers) {
		this.lock.lock();
		try {
			DlqInspection inspection = inspectAll();
			Deadline deadline = Deadline.in(READING_TIME);
			this.queuesByDlq.forEach((dlq, queues) -> {
				try {
					DlqState state = inspection.of(dlq);
					index(state, queues, readers, deadline);
					queues.forEach((queue) -> count(state, queue, readers));
				}
				catch (KafkaException ex) {
					queues.forEach((queue) -> this.latest.put(queue.id(), Backlog.unknown(queue, ex)));
				}
			});
			return !deadline.hasPassed();
		}
		finally {
			this.lock.unlock();
		}
	}

	Pending count(OperationQueue queue, Readers readers) {
		List<OperationQueue> queues = Objects.requireNonNull(this.queuesByDlq.get(queue.dlq()));
		this.lock.lock();
		try {
			DlqState state = new DlqInspection(this.admin.get(), Map.of(queue.dlq(), queues)).of(queue.dlq());
			index(state, queues, readers, Deadline.in(READING_TIME));
			return count(state, queue, readers);
		}
		finally {
			this.lock.unlock();
		}
	}

	/**
	 * Bring an operation's latest count up to date after its cursor has moved.
	 */
	void recount(OperationQueue queue, Readers readers) {
		try {
			count(queue, readers);
		}
		catch (KafkaException ex) {
			this.latest.put(queue.id(), Backlog.unknown(queue, ex));
		}
	}

	private void index(DlqState state, List<OperationQueue> queues, Readers readers, Deadline deadline) {
		Map<TopicPartition, Range> unread = new HashMap<>();
		state.bounds()
			.keySet()
			.forEach((partition) -> unread.put(partition, index(partition).align(state, partition, queues)));
		unread.values().removeIf(Range::isEmpty);
		if (unread.isEmpty() || deadline.hasPassed()) {
			return;
		}
		try (Scan scan = new Scan(readers.of(queues.get(0)), unread)) {
			while (!deadline.hasPassed()
					&& scan.next((partition) -> true, (partition, record) -> add(partition, record, queues))) {
				scan.unread().forEach((partition, range) -> index(partition).setIndexedTo(range.from()));
			}
		}
	}

	private void add(TopicPartition partition, ConsumerRecord<?, ?> record, List<OperationQueue> queues) {
		for (OperationQueue queue : queues) {
			if (queue.owns(record)) {
				index(partition).add(queue, record.offset());
			}
		}
	}

	private Pending count(DlqState state, OperationQueue queue, Readers readers) {
		Map<TopicPartition, Range> ranges = new HashMap<>();
		Map<TopicPartition, Range> counted = new HashMap<>();
		long count = 0;
		boolean exact = true;
		boolean complete = true;
		for (TopicPartition partition : state.bounds().keySet()) {
			Range remaining = state.remaining(queue, partition);
			PartitionIndex index = index(partition);
			Range range = index.narrow(queue, remaining);
			long found = index.count(queue, remaining);
			if (!range.isEmpty()) {
				ranges.put(partition, range);
			}
			if (found > 0) {
				counted.put(partition, range);
			}
			count += found;
			exact &= index.isExact(remaining);
			complete &= index.covers(remaining);
		}
		Backlog backlog = new Backlog(queue.id(), queue.dlq(), count, exact,
				counted.isEmpty() ? null : oldest(state, queue, counted, readers), null);
		this.latest.put(queue.id(), backlog);
		return new Pending(backlog, state, ranges, complete);
	}

	private @Nullable Instant oldest(DlqState state, OperationQueue queue, Map<TopicPartition, Range> ranges,
			Readers readers) {
		Map<TopicPartition, Long> firsts = ranges.entrySet()
			.stream()
			.collect(Collectors.toMap(Map.Entry::getKey, (entry) -> entry.getValue().from()));
		Oldest known = this.oldest.get(queue.id());
		if (known == null || !known.topicId().equals(state.topicId()) || !known.firsts().equals(firsts)) {
			try (OldestFirst letters = new OldestFirst(readers.of(queue), queue, ranges)) {
				OldestFirst.Entry first = letters.next();
				known = new Oldest(state.topicId(), firsts,
						(first != null) ? Instant.ofEpochMilli(first.timestamp()) : null);
				this.oldest.put(queue.id(), known);
			}
		}
		return known.time();
	}

	private PartitionIndex index(TopicPartition partition) {
		return this.indexes.computeIfAbsent(partition, (key) -> new PartitionIndex());
	}

	/**
	 * An operation's count, and where its dead letters are.
	 *
	 * @param backlog the count
	 * @param state the DLQ when it was counted
	 * @param ranges the offsets that may hold them
	 * @param complete whether the count has reached the end of every partition
	 */
	record Pending(Backlog backlog, DlqState state, Map<TopicPartition, Range> ranges, boolean complete) {
	}

	private record Oldest(Uuid topicId, Map<TopicPartition, Long> firsts, @Nullable Instant time) {
	}

}
