package io.github.asyncapikafka.internal.index;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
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
 * Reads the wanted records of one DLQ once, for all operations that use it. Whoever needs
 * the index reads on, or takes turns with the thread that does.
 */
public final class Indexer {

	private static final Log logger = LogFactory.getLog(Indexer.class);

	/**
	 * Beyond so many signatures, new ones leave out the frame that threw, to bound
	 * memory.
	 */
	private static final int MOST_SIGNATURES = 10_000;

	private static final Duration PUBLISH_INTERVAL = Duration.ofMillis(50);

	/** A reading gives way after this long to a thread that waits for other offsets. */
	private static final Duration TURN = Duration.ofMillis(250);

	/** Shorter stretches would waste most of a large fetch. */
	private static final int LONG_STRETCH = 2000;

	private final Lock lock = new ReentrantLock(true);

	/** What the threads that wait for the lock are missing. */
	private final Map<Thread, Stretches> waiting = new ConcurrentHashMap<>();

	private final Map<Integer, Rows> partitions = new HashMap<>();

	private final Map<Signature, Integer> numbers = new LinkedHashMap<>();

	private final String dlq;

	/** The main topics of the application's operations. Others' letters are left out. */
	private final Set<String> topics;

	private final IndexBudget budget;

	/** The offsets that have been read. It is replaced, and never changed. */
	private Stretches read = new Stretches();

	private volatile long size;

	private long changedAt = System.nanoTime();

	private Deadline published = Deadline.in(PUBLISH_INTERVAL);

	private boolean warned;

	private volatile Index index = Index.empty(Uuid.ZERO_UUID);

	Indexer(String dlq, Set<String> topics, IndexBudget budget) {
		this.dlq = dlq;
		this.topics = topics;
		this.budget = budget;
	}

	/**
	 * Read those of some offsets that have not been read.
	 * @param giveUp says when what has been read by then will do
	 */
	Index update(TopicOffsets offsets, Stretches wanted, KafkaClients clients, BooleanSupplier giveUp) {
		try {
			while (true) {
				boolean hadTurn = this.lock.tryLock();
				if (hadTurn) {
					takeTurn(offsets, wanted, clients, giveUp);
				}
				Index latest = this.index;
				Index known = latest.topicId().equals(offsets.topicId()) ? latest : Index.empty(offsets.topicId());
				Stretches missing = wanted.minus(known.read());
				if (missing.isEmpty() || (hadTurn && known.full()) || giveUp.getAsBoolean()) {
					return known;
				}
				this.waiting.put(Thread.currentThread(), missing);
				// A thread that has just had its turn leaves the others time to take
				// theirs
				LockSupport.parkNanos(Duration.ofMillis(hadTurn ? 20 : 5).toNanos());
			}
		}
		finally {
			this.waiting.remove(Thread.currentThread());
		}
	}

	private void takeTurn(TopicOffsets offsets, Stretches wanted, KafkaClients clients, BooleanSupplier giveUp) {
		try {
			this.waiting.remove(Thread.currentThread());
			align(offsets);
			Stretches missing = wanted.minus(this.read);
			if (!missing.isEmpty() && !isFull() && !giveUp.getAsBoolean()) {
				new Scan(missing, offsets.topicId()).run(clients, giveUp);
			}
		}
		finally {
			this.lock.unlock();
		}
	}

	/** Make room by forgetting letters outside some offsets. */
	public void keepOnly(Stretches kept) {
		if (this.lock.tryLock()) {
			try {
				this.read = this.read.within(kept);
				this.partitions.replaceAll((partition, rows) -> rows.thinnedTo(partition, this.read));
				publish(this.index.topicId());
			}
			finally {
				this.lock.unlock();
			}
		}
	}

	private boolean isFull() {
		return this.budget.isSpent(this.size);
	}

	private void align(TopicOffsets offsets) {
		// Offsets that were asked for before the last read may be behind it without any
		// truncation
		boolean truncated = offsets.observedAt() - this.changedAt > 0 && this.read.partitions()
			.stream()
			.anyMatch((partition) -> this.read.end(partition) > offsets.end(partition));
		if (truncated || !offsets.topicId().equals(this.index.topicId())) {
			this.partitions.clear();
			this.numbers.clear();
			this.read = new Stretches();
		}
		this.partitions.forEach((partition, rows) -> rows.dropBefore(offsets.start(partition)));
		publish(offsets.topicId());
	}

	private void resize(long size) {
		this.budget.change(size - this.size);
		this.size = size;
	}

	private void publish(Uuid topicId) {
		resize(this.partitions.values().stream().mapToLong(Rows::size).sum());
		snapshot(topicId);
		if (this.index.full() && !this.warned) {
			this.warned = true;
			logger.warn(
					("The DLQs have more than the %d letters that this heap can index. Later ones in '%s' are reached as "
							+ "the oldest are replayed or discarded, or with a larger heap")
						.formatted(this.budget.capacity(), this.dlq));
		}
	}

	private void snapshot(Uuid topicId) {
		this.published = Deadline.in(PUBLISH_INTERVAL);
		Map<Integer, Rows> snapshots = new HashMap<>();
		this.partitions.forEach((partition, rows) -> snapshots.put(partition, rows.snapshot()));
		this.index = new Index(topicId, snapshots, this.read, List.copyOf(this.numbers.keySet()), isFull());
	}

	/** One turn of reading, by the thread that holds the lock and its helpers. */
	private final class Scan {

		/** How far each partition has got. */
		private final Map<Integer, Long> reached = new HashMap<>();

		/**
		 * Rows only grow at their end, so letters that belong between them are merged in
		 * afterwards.
		 */
		private final Map<Integer, Rows> between = new HashMap<>();

		private final Deadline turn = Deadline.in(TURN);

		private final Stretches missing;

		private final Uuid topicId;

		private volatile boolean givingWay;

		Scan(Stretches missing, Uuid topicId) {
			this.missing = missing;
			this.topicId = topicId;
			for (int partition : missing.partitions()) {
				Rows rows = Indexer.this.partitions.computeIfAbsent(partition, (key) -> new Rows());
				if (rows.indexOf(missing.next(partition, 0)) < rows.size()) {
					this.between.put(partition, new Rows());
				}
			}
		}

		void run(KafkaClients clients, BooleanSupplier giveUp) {
			String dlq = Indexer.this.dlq;
			Reading reading = (this.missing.size() / this.missing.count() < LONG_STRETCH) ? Reading.LETTERS
					: Reading.INDEX;
			try {
				ParallelScan.run(this.missing.partitions(), this.missing.size(), giveUp,
						(share, stop) -> clients.read(dlq, reading,
								(consumer) -> new SelectiveConsumer(consumer, dlq, share, this.missing::next)
									.scan(() -> isFull() || this.givingWay || stop.getAsBoolean(), this::add)));
			}
			finally {
				this.between
					.forEach((partition, rows) -> Indexer.this.partitions.merge(partition, rows, Rows::mergedWith));
				markRead(this.reached);
				Indexer.this.changedAt = System.nanoTime();
				publish(this.topicId);
			}
		}

		private synchronized void add(ConsumerRecords<ByteBuffer, ByteBuffer> records) {
			records.nextOffsets().forEach((partition, next) -> {
				int number = partition.partition();
				Rows rows = Objects
					.requireNonNull(this.between.getOrDefault(number, Indexer.this.partitions.get(number)));
				int before = rows.size();
				records.records(partition).forEach((record) -> add(record, rows));
				resize(Indexer.this.size + rows.size() - before);
				this.reached.put(number, next.offset());
			});
			if (Indexer.this.published.hasPassed() && !records.nextOffsets().isEmpty()) {
				Map<Integer, Long> appended = new HashMap<>(this.reached);
				appended.keySet().removeAll(this.between.keySet());
				markRead(appended);
				snapshot(this.topicId);
				this.givingWay = this.turn.hasPassed()
						&& Indexer.this.waiting.values().stream().anyMatch(this::isBetterServedAlone);
			}
		}

		/**
		 * A thread that misses the same offsets would gain nothing from a turn of its
		 * own.
		 */
		private boolean isBetterServedAlone(Stretches theirs) {
			return 2 * theirs.size() < this.missing.minus(Indexer.this.read).size();
		}

		private void add(ConsumerRecord<ByteBuffer, ByteBuffer> record, Rows rows) {
			Map<Signature, Integer> numbers = Indexer.this.numbers;
			String topic = FailureHeaders.readTopic(record.headers());
			if (topic == null || Indexer.this.topics.contains(topic)) {
				Signature signature = Signature.read(topic, record.headers());
				if (numbers.size() >= MOST_SIGNATURES && !numbers.containsKey(signature)) {
					signature = signature.withoutPlace();
				}
				rows.add(record, numbers.computeIfAbsent(signature, (key) -> numbers.size()));
			}
		}

		private void markRead(Map<Integer, Long> ends) {
			Indexer.this.read = Indexer.this.read.plus(this.missing.within(Stretches.before(ends)));
		}

	}

}
