package io.github.asyncapikafka.internal.journal;

import java.util.BitSet;

import org.apache.kafka.common.Uuid;

/**
 * The letters that one action took among 4,096 offsets of a DLQ's partition.
 *
 * @param dlqId the DLQ's topic id
 * @param partition the partition
 * @param start the first of those offsets
 * @param bitmap a bit for each, the lowest first
 */
record Block(Uuid dlqId, int partition, long start, byte[] bitmap) {

	String name() {
		return this.partition + "/" + this.start;
	}

	long end() {
		return this.start + BitSet.valueOf(this.bitmap).length();
	}

}
