package io.github.asyncapikafka.internal.consumer;

import java.util.Map;
import java.util.Objects;

import io.github.asyncapikafka.internal.forward.Hop;
import io.github.asyncapikafka.internal.forward.TopicLookup;
import io.github.asyncapikafka.internal.settle.Delivery;
import io.github.asyncapikafka.internal.settle.Mode;
import io.github.asyncapikafka.internal.wire.MemoryBudget;
import org.apache.kafka.common.TopicPartition;

/**
 * What one consumer of a bound listener is for.
 *
 * @param name the listener and its group, for messages
 * @param hops the attempt that each of its topics is
 * @param commits how its container has offsets committed
 * @param budget the memory of all consumers
 * @param topics looks topics up
 * @param replay steers a replay
 * @param parallelism the most calls at once
 * @param batching which records may share a call
 */
public record ConsumerSetup(String name, Map<String, Hop> hops, CommitPolicy commits, MemoryBudget budget,
		TopicLookup topics, ReplayControl replay, int parallelism, Mode.Batching batching) {

	Hop hop(TopicPartition partition) {
		return Objects.requireNonNull(this.hops.get(partition.topic()));
	}

	void reportOutcome(Delivery delivery) {
		if (delivery.state() == Delivery.State.FORWARDING) {
			this.replay.failed(delivery);
		}
		else {
			this.replay.finished(delivery);
		}
	}

	/**
	 * Return whether topics are main topics, rather than hold copies of their records.
	 * @param hops the attempt that each is
	 * @return whether all are
	 */
	public static boolean isMain(Map<String, Hop> hops) {
		return hops.entrySet().stream().allMatch((hop) -> hop.getKey().equals(hop.getValue().operation().topic()));
	}

}
