package io.github.asyncapikafka.internal.journal;

import java.util.stream.LongStream;

import org.apache.kafka.common.Uuid;

/**
 * Says in which topic an operation's marks were written, and which letters may have had
 * marks that are lost. It is stored before the first mark. So a journal without it has
 * either never had marks or lost them, and one in which it names another topic is a copy.
 *
 * @param scope whose letters
 * @param journalId the journal's topic id
 * @param uncertainUntil letters that reached the DLQ up to this time may have been
 * replayed or discarded; 0 if no marks were ever lost
 * @param version the journal's version at that loss. Only a later restore makes such a
 * letter pending
 */
public record Origin(Scope scope, Uuid journalId, long uncertainUntil, long version) {

	/**
	 * Return what a journal should say, which differs from what it does say after a loss.
	 * @param scope the operation
	 * @param journal its part of the journal
	 * @param dlqId the DLQ's topic id
	 * @param actedAt when its letters were last acted on, as far as anything outside the
	 * journal knows, or 0
	 * @param failoverAt when the application left the original, should the journal be a
	 * copy
	 * @return the origin
	 */
	public static Origin of(Scope scope, Contents journal, Uuid dlqId, long actedAt, long failoverAt) {
		Origin stored = journal.origin();
		long until = (stored != null) ? stored.uncertainUntil() : actedAt;
		if (journal.isCopy()) {
			// The copy may lack the last actions, so their time is not enough
			until = LongStream.of(until, actedAt, failoverAt, journal.actedAfter(0)).max().orElseThrow();
		}
		for (Entry entry : journal.entries()) {
			// A copied DLQ has letters from before the action, and a new one has none
			if (entry.hasChosenLetters() && differ(entry.intent().dlqId(), dlqId)) {
				until = Math.max(until, (stored != null) ? entry.intent().startedAt().toEpochMilli() : entry.heardAt);
			}
		}
		return new Origin(scope, journal.topicId(), until,
				(stored != null && !journal.isCopy() && until == stored.uncertainUntil()) ? stored.version()
						: journal.version());
	}

	/** Return whether two ids are of different topics. Older brokers give none. */
	static boolean differ(Uuid one, Uuid other) {
		return !one.equals(other) && !one.equals(Uuid.ZERO_UUID) && !other.equals(Uuid.ZERO_UUID);
	}

}
