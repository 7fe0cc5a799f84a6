package io.github.asyncapikafka.internal.consumer;

import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongFunction;
import java.util.function.Supplier;

import io.github.asyncapikafka.internal.forward.Failure;
import io.github.asyncapikafka.internal.inspection.Deadline;
import io.github.asyncapikafka.internal.settle.Assignment;
import io.github.asyncapikafka.internal.settle.Checkpoints;
import io.github.asyncapikafka.internal.settle.Settlement;
import io.github.asyncapikafka.internal.timing.Ticker;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetCommitCallback;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.OffsetMetadataTooLarge;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.apache.kafka.common.errors.WakeupException;
import org.jspecify.annotations.Nullable;

import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.log.LogAccessor;
import org.springframework.kafka.listener.KafkaMessageListenerContainer;
import org.springframework.kafka.support.LogIfLevelEnabled;

/**
 * Commits what the {@link Checkpoints} allow, as often as the {@link CommitPolicy} asks.
 * A commit that fails never stops the records: it is tried again later.
 */
final class Committer {

	/** Brokers allow 4,096 characters unless they are told otherwise. */
	private static final int METADATA_LIMIT = 4000;

	/**
	 * What brokers with a limit of 1,024 take. A producer whose offsets are refused
	 * cannot abort, and its transaction holds readers up until it times out.
	 */
	private static final int TRANSACTION_METADATA_LIMIT = 1000;

	private static final long METADATA_INTERVAL_MILLIS = 250;

	private static final long LOCK_RETRY_MILLIS = 10;

	private static final Duration LONGEST_WAIT = Duration.ofSeconds(10);

	private static final Duration LAST_WAIT = Duration.ofSeconds(4);

	/** A throttling broker must get through them within {@link #LAST_WAIT}. */
	private static final int MOST_UNANSWERED = 8;

	/**
	 * An answer is only seen in the poll after the next, so one alone would mean waiting.
	 */
	private static final int MOST_OVERLAPPING = 2;

	/** Enough to outlast a limit for each second. */
	private static final int LAST_TRIES = 5;

	private static final Log logger = LogFactory.getLog(Committer.class);

	final CommitLock lock = new CommitLock();

	private final LogIfLevelEnabled log;

	private final Ticker ticker;

	private final CommitPace pace = new CommitPace();

	private final Consumer<?, ?> kafka;

	private final Settlement settlement;

	private final Assignment assignment;

	final Checkpoints checkpoints;

	private final String name;

	private final TopicIds topicIds;

	private final CommitPolicy policy;

	private final java.util.function.Consumer<Map<TopicPartition, OffsetAndMetadata>> onCommit;

	private final RepeatingError error;

	private final Duration timeout;

	private volatile @Nullable String journalProblem;

	private int unanswered;

	private long committedAt;

	private long fetchedAt;

	private boolean fetchedSinceCommit;

	private int finishedThen;

	private long metadataAt;

	Committer(Consumer<?, ?> kafka, Settlement settlement, TopicIds topicIds, ConsumerSetup setup, PollLimits limits,
			java.util.function.Consumer<Map<TopicPartition, OffsetAndMetadata>> onCommit) {
		this.kafka = kafka;
		this.settlement = settlement;
		this.assignment = settlement.assignment();
		this.topicIds = topicIds;
		this.policy = setup.commits();
		this.ticker = setup.ticker();
		this.log = new LogIfLevelEnabled(new LogAccessor(KafkaMessageListenerContainer.class), this.policy.logLevel());
		this.onCommit = onCommit;
		this.error = new RepeatingError(setup.ticker(),
				"Committing fails for " + setup.name() + ", so its records would run again after a restart");
		this.timeout = Collections.min(List.of(Objects.requireNonNullElse(this.policy.timeout(), LONGEST_WAIT),
				Duration.ofMillis(limits.patienceMillis())));
		this.name = setup.name();
		int limit = this.policy.inTransactions() ? TRANSACTION_METADATA_LIMIT : METADATA_LIMIT;
		// A replay has its own record of what it has finished
		this.checkpoints = new Checkpoints(settlement, topicIds::of,
				(this.policy.metadata() == null && setup.replay() == ReplayControl.NONE) ? limit : 0);
	}

	@Nullable String problem() {
		String problem = this.error.problem();
		return (problem != null) ? problem : this.journalProblem;
	}

	void lowerMetadataLimit() {
		this.checkpoints.setMetadataLimit(this.checkpoints.metadataLimit() / 4);
	}

	boolean commitsBetweenCalls() {
		return this.policy.commitsBetweenCalls() && this.settlement.mode().sharing() == null;
	}

	/**
	 * Note that a poll of the broker has returned records.
	 */
	void fetched(long now) {
		// The time until the first commit counts from the first records
		this.committedAt = (this.committedAt == 0) ? now : this.committedAt;
		this.fetchedAt = now;
		this.fetchedSinceCommit = true;
	}

	/**
	 * Commit if it is time to.
	 * @return when to ask again
	 */
	long commitIfDue(CommitPolicy.Load load, long now) {
		return this.lock.tryHold(Duration.ZERO, () -> commitOrWait(load, now), now + LOCK_RETRY_MILLIS);
	}

	private long commitOrWait(CommitPolicy.Load load, long now) {
		int finished = this.settlement.finished();
		long due = Math.max(
				this.checkpoints.awaitsJournal() ? now
						: this.policy.due(finished - this.finishedThen, load, this.committedAt, this.fetchedAt,
								this.fetchedSinceCommit),
				Math.max(this.error.retryAt(), this.policy.mayBePaced() ? this.committedAt + this.pace.pause(now) : 0));
		if (due > now) {
			return due;
		}
		repeatAfterFailure();
		boolean withMetadata = now >= this.metadataAt + METADATA_INTERVAL_MILLIS;
		// Commits are not piled up on a broker that is slow to answer, or refuses them
		boolean mayOverlap = this.unanswered < MOST_OVERLAPPING && this.pace.pause(now) == 0
				&& this.error.retryAt() == 0;
		if (this.unanswered >= MOST_UNANSWERED || commit(withMetadata,
				mayOverlap ? this.policy.callback(load) : this.policy.callback(), this.timeout) != null) {
			return Math.max(now + METADATA_INTERVAL_MILLIS, this.error.retryAt());
		}
		this.finishedThen = finished;
		this.metadataAt = withMetadata ? now : this.metadataAt;
		reportJournal(now);
		long nextLook = this.checkpoints.nextLook();
		return (nextLook > now) ? nextLook : this.metadataAt + METADATA_INTERVAL_MILLIS;
	}

	/**
	 * A commit that has timed out may still arrive, and replace a later transaction's
	 * offsets. One that is made after it on the same connection puts them right.
	 */
	private void repeatAfterFailure() {
		if (this.policy.inTransactions() && this.error.retryAt() != 0) {
			this.checkpoints.repeatAll();
		}
	}

	private void reportJournal(long now) {
		Map<TopicPartition, Optional<Throwable>> failures = this.checkpoints.journalFailures(now);
		String problem = failures.isEmpty() ? null
				: "More records of %s wait in %s than a commit can name, and the journal does not take them (%s). So that none has to run twice, no further record begins there until it does."
					.formatted(this.name, failures.keySet(),
							failures.values()
								.stream()
								.flatMap(Optional::stream)
								.findFirst()
								.map((cause) -> NestedExceptionUtils.getMostSpecificCause(cause).getMessage())
								.orElse("it does not answer"));
		if (problem != null && this.journalProblem == null) {
			logger.error(problem);
		}
		this.journalProblem = problem;
	}

	/**
	 * Return whether the group still takes this member's commits, by making one.
	 */
	boolean confirmMembership(long now) {
		return this.lock.tryHold(Duration.ZERO, () -> {
			this.checkpoints.repeatAll();
			return now >= this.error.retryAt() && commit(true, null, this.timeout) == null;
		}, false);
	}

	/**
	 * Commit all that can be, before partitions are given up.
	 */
	void commitLast() {
		if (!this.lock.tryHold(LAST_WAIT, this::commitExactly, false)) {
			logger.warn("The last transaction of " + this.name
					+ " has not ended, so its partitions' next owner waits for it");
		}
	}

	private boolean commitExactly() {
		if (this.unanswered > 0) {
			// They may yet be refused
			this.checkpoints.repeatAll();
		}
		repeatAfterFailure();
		Duration timeout = Collections.min(List.of(this.timeout, LAST_WAIT));
		long deadline = this.ticker.now() + timeout.toMillis();
		for (int tries = 1; mayBeThrottling(Wakeups.ignoring(() -> commit(() -> exactCommits(timeout), null, timeout)))
				&& tries < LAST_TRIES && this.ticker.now() < deadline; tries++) {
			try {
				Thread.sleep(CommitPace.THROTTLED_MILLIS);
			}
			catch (InterruptedException ex) {
				Thread.currentThread().interrupt();
				break;
			}
		}
		return true;
	}

	/**
	 * Store every position as it is now. A partition whose journal fails keeps its last
	 * commit.
	 */
	private Map<TopicPartition, OffsetAndMetadata> exactCommits(Duration timeout) {
		Deadline deadline = Deadline.in(timeout);
		Map<TopicPartition, OffsetAndMetadata> commits = new HashMap<>();
		this.checkpoints.storeAll(this.ticker.now()).forEach((partition, stored) -> {
			try {
				commits.put(partition, deadline.await(stored));
			}
			catch (RuntimeException ex) {
				logger.error(
						"The position of %s in %s could not be stored, so its next owner repeats the work since the last commit: %s"
							.formatted(this.name, partition, Failure.of(ex).summary()));
			}
		});
		commits.entrySet().removeIf((commit) -> this.checkpoints.isSent(commit.getKey(), commit.getValue()));
		return commits;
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
		return commit(() -> this.checkpoints.uncommitted(withMetadata, this.ticker.now()), callback, timeout);
	}

	boolean commitAt(Map<TopicPartition, OffsetAndMetadata> offsets) {
		return this.lock.tryHold(this.timeout,
				() -> commit(() -> new HashMap<>(offsets), this.policy.callback(), this.timeout) == null, false);
	}

	private @Nullable Exception commit(Supplier<Map<TopicPartition, OffsetAndMetadata>> source,
			@Nullable OffsetCommitCallback callback, Duration timeout) {
		Map<TopicPartition, OffsetAndMetadata> offsets = source.get();
		offsets.keySet().removeIf((partition) -> this.topicIds.isMissing(partition.topic()));
		if (offsets.isEmpty()) {
			this.error.succeeded();
			return null;
		}
		try {
			send(offsets, callback, timeout);
			this.committedAt = this.ticker.now();
			this.fetchedSinceCommit = false;
			return null;
		}
		catch (WakeupException ex) {
			this.checkpoints.failed(offsets);
			throw ex;
		}
		catch (RuntimeException ex) {
			return failed(offsets, this.checkpoints.metadataLimit(), ex) ? commit(source, callback, timeout) : ex;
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
		this.log.log(() -> "Committing: " + sent);
		long sentAt = this.ticker.now();
		this.checkpoints.sent(offsets);
		if (callback == null) {
			this.kafka.commitSync(sent, timeout);
			succeeded(sent, sentAt);
			return;
		}
		int limit = this.checkpoints.metadataLimit();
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
		this.pace.answered(sentAt, this.ticker.now(), true);
		this.error.succeeded();
		this.checkpoints.stored(offsets);
		this.onCommit.accept(offsets);
	}

	/**
	 * Return whether trying again at once may help.
	 */
	private boolean failed(Map<TopicPartition, OffsetAndMetadata> offsets, int limit, Exception failure) {
		this.checkpoints.failed(offsets);
		if (failure instanceof OffsetMetadataTooLarge && limit > 0) {
			// Several asynchronous commits may have had this limit
			if (limit == this.checkpoints.metadataLimit()) {
				lowerMetadataLimit();
			}
			return true;
		}
		if (!(failure instanceof RebalanceInProgressException)) {
			this.pace.answered(this.ticker.now(), this.ticker.now(), false);
			this.error.failed(failure);
		}
		return false;
	}

	/**
	 * Return what may be sent of a commit that the application makes itself.
	 */
	Map<TopicPartition, OffsetAndMetadata> permit(Map<TopicPartition, OffsetAndMetadata> requested) {
		Set<TopicPartition> assigned = this.assignment.assigned();
		Map<TopicPartition, OffsetAndMetadata> permitted = new HashMap<>();
		requested.forEach((partition, offset) -> {
			if (this.settlement.mode().sharing() != null && this.assignment.hasUnfinished(partition)) {
				// A transaction is going to commit it, and this could come too early or
				// too late
				return;
			}
			if (assigned.contains(partition)) {
				long safe = this.assignment.declareDone(partition, offset.offset());
				permitted.put(partition,
						(safe == offset.offset()) ? offset : new OffsetAndMetadata(safe, offset.metadata()));
			}
			else if (assigned.stream().noneMatch((own) -> own.topic().equals(partition.topic()))) {
				// A retry or replay goes by its place in the main topic
				assigned.forEach((own) -> this.assignment.declareDone(own, Long.MAX_VALUE));
			}
		});
		return permitted;
	}

	void committedElsewhere(Map<TopicPartition, OffsetAndMetadata> offsets) {
		this.checkpoints.storedElsewhere(offsets);
		this.onCommit.accept(offsets);
	}

}
