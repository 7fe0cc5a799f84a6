package io.github.asyncapikafka.internal.journal;

import java.util.Map;

import io.github.asyncapikafka.internal.inspection.TopicOffsets;
import org.apache.kafka.common.Uuid;

/**
 * Says which offsets of a DLQ an instance need not read at its start. Marks cannot say so
 * of transaction markers, or of other operations' letters. Before a bookmark's ends, a
 * letter is open only if the bookmark lists it or an action has restored it.
 *
 * @param scope whose letters
 * @param exclusive whether the DLQ was taken to be the operation's alone
 * @param dlqId the DLQ's topic id
 * @param ends the offset in each partition up to which it tells
 * @param open the letters before those that were pending or uncertain
 */
public record Bookmark(Scope scope, boolean exclusive, Uuid dlqId, Map<Integer, Long> ends, OffsetSet open) {

	public long end(int partition) {
		return this.ends.getOrDefault(partition, 0L);
	}

	/** Return whether a DLQ still has all that the bookmark was made from. */
	public boolean fits(TopicOffsets dlq) {
		return !Origin.differ(this.dlqId, dlq.topicId())
				&& this.ends.keySet().stream().allMatch((partition) -> end(partition) <= dlq.end(partition));
	}

}
