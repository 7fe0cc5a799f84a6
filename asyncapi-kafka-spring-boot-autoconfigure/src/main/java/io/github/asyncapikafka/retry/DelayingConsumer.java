package io.github.asyncapikafka.retry;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Reads retry topics and keeps each record back until it is due. Waiting records stay in
 * memory and their partition goes on fetching until it holds its share, so that nothing
 * is fetched twice and a due record never waits for a fetch.
 */
final class DelayingConsumer extends PausingConsumer {

	private static final long ALWAYS_ALLOWED_BYTES = 64 * 1024;

	private static final long PARTITION_LIMIT_BYTES = 4 * 1024 * 1024;

	private final Map<TopicPartition, Queue> queues = new LinkedHashMap<>();

	private final Map<String, Hop> hops;

	private final MemoryBudget budget;

	private final ForwardingObserver observer;

	private final int maxPollRecords;

	private boolean announcing;

	DelayingConsumer(Consumer<ByteBuffer, ByteBuffer> delegate, Map<String, Hop> hops, MemoryBudget budget,
			ForwardingObserver observer, int maxPollRecords) {
		super(delegate);
		this.hops = hops;
		this.budget = budget;
		this.observer = observer;
		this.maxPollRecords = maxPollRecords;
	}

	@Override
	public ConsumerRecords<ByteBuffer, ByteBuffer> poll(Duration timeout) {
		long now = System.currentTimeMillis();
		long deadline = now + timeout.toMillis();
		while (true) {
			this.queues.forEach((partition, queue) -> setPaused(partition, isFull(queue)));
			Queue next = earliest();
			long until = (next != null) ? Math.min(deadline, next.due()) : deadline;
			keep(this.delegate.poll(Duration.ofMillis(Math.max(0, until - now))));
			now = System.currentTimeMillis();
			ConsumerRecords<ByteBuffer, ByteBuffer> due = takeDue(now);
			if (!due.isEmpty() || now >= deadline) {
				return due;
			}
		}
	}

	private boolean isFull(Queue queue) {
		return queue.bytes > (this.budget.isExceeded() ? ALWAYS_ALLOWED_BYTES : PARTITION_LIMIT_BYTES);
	}

	private void keep(ConsumerRecords<ByteBuffer, ByteBuffer> records) {
		for (TopicPartition partition : records.partitions()) {
			Queue queue = this.queues.computeIfAbsent(partition,
					(key) -> new Queue(key, Objects.requireNonNull(this.hops.get(key.topic()))));
			for (ConsumerRecord<ByteBuffer, ByteBuffer> record : records.records(partition)) {
				Waiting waiting = new Waiting(WireRecords.detach(record), queue.hop.dueTime(record),
						WireRecords.memorySize(record));
				queue.records.add(waiting);
				account(queue, waiting.size());
			}
		}
	}

	private ConsumerRecords<ByteBuffer, ByteBuffer> takeDue(long now) {
		Map<TopicPartition, List<ConsumerRecord<ByteBuffer, ByteBuffer>>> due = new LinkedHashMap<>();
		Map<TopicPartition, OffsetAndMetadata> nextOffsets = new HashMap<>();
		int room = this.maxPollRecords;
		for (Queue queue = earliest(); room > 0 && queue != null && queue.due() <= now; queue = earliest()) {
			List<ConsumerRecord<ByteBuffer, ByteBuffer>> taken = new ArrayList<>();
			for (; room > 0 && queue.due() <= now; room--) {
				Waiting waiting = queue.records.remove();
				account(queue, -waiting.size());
				taken.add(waiting.record());
				this.observer.retryStarted(queue.hop.operation(), now - waiting.due());
			}
			due.put(queue.partition, taken);
			nextOffsets.put(queue.partition, WireRecords.offsetAfter(taken.get(taken.size() - 1)));
		}
		return new ConsumerRecords<>(due, nextOffsets);
	}

	private @Nullable Queue earliest() {
		Queue earliest = null;
		for (Queue queue : this.queues.values()) {
			if (!isPausedByCaller(queue.partition) && (earliest == null || queue.due() < earliest.due())) {
				earliest = queue;
			}
		}
		return earliest;
	}

	private void account(Queue queue, long bytes) {
		queue.bytes += bytes;
		this.budget.add(bytes);
	}

	@Override
	void release(Collection<TopicPartition> partitions, boolean stillOwned) {
		for (TopicPartition partition : partitions) {
			Queue queue = this.queues.remove(partition);
			if (queue != null) {
				account(queue, -queue.bytes);
				setPaused(partition, false);
			}
		}
	}

	@Override
	void announce(Runnable callback) {
		this.announcing = true;
		try {
			callback.run();
		}
		finally {
			this.announcing = false;
		}
	}

	@Override
	public long position(TopicPartition partition) {
		return firstWaiting(partition).orElseGet(() -> this.delegate.position(partition));
	}

	@Override
	public long position(TopicPartition partition, Duration timeout) {
		return firstWaiting(partition).orElseGet(() -> this.delegate.position(partition, timeout));
	}

	private Optional<Long> firstWaiting(TopicPartition partition) {
		return Optional.ofNullable(this.queues.get(partition))
			.map((queue) -> queue.records.peek())
			.map((waiting) -> waiting.record().offset());
	}

	@Override
	public void seek(TopicPartition partition, long offset) {
		move(List.of(partition), () -> this.delegate.seek(partition, offset));
	}

	@Override
	public void seek(TopicPartition partition, OffsetAndMetadata offset) {
		move(List.of(partition), () -> this.delegate.seek(partition, offset));
	}

	@Override
	public void seekToBeginning(Collection<TopicPartition> partitions) {
		move(partitions, () -> this.delegate.seekToBeginning(partitions));
	}

	@Override
	public void seekToEnd(Collection<TopicPartition> partitions) {
		move(partitions, () -> this.delegate.seekToEnd(partitions));
	}

	private void move(Collection<TopicPartition> partitions, Runnable seek) {
		// A rebalance listener written for the main topic must not skip waiting retries
		if (!this.announcing) {
			seek.run();
			release(partitions.isEmpty() ? assignment() : partitions, true);
		}
	}

	private record Waiting(ConsumerRecord<ByteBuffer, ByteBuffer> record, long due, int size) {
	}

	private static final class Queue {

		private final Deque<Waiting> records = new ArrayDeque<>();

		private final TopicPartition partition;

		private final Hop hop;

		private long bytes;

		Queue(TopicPartition partition, Hop hop) {
			this.partition = partition;
			this.hop = hop;
		}

		long due() {
			Waiting first = this.records.peek();
			return (first != null) ? first.due() : Long.MAX_VALUE;
		}

	}

}
