package io.github.asyncapikafka.retry;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetCommitCallback;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.WakeupException;
import org.jspecify.annotations.Nullable;

/**
 * Commits what the ledgers of one consumer allow. It never waits for a forward: what has
 * to be held back is committed by a later call.
 */
final class CommitGate {

	private static final Log logger = LogFactory.getLog(CommitGate.class);

	private static final long PARTIAL_COMMIT_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

	private final Map<TopicPartition, PartitionLedger> ledgers = new HashMap<>();

	private final Consumer<?, ?> consumer;

	private final OffsetCommitCallback onCommit;

	private @Nullable RuntimeException lastFailure;

	private long nextPartialCommit = System.nanoTime();

	CommitGate(Consumer<?, ?> consumer, OffsetCommitCallback onCommit) {
		this.consumer = consumer;
		this.onCommit = onCommit;
	}

	Map<TopicPartition, PartitionLedger> ledgers() {
		return this.ledgers;
	}

	PartitionLedger ledger(TopicPartition partition) {
		return this.ledgers.computeIfAbsent(partition, (key) -> new PartitionLedger());
	}

	void request(Map<TopicPartition, OffsetAndMetadata> offsets) {
		offsets.forEach((partition, offset) -> {
			if (hasRead(partition, offset.offset())) {
				ledger(partition).request(offset);
			}
		});
	}

	/**
	 * An acknowledgment from before a rebalance may arrive after it, and could pass a
	 * forward that was abandoned then, even if the partition has come straight back.
	 */
	private boolean hasRead(TopicPartition partition, long end) {
		PartitionLedger ledger = this.ledgers.get(partition);
		return (ledger != null && end <= ledger.deliveredEnd())
				|| (this.consumer.assignment().contains(partition) && end <= this.consumer.position(partition));
	}

	/**
	 * Commit and wait for the result.
	 * @return whether nothing that could be committed is left
	 */
	boolean commit(@Nullable Duration timeout) {
		Map<TopicPartition, OffsetAndMetadata> offsets = uncommitted();
		if (System.nanoTime() - this.nextPartialCommit >= 0) {
			this.nextPartialCommit = System.nanoTime() + PARTIAL_COMMIT_INTERVAL_NANOS;
			return commit(offsets, timeout);
		}
		// In a storm each poll would wait for commits that the next one supersedes
		boolean postponed = offsets.keySet().removeIf((partition) -> ledger(partition).oldestUnacknowledged() != null);
		return commit(offsets, timeout) && !postponed;
	}

	/**
	 * Commit all that can be, before partitions are given up.
	 */
	void commitLast(Duration timeout) {
		try {
			commit(uncommitted(), timeout);
		}
		catch (WakeupException ex) {
			commit(uncommitted(), timeout);
		}
	}

	private boolean commit(Map<TopicPartition, OffsetAndMetadata> offsets, @Nullable Duration timeout) {
		if (offsets.isEmpty()) {
			return true;
		}
		try {
			if (timeout != null) {
				this.consumer.commitSync(offsets, timeout);
			}
			else {
				this.consumer.commitSync(offsets);
			}
		}
		catch (RebalanceInProgressException ex) {
			return false;
		}
		catch (CommitFailedException | RetriableException ex) {
			logger.warn("Could not commit " + offsets.keySet() + ", so their latest records may be read again: " + ex);
			return false;
		}
		catch (RuntimeException ex) {
			this.lastFailure = ex;
			throw ex;
		}
		offsets.forEach((partition, offset) -> ledger(partition).setCommitted(offset.offset()));
		this.onCommit.onComplete(offsets, null);
		return true;
	}

	void commitAsync(@Nullable OffsetCommitCallback callback) {
		Map<TopicPartition, OffsetAndMetadata> offsets = uncommitted();
		List<PartitionLedger> affected = offsets.keySet().stream().map(this::ledger).toList();
		offsets.forEach((partition, offset) -> ledger(partition).setCommitted(offset.offset()));
		this.consumer.commitAsync(offsets, (result, failure) -> {
			if (failure != null) {
				affected.forEach((ledger) -> ledger.setCommitted(-1));
			}
			else {
				this.onCommit.onComplete(offsets, null);
			}
			if (callback != null) {
				callback.onComplete(result, failure);
			}
		});
	}

	/**
	 * Return whether a commit threw the exception. The container reports such a failure
	 * as if the listener had thrown it.
	 */
	boolean threw(Exception ex) {
		return this.lastFailure != null && (ex == this.lastFailure || ex.getCause() == this.lastFailure);
	}

	void forgetFailure() {
		this.lastFailure = null;
	}

	private Map<TopicPartition, OffsetAndMetadata> uncommitted() {
		Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
		this.ledgers.forEach((partition, ledger) -> {
			OffsetAndMetadata offset = ledger.uncommitted();
			if (offset != null) {
				offsets.put(partition, offset);
			}
		});
		return offsets;
	}

}
