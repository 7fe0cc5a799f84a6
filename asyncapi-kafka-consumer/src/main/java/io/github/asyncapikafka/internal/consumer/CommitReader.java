package io.github.asyncapikafka.internal.consumer;

import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

import io.github.asyncapikafka.internal.settle.Assignment;
import io.github.asyncapikafka.internal.timing.Ticker;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Tells the {@link Assignment} what a partition's earlier owner has committed. Until that
 * is known, no record of the partition is registered, since it may be finished.
 */
final class CommitReader {

	/**
	 * The partitions that wait for their commit, and where each is read from at the
	 * least.
	 */
	private final Map<TopicPartition, Long> suspended = new HashMap<>();

	private final Consumer<?, ?> kafka;

	private final Assignment assignment;

	private final Duration timeout;

	private final Ticker ticker;

	private final RepeatingError error;

	CommitReader(Consumer<?, ?> kafka, Assignment assignment, Duration timeout, ConsumerSetup setup) {
		this.ticker = setup.ticker();
		this.kafka = kafka;
		this.assignment = assignment;
		this.timeout = timeout;
		this.error = new RepeatingError(this.ticker, "The offsets of " + setup.name()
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
	 * @return those in which Kafka's consumer was moved
	 */
	Set<TopicPartition> read() {
		Set<TopicPartition> unknown = this.assignment.withUnknownCommit();
		if (unknown.isEmpty()) {
			this.error.succeeded();
		}
		else if (this.ticker.now() >= this.error.retryAt()) {
			try {
				return Wakeups.ignoring(() -> read(unknown));
			}
			catch (RuntimeException ex) {
				this.error.failed(ex);
			}
		}
		return Set.of();
	}

	private Set<TopicPartition> read(Set<TopicPartition> partitions) {
		Map<TopicPartition, OffsetAndMetadata> commits = this.kafka.committed(partitions, this.timeout);
		List<TopicPartition> keyed = partitions.stream()
			.filter((each) -> Assignment.namesKeys(commits.get(each)))
			.toList();
		Map<TopicPartition, Long> starts = keyed.isEmpty() ? Map.of()
				: this.kafka.beginningOffsets(keyed, this.timeout);
		Set<TopicPartition> moved = new HashSet<>();
		for (TopicPartition partition : partitions) {
			OffsetAndMetadata commit = commits.get(partition);
			long committed = (commit != null) ? commit.offset() : 0;
			long start = starts.getOrDefault(partition, 0L);
			Long least = this.suspended.remove(partition);
			if (start > committed) {
				// Left to itself, Kafka's consumer might go to the end
				Refiller.logLoss("records", partition, start);
				this.kafka.seek(partition, start);
				moved.add(partition);
			}
			else if (least != null) {
				this.kafka.seek(partition, keyed.contains(partition) ? committed : Math.max(least, committed));
				moved.add(partition);
			}
			this.assignment.restore(partition, commit);
		}
		return moved;
	}

}
