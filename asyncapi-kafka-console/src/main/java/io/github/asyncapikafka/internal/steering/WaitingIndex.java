package io.github.asyncapikafka.internal.steering;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;

import io.github.asyncapikafka.deadletter.WaitingRecord;
import io.github.asyncapikafka.internal.client.KafkaClients;
import io.github.asyncapikafka.internal.client.Reading;
import io.github.asyncapikafka.internal.index.OperationQueue;
import io.github.asyncapikafka.internal.inspection.AdminQueries;
import io.github.asyncapikafka.internal.inspection.Answers;
import io.github.asyncapikafka.internal.inspection.Deadline;
import io.github.asyncapikafka.internal.inspection.TopicOffsets;
import io.github.asyncapikafka.internal.position.JournalPointer;
import io.github.asyncapikafka.internal.position.Position;
import io.github.asyncapikafka.internal.position.StoredPosition;
import io.github.asyncapikafka.internal.position.UnreadablePositionException;
import io.github.asyncapikafka.internal.settle.Directive;
import io.github.asyncapikafka.internal.wire.RecordPlace;
import io.github.asyncapikafka.topology.Chain;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * Finds the waiting records of one operation from what its consumers have stored, so any
 * instance can answer for all. In the main topic they are those that a position names. In
 * a retry topic they are all that are not finished. Each record is read only once.
 */
final class WaitingIndex {

	private static final Duration IDLE = Duration.ofMinutes(5);

	/** An index takes at most an eighth of the heap. */
	private static final long CAPACITY = Runtime.getRuntime().maxMemory() / 8 / RecordFacts.BYTES_EACH;

	private static final long CLOCK_SKEW_MILLIS = 60_000;

	private final Map<TopicPartition, PartitionFacts> partitions = new HashMap<>();

	private volatile Deadline kept = Deadline.in(IDLE);

	boolean isIdle() {
		return this.kept.hasPassed();
	}

	/**
	 * Return what waits now.
	 * @param giveUp says when what has been read will do
	 */
	synchronized Result read(OperationQueue queue, KafkaClients clients, BooleanSupplier giveUp) {
		this.kept = Deadline.in(IDLE);
		return new Pass(queue, clients, giveUp).run();
	}

	private boolean isFull() {
		return this.partitions.values().stream().mapToLong((each) -> each.records.size()).sum() >= CAPACITY;
	}

	/**
	 * The waiting records.
	 *
	 * @param waiters the records, in no order
	 * @param exact whether they are all
	 * @param topics the topics that they were read from, by their names
	 */
	record Result(List<Waiter> waiters, boolean exact, Map<String, TopicOffsets> topics) {

		/** Return a topic's id, or nothing if it has none. */
		String topicId(String name) {
			TopicOffsets topic = this.topics.get(name);
			return (topic == null || topic.topicId().equals(Uuid.ZERO_UUID)) ? "" : topic.topicId().toString();
		}

	}

	/** What is remembered of one partition. */
	private static final class PartitionFacts {

		private final NavigableMap<Long, RecordFacts> records = new TreeMap<>();

		private final Uuid topicId;

		private @Nullable OffsetAndMetadata commit;

		private Position position = Position.NONE;

		/** In a retry topic, the stretch that has been read. */
		private long from;

		private long to;

		PartitionFacts(Uuid topicId) {
			this.topicId = topicId;
		}

		/** Return whether a record has yet to be finished. */
		boolean isUnfinished(long offset) {
			return offset >= this.position.end() || entry(offset) != null;
		}

		Position.@Nullable Entry entry(long offset) {
			List<Position.Entry> entries = this.position.entries();
			int found = Collections.binarySearch(entries, Position.Entry.run(offset, 1),
					Comparator.comparingLong(Position.Entry::offset));
			int index = (found >= 0) ? found : -found - 2;
			return (index >= 0 && offset < entries.get(index).end()) ? entries.get(index) : null;
		}

	}

	/** One look at the operation. */
	private final class Pass {

		private final List<Waiter> waiters = new ArrayList<>();

		/** The latest copy of each record that waits for a retry in the main topic. */
		private final Map<RecordPlace, RecordFacts> traces = new HashMap<>();

		/** The partitions of the main topic, by their number. */
		private final Map<Integer, PartitionFacts> main = new HashMap<>();

		private final OperationQueue queue;

		private final Chain chain;

		private final KafkaClients clients;

		private final OffsetReader reader;

		private final Answers<String, Map<TopicPartition, OffsetAndMetadata>> commits;

		private final Answers<String, TopicOffsets> topics;

		private boolean exact = true;

		Pass(OperationQueue queue, KafkaClients clients, BooleanSupplier giveUp) {
			this.queue = queue;
			this.chain = Objects.requireNonNull(queue.operation().chain());
			this.clients = clients;
			this.reader = new OffsetReader(clients, Reading.INDEX, () -> giveUp.getAsBoolean() || isFull());
			// Commits are read first, so that they name nothing beyond the topics' ends
			this.commits = new AdminQueries(clients.admin()).committed(queue.groups());
			this.topics = TopicOffsets.read(clients.admin(),
					Stream
						.concat(Stream.of(queue.scope().topic(), queue.journal()),
								this.chain.retries().stream().map(Chain.Retry::topic))
						.toList());
		}

		Result run() {
			positions(this.queue.scope().topic(), this.queue.scope().groupId())
				.forEach((partition, facts) -> this.main.put(partition.partition(), facts));
			Map<String, Long> firstFailures = new HashMap<>();
			this.main.forEach((partition, facts) -> noteFailures(partition, facts, firstFailures));
			for (int retry = 0; retry < this.chain.retries().size(); retry++) {
				readRetries(retry, firstFailures.get(this.chain.retries().get(retry).topic()));
			}
			this.main.forEach(this::addMain);
			return new Result(this.waiters, this.exact, this.topics.values());
		}

		/**
		 * Return a topic's partitions that have records, each with its stored position.
		 */
		private Map<TopicPartition, PartitionFacts> positions(String name, String group) {
			TopicOffsets topic = this.topics.get(name);
			Map<TopicPartition, PartitionFacts> own = new HashMap<>();
			for (int number : topic.ends().keySet()) {
				TopicPartition partition = new TopicPartition(name, number);
				OffsetAndMetadata commit = this.commits.get(group).get(partition);
				PartitionFacts facts = WaitingIndex.this.partitions.get(partition);
				if (facts == null || !topic.continues(facts.topicId, number, facts.to)
						|| ((commit != null) ? commit.offset() : 0) < facts.position.offset()) {
					facts = new PartitionFacts(topic.topicId());
					WaitingIndex.this.partitions.put(partition, facts);
				}
				if (commit != null && !commit.equals(facts.commit)) {
					readPosition(facts, commit);
				}
				own.put(partition, facts);
			}
			return own;
		}

		private void readPosition(PartitionFacts facts, OffsetAndMetadata commit) {
			try {
				facts.position = StoredPosition.read(commit, facts.topicId::toString, this::chunks).position();
				facts.commit = commit;
			}
			catch (UnreadablePositionException ex) {
				facts.position = Position.at(commit.offset());
				this.exact = false;
			}
		}

		private Map<String, byte[]> chunks(JournalPointer pointer) {
			Map<String, byte[]> chunks = new HashMap<>();
			TopicOffsets journal = this.topics.values().get(this.queue.journal());
			new OffsetReader(this.clients, Reading.JOURNAL, () -> false).read(
					new TopicPartition(this.queue.journal(), 0), (from) -> Math.max(from, pointer.first()),
					Math.min(pointer.last() + 1, (journal != null) ? journal.end(0) : 0),
					(record) -> pointer.collect(record, chunks));
			return chunks;
		}

		/**
		 * Find out where the copies are of the records that wait for a retry in one
		 * partition of the main topic.
		 * @param firstFailures is given, for each retry topic, a time before which it has
		 * no copy of them
		 */
		private void noteFailures(int partition, PartitionFacts facts, Map<String, Long> firstFailures) {
			List<Position.Entry> entries = facts.position.entries();
			facts.records.keySet().removeIf((offset) -> facts.entry(offset) == null);
			// A delay of a record's own is not stored, but none has failed before the
			// first of them was written
			readMain(partition, facts, entries.stream().filter(Position.Entry::ownDelay).limit(1));
			long written = facts.records.isEmpty() ? 0 : facts.records.firstEntry().getValue().time();
			for (Position.Entry entry : entries) {
				Chain.Retry retry = retry(entry.attempt());
				if (retry != null) {
					long failedAt = entry.ownDelay() ? written : entry.due() - retry.delay().toMillis();
					firstFailures.merge(retry.topic(), Math.max(0, failedAt - CLOCK_SKEW_MILLIS), Math::min);
				}
			}
		}

		/** Read some records of the main topic, as far as they are new. */
		private void readMain(int partition, PartitionFacts facts, Stream<Position.Entry> entries) {
			String name = this.queue.scope().topic();
			TopicOffsets topic = this.topics.get(name);
			long[] missing = entries.mapToLong(Position.Entry::offset)
				.filter((offset) -> offset >= topic.start(partition) && !facts.records.containsKey(offset))
				.toArray();
			long end = topic.end(partition);
			this.exact &= this.reader.read(new TopicPartition(name, partition), OffsetReader.among(missing), end,
					(record) -> facts.records.put(record.offset(), RecordFacts.ofMain(record))) == end;
		}

		/**
		 * Return whether a copy may show the last failure of a record that still waits.
		 */
		private boolean isCurrent(RecordFacts trace) {
			PartitionFacts facts = this.main.get(trace.origin().partition());
			Position.Entry entry = (facts != null) ? facts.entry(trace.origin().offset()) : null;
			return (entry != null) ? trace.attempt() >= entry.attempt()
					: facts == null || trace.origin().offset() >= facts.position.end();
		}

		private Chain.@Nullable Retry retry(int attempt) {
			return (attempt > 1 && !this.chain.retries().isEmpty()) ? this.chain.retry(attempt) : null;
		}

		private void readRetries(int retry, @Nullable Long firstFailure) {
			String name = this.chain.retries().get(retry).topic();
			TopicOffsets topic = this.topics.get(name);
			Map<TopicPartition, PartitionFacts> own = positions(name,
					this.chain.retries().get(retry).readBy(this.queue.scope().groupId()));
			Map<TopicPartition, Long> firstTraces = (firstFailure == null) ? Map.of()
					: new AdminQueries(this.clients.admin())
						.offsets(own.keySet(), OffsetSpec.forTimestamp(firstFailure))
						.values();
			own.forEach((partition, facts) -> {
				long trace = firstTraces.getOrDefault(partition, -1L);
				long from = Math.max(topic.start(partition.partition()),
						Math.min(facts.position.offset(), (trace >= 0) ? trace : Long.MAX_VALUE));
				facts.to = (from < facts.from) ? from : Math.max(from, facts.to);
				facts.from = from;
				Predicate<RecordFacts> needed = (record) -> record.place().offset() >= from
						&& (record.isTrace() ? isCurrent(record) : facts.isUnfinished(record.place().offset()));
				facts.records.values().removeIf(needed.negate());
				long end = topic.end(partition.partition());
				long next = facts.to;
				facts.to = this.reader.read(partition, (offset) -> Math.max(offset, next), end,
						(record) -> Stream.of(RecordFacts.ofCopy(record, this.queue.scope().topic(), this.chain, retry))
							.filter(needed)
							.forEach((each) -> facts.records.put(record.offset(), each)));
				this.exact &= facts.to == end;
				facts.records.values().forEach((record) -> addCopy(record, facts, name));
			});
		}

		private void addCopy(RecordFacts record, PartitionFacts facts, String topic) {
			if (record.isTrace()) {
				this.traces.merge(record.origin(), record,
						(one, other) -> (one.writtenAt() > other.writtenAt()) ? one : other);
				return;
			}
			Position.Entry entry = facts.entry(record.place().offset());
			Position.Wait hold = (entry != null) ? entry.waiting() : null;
			this.waiters.add((hold != null)
					? new Waiter(record.place(), record, WaitingRecord.State.DEPENDENCY, null, record.attempt(),
							hold.due(), hold, null, Directive.stage(1, hold.failures()))
					: new Waiter(record.place(), record, WaitingRecord.State.RETRY, topic, record.attempt(),
							record.due(), null, null, 0));
		}

		/** Add what a position names. A record is read only if it has no copy. */
		private void addMain(int partition, PartitionFacts facts) {
			List<Position.Entry> named = facts.position.entries().stream().filter((entry) -> !entry.isRun()).toList();
			readMain(partition, facts, named.stream().filter((entry) -> trace(partition, entry) == null));
			Map<Integer, Long> firstOfKey = new HashMap<>();
			for (Position.Entry entry : named) {
				Long first = (entry.keyHash() != 0) ? firstOfKey.putIfAbsent(entry.keyHash(), entry.offset()) : null;
				RecordFacts record = trace(partition, entry);
				record = (record != null) ? record : facts.records.get(entry.offset());
				if (record != null) {
					addMain(entry, record, first);
				}
			}
		}

		/**
		 * Return the copy that shows a record's last failure. One with the offset of a
		 * record that has not failed is left from an earlier topic of that name.
		 */
		private @Nullable RecordFacts trace(int partition, Position.Entry entry) {
			return (entry.attempt() > 1)
					? this.traces.get(new RecordPlace(this.queue.scope().topic(), partition, entry.offset())) : null;
		}

		/** Add a record, unless it is the first of its key and about to run. */
		private void addMain(Position.Entry entry, RecordFacts record, @Nullable Long first) {
			Position.Wait hold = entry.waiting();
			Chain.Retry retry = retry(entry.attempt());
			int stage = Directive.stage(entry.attempt(), (hold != null) ? hold.failures() : 0);
			if (first != null) {
				this.waiters.add(new Waiter(record.origin(), record, WaitingRecord.State.KEY, null, entry.attempt(), 0,
						null, first, stage));
			}
			// One that has waited out keeps its wait, with the time of its retry
			else if (entry.attempt() > 1 && (hold == null || hold.due() == entry.due())) {
				this.waiters.add(new Waiter(record.origin(), record, WaitingRecord.State.RETRY,
						(retry != null) ? retry.topic() : null, entry.attempt(), entry.due(), null, null, stage));
			}
			else if (hold != null) {
				this.waiters.add(new Waiter(record.origin(), record, WaitingRecord.State.DEPENDENCY, null,
						entry.attempt(), hold.due(), hold, null, stage));
			}
		}

	}

}
