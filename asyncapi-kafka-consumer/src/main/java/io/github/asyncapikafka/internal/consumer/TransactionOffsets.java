package io.github.asyncapikafka.internal.consumer;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.FutureTask;
import java.util.function.Supplier;
import java.util.stream.Collectors;

import io.github.asyncapikafka.internal.inspection.Deadline;
import io.github.asyncapikafka.internal.settle.Checkpoints;
import io.github.asyncapikafka.internal.settle.Delivery;
import io.github.asyncapikafka.internal.settle.State;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The offsets that go into one consumer's transactions. They show exactly what is
 * finished once the transaction is committed, so that no record runs twice. What they
 * point to in the journal is written first, and counts only with that commit.
 * <p>
 * Shared transactions are committed on a thread of their own. What that needs of Kafka's
 * consumer is left as an errand for the consumer's thread.
 */
public final class TransactionOffsets {

	private static final Duration QUERY_TIMEOUT = Duration.ofSeconds(2);

	private final Consumer<?, ?> kafka;

	private final PollLoop loop;

	private final ReplayControl replay;

	private final java.util.function.Consumer<Map<TopicPartition, OffsetAndMetadata>> onCommit;

	private final boolean shared;

	private volatile @Nullable ConsumerGroupMetadata group;

	TransactionOffsets(Consumer<?, ?> kafka, PollLoop loop, ReplayControl replay,
			java.util.function.Consumer<Map<TopicPartition, OffsetAndMetadata>> onCommit) {
		this.kafka = kafka;
		this.loop = loop;
		this.replay = replay;
		this.onCommit = onCommit;
		this.shared = loop.settlement().mode().sharing() != null;
	}

	/**
	 * Note, on the consumer's thread, in whose name shared transactions commit.
	 */
	void noteGroup() {
		if (this.shared) {
			this.group = this.kafka.groupMetadata();
		}
	}

	/**
	 * Run the errands, on the consumer's thread.
	 */
	void serve() {
		noteGroup();
		this.loop.committer.lock.runErrands();
	}

	private <T> T onConsumersThread(Supplier<T> work) {
		if (!this.shared) {
			return work.get();
		}
		FutureTask<T> errand = new FutureTask<>(work::get);
		this.loop.committer.lock.leaveErrand(errand);
		this.loop.signal();
		return Deadline.in(Duration.ofMillis(Integer.MAX_VALUE)).await(errand);
	}

	/**
	 * Commit a transaction while the consumer makes no commit of its own.
	 * @param <T> the type of the result
	 * @param work works the offsets out, commits them, and reports the outcome
	 * @return its result
	 */
	public <T> T exclusively(Supplier<T> work) {
		return this.loop.committer.lock.hold(work);
	}

	/**
	 * Return how often one of the consumer's topics was deleted and created again. A
	 * producer from before that would send the offsets with the old topic's id.
	 * @return the count
	 */
	public int recreations() {
		return this.loop.fetcher.recreations();
	}

	/**
	 * Return how many records a transaction may finish at the moment.
	 * @return the count
	 */
	public int room() {
		return this.replay.transactionRoom();
	}

	/**
	 * Return the offsets of a transaction that finishes some records. They are sent in
	 * the name of the group's present generation, so the broker refuses them if a
	 * partition goes to another member after this.
	 * @param finishing the records
	 * @return the offsets
	 * @throws KafkaException if they need the journal, and that does not take them
	 */
	public Pending including(List<Delivery> finishing) {
		ConsumerGroupMetadata group = this.shared ? Objects.requireNonNull(this.group) : this.kafka.groupMetadata();
		Deadline deadline = Deadline.in(SideReader.TIMEOUT);
		Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
		this.loop.committer.checkpoints.storeIncluding(finishing, this.loop.now())
			.forEach((partition, stored) -> offsets.put(partition, deadline.await(stored)));
		return new Pending(finishing, offsets, group);
	}

	/**
	 * The offsets of one transaction.
	 */
	public final class Pending {

		private final Checkpoints checkpoints = TransactionOffsets.this.loop.committer.checkpoints;

		private final List<Delivery> finishing;

		private final Map<TopicPartition, OffsetAndMetadata> offsets;

		private final ConsumerGroupMetadata group;

		private Pending(List<Delivery> finishing, Map<TopicPartition, OffsetAndMetadata> offsets,
				ConsumerGroupMetadata group) {
			this.finishing = finishing;
			this.offsets = offsets;
			this.group = group;
		}

		public void sendTo(Producer<?, ?> producer) {
			// While the last transaction is still ending, the broker holds records for a
			// moment, but offsets are refused and wait for retry.backoff.ms
			producer.flush();
			try {
				producer.sendOffsetsToTransaction(
						TransactionOffsets.this.replay.inTransaction(this.finishing, this.offsets), this.group);
			}
			catch (KafkaException ex) {
				// The producer names this error only in its message
				if (String.valueOf(ex.getMessage()).contains("metadata field of the offset request was too large")) {
					TransactionOffsets.this.loop.committer.lowerMetadataLimit();
				}
				throw ex;
			}
		}

		public void committed() {
			// A replay learns of its progress from the consumer's own commits
			if (TransactionOffsets.this.replay != ReplayControl.NONE || this.offsets.isEmpty()) {
				return;
			}
			this.checkpoints.storedWith(this.finishing, this.offsets);
			Runnable telling = () -> TransactionOffsets.this.onCommit.accept(this.offsets);
			if (TransactionOffsets.this.shared) {
				TransactionOffsets.this.loop.committer.lock.leaveErrand(telling);
			}
			else {
				telling.run();
			}
		}

		/**
		 * Ask the broker about a commit whose answer was lost.
		 * @return whether it took effect, or nothing if the group's offsets cannot tell
		 * @throws KafkaException if the broker does not answer, or has yet to decide
		 */
		public Optional<Boolean> wasCommitted() {
			if (TransactionOffsets.this.replay != ReplayControl.NONE) {
				return Optional.of(TransactionOffsets.this.replay.wasCommitted(this.finishing.get(0)));
			}
			return onConsumersThread(this::askBroker);
		}

		/**
		 * Only a partition that has stayed here, and whose commit was to change, shows
		 * the outcome. It is chosen on the consumer's thread, so it cannot be given up
		 * before it is asked about.
		 */
		private Optional<Boolean> askBroker() {
			Optional<TopicPartition> witness = this.finishing.stream()
				.filter((delivery) -> delivery.state() != State.RELEASED)
				.map(Delivery::partition)
				.distinct()
				.filter((partition) -> this.offsets.containsKey(partition)
						&& !this.checkpoints.isSent(partition, Objects.requireNonNull(this.offsets.get(partition))))
				.findFirst();
			return witness.map((partition) -> {
				OffsetAndMetadata sent = Objects.requireNonNull(this.offsets.get(partition));
				OffsetAndMetadata stored = Wakeups
					.ignoring(() -> TransactionOffsets.this.kafka.committed(Set.of(partition), QUERY_TIMEOUT))
					.get(partition);
				return stored != null && stored.offset() == sent.offset() && stored.metadata().equals(sent.metadata());
			});
		}

		/**
		 * Release the partitions' records, and let the broker say which are finished.
		 */
		public void mayBeCommitted() {
			onConsumersThread(() -> {
				this.finishing.stream()
					.filter((delivery) -> delivery.state() != State.RELEASED)
					.map(Delivery::partition)
					.filter(this.offsets::containsKey)
					.collect(Collectors.toSet())
					.forEach(TransactionOffsets.this.loop.fetcher::resynchronize);
				return true;
			});
		}

	}

}
