package io.github.asyncapikafka.internal.settle;

import java.util.Collection;
import java.util.HashSet;
import java.util.Set;

import io.github.asyncapikafka.internal.wire.MemoryBudget;
import org.apache.kafka.common.TopicPartition;

/**
 * What one consumer may fetch, so that its records stay within the memory budget.
 *
 * @param closed the partitions that must not be fetched for now
 * @param congested whether it is better to fetch nothing for a moment, since copies that
 * were just sent, or a commit, are about to make room
 * @param until when a closed partition opens by itself
 */
public record Intake(Set<TopicPartition> closed, boolean congested, long until) {

	/** A partition whose copy has taken this long is not read any further. */
	private static final long STUCK_MILLIS = 2000;

	private static final long JUST_SENT_MILLIS = 250;

	/** The part of the budget that one partition's copies may take. */
	private static final int PARTITION_SHARE = 12;

	static Intake of(Collection<Ledger> ledgers, MemoryBudget budget, long now) {
		Set<TopicPartition> closed = new HashSet<>();
		boolean congested = false;
		long until = Long.MAX_VALUE;
		for (Ledger ledger : ledgers) {

			Delivery copy = ledger.oldestCopy();
			long age = (copy != null) ? now - copy.since : 0;
			boolean full = ledger.forwardingBytes > budget.limit() / PARTITION_SHARE || !ledger.hasRoom();
			congested |= full && ((copy != null && age < JUST_SENT_MILLIS) || ledger.waitsForCommit());
			if (full || ledger.checkpoint.crowded || age > STUCK_MILLIS || ledger.registrar.wakeAt > now) {
				closed.add(ledger.partition);
				until = (ledger.registrar.wakeAt > now) ? Math.min(until, ledger.registrar.wakeAt) : until;
			}
		}
		return new Intake(closed, congested, until);
	}

}
