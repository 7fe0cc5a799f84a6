package io.github.asyncapikafka.internal.index;

import java.util.Collection;

import io.github.asyncapikafka.internal.journal.OffsetSet;

/**
 * A letter that a selection matches.
 *
 * @param partition its partition in the DLQ
 * @param offset its offset
 * @param time when it got there
 * @param signature the number of its signature
 * @param bytes the memory that it would take
 * @param message a hash of its failure's message
 */
public record Hit(int partition, long offset, long time, int signature, int bytes, int message) {

	static OffsetSet offsets(Collection<Hit> hits) {
		OffsetSet offsets = new OffsetSet();
		hits.forEach((hit) -> offsets.add(hit.partition, hit.offset));
		return offsets;
	}

}
