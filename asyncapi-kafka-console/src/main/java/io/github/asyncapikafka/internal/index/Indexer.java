package io.github.asyncapikafka.internal.index;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;

import io.github.asyncapikafka.internal.client.KafkaClients;
import io.github.asyncapikafka.internal.client.Reading;
import io.github.asyncapikafka.internal.inspection.Deadline;
import io.github.asyncapikafka.internal.inspection.TopicOffsets;
import io.github.asyncapikafka.retry.FailureHeaders;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.Uuid;

/**
 * Reads each record of one DLQ once, for all operations that use it. Whoever needs the
 * index reads on, or waits for the thread that does.
 */
public final class Indexer {

	private static final Log logger = LogFactory.getLog(Indexer.class);

	/**
	 * Beyond so many signatures, new ones leave out the frame that threw, to bound
	 * memory.
	 */
	private static final int MOST_SIGNATURES = 10_000;

	private static final Duration PUBLISH_INTERVAL = Duration.ofMillis(50);

	private final Lock lock = new ReentrantLock(true);

	private final Map<Integer, Rows> partitions = new HashMap<>();

	private final Map<Signature, Integer> numbers = new LinkedHashMap<>();

	private final String dlq;

	/** The main topics of the application's operations. Others' letters are left out. */
	private final Set<String> topics;

	private final long capacity;

	private volatile long size;

	private long changedAt = System.nanoTime();

	private Deadline published = Deadline.in(PUBLISH_INTERVAL);

	private boolean warned;

	private volatile Index index = Index.empty(Uuid.ZERO_UUID);

	Indexer(String dlq, Set<String> topics, long capacity) {
		this.dlq = dlq;
		this.topics = topics;
		this.capacity = capacity;
	}

	/**
	 * Read up to the DLQ's ends.
	 * @param giveUp says when what has been read by then will do
	 */
	Index update(TopicOffsets offsets, KafkaClients clients, BooleanSupplier giveUp) {
		while (true) {
			if (this.lock.tryLock()) {
				try {
					align(offsets);
					read(offsets, clients, giveUp);
					return this.index;
				}
				finally {
					this.lock.unlock();
				}
			}
			Index known = this.index.topicId().equals(offsets.topicId()) ? this.index : Index.empty(offsets.topicId());
			if (known.unread(offsets) == 0 || giveUp.getAsBoolean()) {
				return known;
			}
			LockSupport.parkNanos(Duration.ofMillis(5).toNanos());
		}
	}

	/** Make room by forgetting the letters before some offsets. */
	public void dropBefore(Map<Integer, Long> offsets) {
		if (this.lock.tryLock()) {
			try {
				drop(offsets);
				publish(this.index.topicId());
			}
			finally {
				this.lock.unlock();
			}
		}
	}

	private void drop(Map<Integer, Long> offsets) {
		this.partitions.forEach((partition, rows) -> rows.dropBefore(offsets.getOrDefault(partition, 0L)));
		this.size = this.partitions.values().stream().mapToLong(Rows::size).sum();
	}

	private void align(TopicOffsets offsets) {
		// Offsets that were asked for before the last read may be behind it without any
		// truncation
		boolean truncated = offsets.observedAt() - this.changedAt > 0 && this.partitions.entrySet()
			.stream()
			.anyMatch((rows) -> rows.getValue().readTo > offsets.end(rows.getKey()));
		if (truncated || !offsets.topicId().equals(this.index.topicId())) {
			this.partitions.clear();
			this.numbers.clear();
		}
		drop(offsets.starts());
		publish(offsets.topicId());
	}

	private void read(TopicOffsets offsets, KafkaClients clients, BooleanSupplier giveUp) {
		Index before = this.index;
		List<Integer> unread = offsets.ends()
			.keySet()
			.stream()
			.filter((partition) -> offsets.lag(partition, before.rows(partition).readTo) > 0)
			.toList();
		if (unread.isEmpty() || before.full() || giveUp.getAsBoolean()) {
			return;
		}
		SelectiveConsumer.Wanted wanted = (partition, from) -> {
			long next = Math.max(from, Math.max(offsets.start(partition), before.rows(partition).readTo));
			return (next < offsets.end(partition)) ? next : -1;
		};
		try {
			ParallelScan.run(unread, before.unread(offsets), giveUp,
					(share, stop) -> clients.read(this.dlq, Reading.INDEX,
							(consumer) -> new SelectiveConsumer(consumer, this.dlq, share, wanted).scan(
									() -> this.size >= this.capacity || stop.getAsBoolean(),
									(records) -> add(records, offsets))));
		}
		finally {
			this.changedAt = System.nanoTime();
			publish(offsets.topicId());
		}
	}

	/**
	 * This is synchronized, since the thread that holds the lock may scan with several.
	 */
	private synchronized void add(ConsumerRecords<ByteBuffer, ByteBuffer> records, TopicOffsets offsets) {
		records.nextOffsets().forEach((partition, next) -> {
			Rows rows = this.partitions.computeIfAbsent(partition.partition(), (key) -> new Rows());
			for (ConsumerRecord<ByteBuffer, ByteBuffer> record : records.records(partition)) {
				String topic = FailureHeaders.readTopic(record.headers());
				if (topic == null || this.topics.contains(topic)) {
					Signature signature = Signature.read(topic, record.headers());
					if (this.numbers.size() >= MOST_SIGNATURES && !this.numbers.containsKey(signature)) {
						signature = signature.withoutPlace();
					}
					rows.add(record, this.numbers.computeIfAbsent(signature, (key) -> this.numbers.size()));
					this.size++;
				}
			}
			rows.readTo = Math.min(next.offset(), offsets.end(partition.partition()));
		});
		if (this.published.hasPassed()) {
			publish(offsets.topicId());
		}
	}

	private void publish(Uuid topicId) {
		this.published = Deadline.in(PUBLISH_INTERVAL);
		Map<Integer, Rows> snapshots = new HashMap<>();
		this.partitions.forEach((partition, rows) -> snapshots.put(partition, rows.snapshot()));
		this.index = new Index(topicId, snapshots, List.copyOf(this.numbers.keySet()), this.size >= this.capacity);
		if (this.index.full() && !this.warned) {
			this.warned = true;
			logger
				.warn(("DLQ '%s' has more than the %d letters that this heap can index. Later ones are reached as the "
						+ "oldest are replayed or discarded, or with a larger heap")
					.formatted(this.dlq, this.capacity));
		}
	}

}
