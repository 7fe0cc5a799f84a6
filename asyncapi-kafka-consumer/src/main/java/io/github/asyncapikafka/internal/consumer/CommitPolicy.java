package io.github.asyncapikafka.internal.consumer;

import java.time.Duration;
import java.util.Objects;
import java.util.function.LongFunction;

import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetCommitCallback;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.ContainerProperties.AckMode;
import org.springframework.kafka.listener.ListenerMetadata;
import org.springframework.kafka.listener.LoggingCommitCallback;
import org.springframework.kafka.listener.OffsetAndMetadataProvider;
import org.springframework.kafka.support.LogIfLevelEnabled;
import org.springframework.kafka.transaction.KafkaAwareTransactionManager;

/**
 * When and how a container's settings have offsets committed.
 *
 * @param mode the acknowledgment mode
 * @param count the records between commits, in the modes that count
 * @param millis the time between commits, in the modes that time
 * @param callback is told of each asynchronous commit, or {@code null} for synchronous
 * ones
 * @param timeout how long a commit may take, if that is set
 * @param metadata the application's own metadata for an offset, if it has any
 * @param logLevel the level at which each commit is logged
 * @param inTransactions whether calls commit their offsets in Kafka transactions
 * @param handover how long results that are outstanding are waited for before a partition
 * is given up
 */
public record CommitPolicy(AckMode mode, int count, long millis, @Nullable OffsetCommitCallback callback,
		@Nullable Duration timeout, @Nullable LongFunction<OffsetAndMetadata> metadata,
		LogIfLevelEnabled.Level logLevel, boolean inTransactions, Duration handover) {

	/** Copies are acknowledged one by one, and a commit for each would slow a storm. */
	private static final long BACKLOG_MILLIS = 50;

	private static final long MID_POLL_MILLIS = 1000;

	public static CommitPolicy forMainTopics(ContainerProperties properties, ListenerMetadata listener) {
		OffsetAndMetadataProvider provider = properties.getOffsetAndMetadataProvider();
		return of(properties, properties.getAckMode(), properties.getCommitCallback(),
				(provider != null) ? (offset) -> provider.provide(listener, offset) : null);
	}

	/**
	 * Return the policy for copies, whose offsets mean nothing to the application.
	 * @param properties the container's properties
	 * @param mode the acknowledgment mode
	 * @return the policy
	 */
	public static CommitPolicy forErrorTopics(ContainerProperties properties, AckMode mode) {
		return of(properties, mode, null, null);
	}

	private static CommitPolicy of(ContainerProperties properties, AckMode mode,
			@Nullable OffsetCommitCallback callback, @Nullable LongFunction<OffsetAndMetadata> metadata) {
		return new CommitPolicy(mode, properties.getAckCount(), properties.getAckTime(),
				// A commit that was still on its way could replace a transaction's
				// offsets
				(properties.isSyncCommits() || inTransactions(properties)) ? null
						: Objects.requireNonNullElseGet(callback, LoggingCommitCallback::new),
				properties.getSyncCommitTimeout(), metadata, properties.getCommitLogLevel(), inTransactions(properties),
				Duration.ofMillis(properties.getShutdownTimeout()));
	}

	@SuppressWarnings("removal")
	public static boolean inTransactions(ContainerProperties properties) {
		return properties.getKafkaAwareTransactionManager() != null
				|| properties.getTransactionManager() instanceof KafkaAwareTransactionManager;
	}

	/**
	 * Return whether a commit may be due between two records of one poll.
	 */
	boolean commitsBetweenCalls() {
		return this.mode != AckMode.BATCH && this.mode != AckMode.MANUAL && this.mode != AckMode.TIME;
	}

	/**
	 * Return whether commits may be spaced out for a broker that throttles them. They may
	 * not if they are waited for, so that a crash repeats a certain number of records at
	 * most.
	 */
	boolean mayBePaced() {
		return this.callback != null || !commitsBetweenCalls();
	}

	/**
	 * Return what is told of a commit's answer, or {@code null} if that is to be waited
	 * for. While more records are at hand, a poll's commit is answered during the next
	 * poll.
	 */
	@Nullable OffsetCommitCallback callback(Load load) {
		return (this.callback == null && !this.inTransactions && load == Load.BACKLOG
				&& (this.mode == AckMode.BATCH || this.mode == AckMode.MANUAL)) ? (offsets, failure) -> {
				} : this.callback;
	}

	/**
	 * Return when the next commit is due.
	 * @param finished the records that were finished since the last
	 */
	long due(int finished, Load load, long lastCommit, long lastFetch, boolean fetchedSince) {
		boolean counted = finished >= this.count || load == Load.IDLE;
		return switch (this.mode) {
			case RECORD, MANUAL_IMMEDIATE -> lastCommit;
			case TIME -> lastCommit + this.millis;
			case COUNT -> counted ? lastCommit : Long.MAX_VALUE;
			case COUNT_TIME -> lastCommit + (counted ? 0 : this.millis);
			case BATCH, MANUAL -> (load == Load.MID_POLL) ? Math.max(lastCommit, lastFetch) + MID_POLL_MILLIS
					: lastCommit + ((load == Load.BACKLOG && !fetchedSince) ? BACKLOG_MILLIS : 0);
		};
	}

	/**
	 * How much a consumer has to do.
	 */
	enum Load {

		/** The last poll was empty. */
		IDLE,

		/** The last poll returned all that there was. */
		CAUGHT_UP,

		/** More records are at hand. */
		BACKLOG,

		/** Records of the last poll have yet to run. */
		MID_POLL

	}

}
