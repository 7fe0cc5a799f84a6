package io.github.asyncapikafka.internal.consumer;

import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.LongFunction;

import io.github.asyncapikafka.internal.settle.Positions;
import io.github.asyncapikafka.internal.settle.Settlement;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetCommitCallback;
import org.apache.kafka.common.KafkaException;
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

	/** A throttling broker must get through them within {@link #LAST_WAIT}. */
	private static final int MOST_UNANSWERED = 8;

	/** Enough to outlast a limit for each second. */
	private static final int LAST_TRIES = 5;

	private final CommitPace pace = new CommitPace();

	private final Consumer<?, ?> kafka;

	private final Settlement settlement;

	private final Positions positions;

	private final TopicIds topicIds;

	private final CommitPolicy policy;

	private final java.util.function.Consumer<Map<TopicPartition, OffsetAndMetadata>> onCommit;

	private final RepeatingError error;

	private final Duration timeout;

	private int metadataLimit;

	private int unanswered;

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
		long interval = Math.max(this.policy.interval(finished - this.finishedThen, load),
				this.policy.mayBePaced() ? this.pace.pause(now) : 0);
		long due = Math.max(this.committedAt + interval, this.error.retryAt());
		if (due > now) {
			return due;
		}
		boolean withMetadata = finished != this.finishedAtMetadata && now >= this.metadataAt + METADATA_INTERVAL_MILLIS;
		if (this.unanswered >= MOST_UNANSWERED || commit(withMetadata, this.policy.callback(), this.timeout) != null) {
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
		forgetCommits();
		return now >= this.error.retryAt() && commit(true, null, this.timeout) == null;
	}

	private void forgetCommits() {
		this.positions.assigned()
			.forEach((partition) -> this.positions.committed(Map.of(partition, new OffsetAndMetadata(0)), false));
	}

	/**
	 * Commit all that can be, before partitions are given up.
	 */
	void commitLast() {
		if (this.unanswered > 0) {
			// They may yet be refused
			forgetCommits();
		}
		Duration timeout = Collections.min(List.of(this.timeout, LAST_WAIT));
		long deadline = System.currentTimeMillis() + timeout.toMillis();
		for (int tries = 1; mayBeThrottling(Wakeups.ignoring(() -> commit(true, null, timeout))) && tries < LAST_TRIES
				&& System.currentTimeMillis() < deadline; tries++) {
			try {
				Thread.sleep(CommitPace.THROTTLED_MILLIS);
			}
			catch (InterruptedException ex) {
				Thread.currentThread().interrupt();
				return;
			}
		}
	}

	/**
	 * Kafka's consumer has a subclass for each answer that it expects, and has by then
	 * tried again where that could help.
	 */
	private static boolean mayBeThrottling(@Nullable Exception failure) {
		return failure != null && failure.getClass() == KafkaException.class;
	}

	/**
	 * Commit, and return the failure if there is one.
	 */
	private @Nullable Exception commit(boolean withMetadata, @Nullable OffsetCommitCallback callback,
			Duration timeout) {
		Map<TopicPartition, OffsetAndMetadata> offsets = this.positions.uncommitted(this.metadataLimit, !withMetadata);
		offsets.keySet().removeIf((partition) -> this.topicIds.isMissing(partition.topic()));
		if (offsets.isEmpty()) {
			this.error.succeeded();
			return null;
		}
		try {
			send(offsets, callback, timeout);
			this.committedAt = System.currentTimeMillis();
			return null;
		}
		catch (WakeupException ex) {
			throw ex;
		}
		catch (RuntimeException ex) {
			return failed(offsets, this.metadataLimit, ex) ? commit(withMetadata, callback, timeout) : ex;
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
		long sentAt = System.currentTimeMillis();
		if (callback == null) {
			this.kafka.commitSync(sent, timeout);
			this.positions.committed(offsets, true);
			succeeded(sent, sentAt);
			return;
		}
		int limit = this.metadataLimit;
		this.positions.committed(offsets, true);
		this.kafka.commitAsync(sent, (result, failure) -> {
			this.unanswered--;
			if (failure == null) {
				succeeded(sent, sentAt);
			}
			else {
				failed(offsets, limit, failure);
			}
			callback.onComplete(sent, failure);
		});
		this.unanswered++;
	}

	private void succeeded(Map<TopicPartition, OffsetAndMetadata> offsets, long sentAt) {
		this.pace.answered(sentAt, true);
		this.error.succeeded();
		this.onCommit.accept(offsets);
	}

	/**
	 * Return whether trying again at once may help.
	 */
	private boolean failed(Map<TopicPartition, OffsetAndMetadata> offsets, int limit, Exception failure) {
		this.positions.committed(offsets, false);
		if (failure instanceof OffsetMetadataTooLarge && limit > 0) {
			// Several asynchronous commits may have had this limit
			if (limit == this.metadataLimit) {
				lowerMetadataLimit();
			}
			return true;
		}
		if (!(failure instanceof RebalanceInProgressException)) {
			this.pace.answered(System.currentTimeMillis(), false);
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
