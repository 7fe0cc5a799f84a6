package io.github.asyncapikafka.internal.consumer;

import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

import io.github.asyncapikafka.internal.settle.Positions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Tells the {@link Positions} what a partition's earlier owner has committed. Until that
 * is known, no record of the partition is registered, since it may be finished.
 */
final class Primer {

	/**
	 * The partitions that wait for their commit, and where each is read from at the
	 * least.
	 */
	private final Map<TopicPartition, Long> suspended = new HashMap<>();

	private final Consumer<?, ?> kafka;

	private final Positions positions;

	private final Duration timeout;

	private final RepeatingError error;

	Primer(Consumer<?, ?> kafka, Positions positions, Duration timeout, String name) {
		this.kafka = kafka;
		this.positions = positions;
		this.timeout = timeout;
		this.error = new RepeatingError(
				"The offsets of " + name + " cannot be read, as when a transaction is still open, so its records wait");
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
	 * Prime the partitions that need it. It does not throw, since records may have been
	 * polled.
	 * @return those in which Kafka's consumer was moved
	 */
	Set<TopicPartition> prime() {
		Set<TopicPartition> unprimed = this.positions.unprimed();
		if (unprimed.isEmpty()) {
			this.error.succeeded();
		}
		else if (System.currentTimeMillis() >= this.error.retryAt()) {
			try {
				return Wakeups.ignoring(() -> prime(unprimed));
			}
			catch (RuntimeException ex) {
				this.error.failed(ex);
			}
		}
		return Set.of();
	}

	private Set<TopicPartition> prime(Set<TopicPartition> partitions) {
		Map<TopicPartition, OffsetAndMetadata> commits = this.kafka.committed(partitions, this.timeout);
		List<TopicPartition> keyed = partitions.stream()
			.filter((each) -> Positions.namesKeys(commits.get(each)))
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
			this.positions.prime(partition, commit);
		}
		return moved;
	}

}
