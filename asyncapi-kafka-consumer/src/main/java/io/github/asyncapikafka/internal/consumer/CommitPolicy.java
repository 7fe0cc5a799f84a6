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
 * @param handover how long results that are outstanding are waited for before a partition
 * is given up
 */
public record CommitPolicy(AckMode mode, int count, long millis, @Nullable OffsetCommitCallback callback,
		@Nullable Duration timeout, @Nullable LongFunction<OffsetAndMetadata> metadata, Duration handover) {

	/** While more records are at hand, a commit for each poll would halve the rate. */
	private static final long BACKLOG_MILLIS = 50;

	private static final long MID_POLL_MILLIS = 1000;

	public static CommitPolicy of(ContainerProperties properties, ListenerMetadata listener) {
		OffsetAndMetadataProvider provider = properties.getOffsetAndMetadataProvider();
		return new CommitPolicy(properties.getAckMode(), properties.getAckCount(), properties.getAckTime(),
				properties.isSyncCommits() ? null
						: Objects.requireNonNullElseGet(properties.getCommitCallback(), LoggingCommitCallback::new),
				properties.getSyncCommitTimeout(),
				(provider != null) ? (offset) -> provider.provide(listener, offset) : null,
				Duration.ofMillis(properties.getShutdownTimeout()));
	}

	/**
	 * Return whether a commit may be due between two records of one poll.
	 */
	boolean commitsBetweenCalls() {
		return this.mode != AckMode.BATCH && this.mode != AckMode.MANUAL && this.mode != AckMode.TIME;
	}

	/**
	 * Return whether commits may be spaced out for a broker that throttles them. Not if
	 * they are waited for, so that a crash repeats a certain number of records at most.
	 */
	boolean mayBePaced() {
		return this.callback != null || !commitsBetweenCalls();
	}

	/**
	 * Return how long after a commit the next is due.
	 * @param finished the records that were finished since
	 */
	long interval(int finished, Load load) {
		return switch (this.mode) {
			case RECORD, MANUAL_IMMEDIATE -> 0;
			case TIME -> this.millis;
			case COUNT -> (finished >= this.count || load == Load.IDLE) ? 0 : Integer.MAX_VALUE;
			case COUNT_TIME -> (finished >= this.count || load == Load.IDLE) ? 0 : this.millis;
			case BATCH, MANUAL ->
				(load == Load.MID_POLL) ? MID_POLL_MILLIS : (load == Load.BACKLOG) ? BACKLOG_MILLIS : 0;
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
