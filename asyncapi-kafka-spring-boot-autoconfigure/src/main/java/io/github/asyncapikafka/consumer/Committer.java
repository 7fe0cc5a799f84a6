package io.github.asyncapikafka.consumer;

import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.LongFunction;

import io.github.asyncapikafka.settle.Positions;
import io.github.asyncapikafka.settle.Settlement;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetCommitCallback;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.OffsetMetadataTooLarge;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.apache.kafka.common.errors.WakeupException;
import org.jspecify.annotations.Nullable;

/**
 * Commits what the {@link Positions} allow, as often as the {@link CommitPolicy} asks. A
 * commit that fails never stops the records: it is tried again later.
 */
final class Committer {

	/** Brokers allow 4,096 characters unless they are told otherwise. */
	private static final int METADATA_LIMIT = 4000;

	private static final long METADATA_INTERVAL_MILLIS = 250;

	private static final Duration LONGEST_WAIT = Duration.ofSeconds(10);

	private static final Duration LAST_WAIT = Duration.ofSeconds(4);

	private final Consumer<?, ?> kafka;

	private final Settlement settlement;

	private final Positions positions;

	private final TopicIds topicIds;

	private final CommitPolicy policy;

	private final java.util.function.Consumer<Map<TopicPartition, OffsetAndMetadata>> onCommit;

	private final RepeatingError error;

	private final Duration timeout;

	private int metadataLimit;

	private long committedAt;

	private int finishedThen;

	private long metadataAt;

	private int finishedAtMetadata;

	Committer(Consumer<?, ?> kafka, Settlement settlement, TopicIds topicIds, ConsumerSetup setup, PollLimits limits,
			java.util.function.Consumer<Map<TopicPartition, OffsetAndMetadata>> onCommit) {
		this.kafka = kafka;
		this.settlement = settlement;
		this.positions = settlement.positions();
		this.topicIds = topicIds;
		this.policy = setup.commits();
		this.onCommit = onCommit;
		this.error = new RepeatingError(
				"Committing fails for " + setup.name() + ", so its records would run again after a restart");
		this.timeout = Collections.min(List.of(Objects.requireNonNullElse(this.policy.timeout(), LONGEST_WAIT),
				Duration.ofMillis(limits.patienceMillis())));
		this.metadataLimit = (this.policy.metadata() == null) ? METADATA_LIMIT : 0;
	}

	@Nullable String problem() {
		return this.error.problem();
	}

	int metadataLimit() {
		return this.metadataLimit;
	}

	void lowerMetadataLimit() {
		this.metadataLimit /= 4;
	}

	boolean commitsBetweenCalls() {
		return this.policy.commitsBetweenCalls();
	}

	/**
	 * Commit if it is time to.
	 * @return when to ask again
	 */
	long commitIfDue(CommitPolicy.Load load, long now) {
		int finished = this.settlement.finished();
		long due = Math.max(this.committedAt + this.policy.interval(finished - this.finishedThen, load),
				this.error.retryAt());
		if (due > now) {
			return due;
		}
		boolean withMetadata = finished != this.finishedAtMetadata && now >= this.metadataAt + METADATA_INTERVAL_MILLIS;
		if (!commit(withMetadata, this.policy.callback(), this.timeout)) {
			return Math.max(now + METADATA_INTERVAL_MILLIS, this.error.retryAt());
		}
		this.finishedThen = finished;
		if (withMetadata) {
			this.finishedAtMetadata = finished;
			this.metadataAt = now;
		}
		return (finished != this.finishedAtMetadata) ? this.metadataAt + METADATA_INTERVAL_MILLIS : Long.MAX_VALUE;
	}

	/**
	 * Return whether the group still takes this member's commits, by making one.
	 */
	boolean confirmMembership(long now) {
		this.positions.assigned()
			.forEach((partition) -> this.positions.committed(Map.of(partition, new OffsetAndMetadata(0)), false));
		return now >= this.error.retryAt() && commit(true, null, this.timeout);
	}

	/**
	 * Commit all that can be, before partitions are given up.
	 */
	void commitLast() {
		Wakeups.ignoring(() -> commit(true, null, Collections.min(List.of(this.timeout, LAST_WAIT))));
	}

	private boolean commit(boolean withMetadata, @Nullable OffsetCommitCallback callback, Duration timeout) {
		Map<TopicPartition, OffsetAndMetadata> offsets = this.positions.uncommitted(this.metadataLimit, !withMetadata);
		offsets.keySet().removeIf((partition) -> this.topicIds.isMissing(partition.topic()));
		if (offsets.isEmpty()) {
			this.error.succeeded();
			return true;
		}
		try {
			send(offsets, callback, timeout);
			this.committedAt = System.currentTimeMillis();
			return true;
		}
		catch (WakeupException ex) {
			throw ex;
		}
		catch (RuntimeException ex) {
			return failed(offsets, ex) && commit(withMetadata, callback, timeout);
		}
	}

	private void send(Map<TopicPartition, OffsetAndMetadata> offsets, @Nullable OffsetCommitCallback callback,
			Duration timeout) {
		Map<TopicPartition, OffsetAndMetadata> sent = new HashMap<>(offsets);
		LongFunction<OffsetAndMetadata> own = this.policy.metadata();
		if (own != null) {
			sent.replaceAll((partition, offset) -> new OffsetAndMetadata(offset.offset(), offset.leaderEpoch(),
					own.apply(offset.offset()).metadata()));
		}
		if (callback == null) {
			this.kafka.commitSync(sent, timeout);
			this.positions.committed(offsets, true);
			succeeded(sent);
			return;
		}
		this.positions.committed(offsets, true);
		this.kafka.commitAsync(sent, (result, failure) -> {
			if (failure == null) {
				succeeded(sent);
			}
			else {
				failed(offsets, failure);
			}
			callback.onComplete(sent, failure);
		});
	}

	private void succeeded(Map<TopicPartition, OffsetAndMetadata> offsets) {
		this.error.succeeded();
		this.onCommit.accept(offsets);
	}

	/**
	 * Return whether trying again at once may help.
	 */
	private boolean failed(Map<TopicPartition, OffsetAndMetadata> offsets, Exception failure) {
		this.positions.committed(offsets, false);
		if (failure instanceof OffsetMetadataTooLarge && this.metadataLimit > 0) {
			lowerMetadataLimit();
			return true;
		}
		if (!(failure instanceof RebalanceInProgressException)) {
			this.error.failed(failure);
		}
		return false;
	}

	/**
	 * Return what may be sent of a commit that the application makes itself.
	 */
	Map<TopicPartition, OffsetAndMetadata> permit(Map<TopicPartition, OffsetAndMetadata> requested) {
		Set<TopicPartition> assigned = this.positions.assigned();
		Map<TopicPartition, OffsetAndMetadata> permitted = new HashMap<>();
		requested.forEach((partition, offset) -> {
			if (assigned.contains(partition)) {
				long safe = this.positions.declareDone(partition, offset.offset());
				permitted.put(partition,
						(safe == offset.offset()) ? offset : new OffsetAndMetadata(safe, offset.metadata()));
			}
			else if (assigned.stream().noneMatch((own) -> own.topic().equals(partition.topic()))) {
				// A retry or replay goes by its place in the main topic
				assigned.forEach((own) -> this.positions.declareDone(own, Long.MAX_VALUE));
			}
		});
		return permitted;
	}

	void committedElsewhere(Map<TopicPartition, OffsetAndMetadata> offsets) {
		this.positions.committed(offsets, true);
		this.onCommit.accept(offsets);
	}

}
