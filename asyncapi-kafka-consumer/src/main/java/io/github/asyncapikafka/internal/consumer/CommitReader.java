package io.github.asyncapikafka.internal.consumer;

import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

import io.github.asyncapikafka.internal.position.JournalPointer;
import io.github.asyncapikafka.internal.position.StoredPosition;
import io.github.asyncapikafka.internal.position.UnreadablePositionException;
import io.github.asyncapikafka.internal.settle.Assignment;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.jspecify.annotations.Nullable;

/**
 * Tells the {@link Assignment} what a partition's earlier owner has committed. Until that
 * is known, no record of the partition is registered, since it may be finished.
 */
final class CommitReader {

	private static final Log logger = LogFactory.getLog(CommitReader.class);

	/**
	 * The partitions that wait for their commit, and where each is read from at the
	 * least.
	 */
	private final Map<TopicPartition, Long> suspended = new HashMap<>();

	private final Consumer<?, ?> kafka;

	private final Map<String, Object> properties;

	private final Assignment assignment;

	private final TopicIds topicIds;

	private final ConsumerSetup setup;

	private final Duration timeout;

	private final RepeatingError error;

	private @Nullable SideReader reader;

	CommitReader(Consumer<?, ?> kafka, Map<String, Object> properties, Assignment assignment, TopicIds topicIds,
			Duration timeout, ConsumerSetup setup) {
		this.kafka = kafka;
		this.properties = properties;
		this.assignment = assignment;
		this.topicIds = topicIds;
		this.setup = setup;
		this.timeout = timeout;
		this.error = new RepeatingError(setup.ticker(), "The offsets of " + setup.name()
				+ " cannot be read, as when a transaction is still open, so its records wait");
	}

	@Nullable String problem() {
		return this.error.problem();
	}

	Set<TopicPartition> suspended() {
		return this.suspended.keySet();
	}

	/**
	 * Let a partition wait for its commit, and go on from there unless that is before an
	 * offset.
	 */
	void suspend(TopicPartition partition, long offset) {
		this.suspended.put(partition, offset);
		this.kafka.seek(partition, offset);
	}

	/**
	 * Read the commits that are not known yet. It does not throw, since records may have
	 * been polled.
	 * @return the partitions in which Kafka's consumer was moved
	 */
	Set<TopicPartition> read() {
		Set<TopicPartition> unknown = this.assignment.withUnknownCommit();
		Set<TopicPartition> moved = new HashSet<>();
		if (unknown.isEmpty()) {
			this.error.succeeded();
		}
		else if (this.setup.ticker().now() >= this.error.retryAt()) {
			try {
				Wakeups.ignoring(() -> read(this.assignment.withUnknownCommit(), moved));
			}
			catch (RuntimeException ex) {
				this.error.failed(ex);
			}
			finally {
				Optional.ofNullable(this.reader).ifPresent(SideReader::close);
				this.reader = null;
			}
		}
		return moved;
	}

	private Set<TopicPartition> read(Set<TopicPartition> partitions, Set<TopicPartition> moved) {
		Map<TopicPartition, OffsetAndMetadata> commits = this.kafka.committed(partitions, this.timeout);
		Map<TopicPartition, StoredPosition> positions = new HashMap<>();
		RuntimeException failure = null;
		for (TopicPartition partition : partitions) {
			try {
				// After a time-out, the next partition would only wait as long again
				if (!(failure instanceof TimeoutException) || commits.get(partition) == null
						|| commits.get(partition).metadata().isEmpty()) {
					positions.put(partition, position(partition, commits.get(partition)));
				}
			}
			catch (RuntimeException ex) {
				failure = ex;
			}
		}
		List<TopicPartition> beyond = positions.entrySet()
			.stream()
			.filter((each) -> !each.getValue().position().isEmpty())
			.map(Map.Entry::getKey)
			.toList();
		Map<TopicPartition, Long> starts = beyond.isEmpty() ? Map.of()
				: this.kafka.beginningOffsets(beyond, this.timeout);
		positions.forEach((partition, stored) -> {
			if (restore(partition, commits.get(partition), stored, starts.get(partition))) {
				moved.add(partition);
			}
		});
		if (failure != null) {
			throw failure;
		}
		return moved;
	}

	private StoredPosition position(TopicPartition partition, @Nullable OffsetAndMetadata commit) {
		if (commit == null) {
			return StoredPosition.at(0);
		}
		try {
			StoredPosition stored = StoredPosition.read(commit, () -> this.topicIds.require(partition.topic()),
					(pointer) -> chunks(partition, pointer));
			if (!stored.position().isEmpty() && end(partition) < stored.position().end()) {
				throw new UnreadablePositionException("it names records beyond the partition's end");
			}
			return stored;
		}
		catch (UnreadablePositionException ex) {
			String problem = "The stored position of %s in %s cannot be read: %s".formatted(this.setup.name(),
					partition, ex.getMessage());
			if (this.setup.commits().inTransactions()) {
				throw new IllegalStateException(problem
						+ ". Running its records again would repeat their outputs. To accept that, stop the group and reset its offset there to "
						+ commit.offset());
			}
			logger.warn(problem + ". Every record from offset " + commit.offset() + " runs.");
			return StoredPosition.at(commit.offset());
		}
	}

	private Map<String, byte[]> chunks(TopicPartition partition, JournalPointer pointer) {
		String journal = Objects.requireNonNull(this.setup.attempt(partition).operation().chain()).journal();
		TopicPartition log = new TopicPartition(journal, 0);
		Map<String, byte[]> chunks = new HashMap<>();
		try {
			if (reader().kafka.partitionsFor(journal, this.timeout).isEmpty()) {
				throw new UnreadablePositionException("the journal " + journal + " is missing");
			}
			if (end(log) <= pointer.last()) {
				throw new UnreadablePositionException("the journal " + journal + " ends before it");
			}
			reader().read(log, pointer.first(), pointer.last() + 1, (record) -> pointer.collect(record, chunks));
			return chunks;
		}
		catch (OffsetOutOfRangeException | TopicAuthorizationException ex) {
			throw new UnreadablePositionException("the journal " + journal + " is denied, or no longer has it ("
					+ ex.getClass().getSimpleName() + ")");
		}
	}

	private long end(TopicPartition partition) {
		return reader().kafka.endOffsets(List.of(partition), this.timeout).getOrDefault(partition, 0L);
	}

	private SideReader reader() {
		this.reader = (this.reader != null) ? this.reader : new SideReader(this.properties);
		return this.reader;
	}

	/**
	 * Return whether Kafka's consumer was moved.
	 * @param start where the log begins, if the position names records beyond the commit
	 */
	private boolean restore(TopicPartition partition, @Nullable OffsetAndMetadata commit, StoredPosition stored,
			@Nullable Long start) {
		long now = this.setup.ticker().now();
		Long least = this.suspended.remove(partition);
		this.assignment.restore(partition, commit, stored, start, now);
		if (start != null) {
			// Left to itself, Kafka's consumer might go to the end
			this.kafka.seek(partition, Objects.requireNonNull(this.assignment.next(partition)).offset());
		}
		else if (least != null) {
			this.kafka.seek(partition, Math.max(least, stored.position().offset()));
		}
		else if (commit != null && this.setup.sharing() != null && this.setup.replay() == ReplayControl.NONE) {
			// Kafka's consumer may keep its place in a partition that has come straight
			// back, and a shared transaction may have committed past that meanwhile
			this.kafka.seek(partition, commit);
			return true;
		}
		return start != null || least != null;
	}

}
