package io.github.asyncapikafka.internal.settle;

import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * An operator's request to run some waiting records now, or to give them up. It names
 * each record by its place, and the owner of that partition carries it out.
 */
public final class Directive {

	/** How many of the records this instance has made due, or has sent to the DLQ. */
	public final AtomicLong taken = new AtomicLong();

	/** The partitions in which nothing is left to do, whoever has done it. */
	public final Set<TopicPartition> finished = ConcurrentHashMap.newKeySet();

	/** The name of whoever gives the records up, or {@code null} if they are to run. */
	final @Nullable String givenUpBy;

	private final Map<TopicPartition, Targets> targets;

	public Directive(@Nullable String givenUpBy, Map<TopicPartition, Targets> targets) {
		this.givenUpBy = givenUpBy;
		this.targets = targets;
	}

	/**
	 * Return a number that grows with each call of a record that leaves it in its place.
	 * It keeps a new owner from running a record early once more.
	 * @param attempt its next attempt if it waits for that in the main topic, or else 1
	 * @param failures how often that attempt has found something unavailable
	 * @return the number, which is part of a stored format
	 */
	public static int stage(int attempt, int failures) {
		return Math.min(attempt - 1, 0x7FFF) << 16 | Math.min(failures, 0xFFFF);
	}

	public Set<TopicPartition> partitions() {
		return this.targets.keySet();
	}

	@Nullable Targets in(TopicPartition partition) {
		return this.finished.contains(partition) ? null : this.targets.get(partition);
	}

	/**
	 * Some records of one partition.
	 *
	 * @param topicId the id of their topic, or nothing if the cluster has none
	 * @param offsets their offsets, at least one and in their order
	 * @param stages the {@link Directive#stage} at which each was seen to wait
	 */
	public record Targets(String topicId, long[] offsets, int[] stages) {

		/**
		 * Return whether the offsets are those of the topic with an id. In one that was
		 * created again or mirrored, they would name other records.
		 */
		public boolean areIn(String topicId) {
			return this.topicId.isEmpty() || this.topicId.equals(topicId);
		}

		/** Return a record's index, or a negative number if it is not among them. */
		public int indexOf(long offset) {
			return Arrays.binarySearch(this.offsets, offset);
		}

		long last() {
			return this.offsets[this.offsets.length - 1];
		}

	}

}
