package io.github.asyncapikafka.internal.consumer;

import java.util.Map;
import java.util.Objects;
import java.util.function.Function;

import io.github.asyncapikafka.internal.forward.OperationAttempt;
import io.github.asyncapikafka.internal.forward.TopicLookup;
import io.github.asyncapikafka.internal.position.PositionJournal;
import io.github.asyncapikafka.internal.settle.Attempt;
import io.github.asyncapikafka.internal.settle.CallMode;
import io.github.asyncapikafka.internal.settle.Delivery;
import io.github.asyncapikafka.internal.settle.State;
import io.github.asyncapikafka.internal.timing.Ticker;
import io.github.asyncapikafka.internal.wire.MemoryBudget;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * What one consumer of a bound listener is for.
 *
 * @param name the listener and the consumer's group, for messages
 * @param attempts the attempt that each of its topics is
 * @param commits how its container has offsets committed
 * @param budget the memory of all consumers
 * @param ticker the clock
 * @param topics looks topics up
 * @param journals gives the journal of an attempt's operation
 * @param removals reports the records that topics remove
 * @param replay steers a replay
 * @param parallelism the most calls at once
 * @param batching which records may share a call
 */
public record ConsumerSetup(String name, Map<String, OperationAttempt> attempts, CommitPolicy commits,
		MemoryBudget budget, Ticker ticker, TopicLookup topics, Function<Attempt, PositionJournal> journals,
		RemovalReport removals, ReplayControl replay, int parallelism, CallMode.Batching batching) {

	/** A replay that is told to stop has at most twice as many letters left to commit. */
	private static final int REPLAYED_TOGETHER = 100;

	/**
	 * A replay waits for its letters' outcomes, so a long interval must not hold them.
	 */
	private static final long REPLAY_INTERVAL_MILLIS = 100;

	OperationAttempt attempt(TopicPartition partition) {
		return Objects.requireNonNull(this.attempts.get(partition.topic()));
	}

	void reportOutcome(Delivery delivery) {
		if (delivery.state() == State.FORWARDING) {
			this.replay.failed(delivery);
		}
		else if (delivery.state() == State.UNCOMMITTED) {
			this.replay.succeeded();
		}
		else {
			this.replay.finished(delivery);
		}
	}

	/**
	 * Return how its calls share Kafka transactions, in which all its operations agree.
	 */
	CallMode.@Nullable Sharing sharing() {
		CallMode.Sharing sharing = this.attempts.values()
			.stream()
			.findAny()
			.filter((any) -> this.commits.inTransactions())
			.map((any) -> any.policy().settings().sharing())
			.orElse(null);
		return (sharing == null || this.replay == ReplayControl.NONE) ? sharing
				: new CallMode.Sharing(Math.min(sharing.intervalMillis(), REPLAY_INTERVAL_MILLIS),
						Math.min(sharing.records(), REPLAYED_TOGETHER));
	}

	boolean keepsKeyOrder() {
		return this.attempts.entrySet()
			.stream()
			.anyMatch((each) -> each.getValue().isOrdered() && each.getValue().isMain(each.getKey()));
	}

}
