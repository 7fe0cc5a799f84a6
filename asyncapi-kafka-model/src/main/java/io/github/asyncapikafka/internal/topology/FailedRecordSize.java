package io.github.asyncapikafka.internal.topology;

import io.github.asyncapikafka.topology.Topic;

/**
 * How large a record can be once it has failure headers.
 *
 * @param bytes the size
 * @param guessed whether it rests on Kafka's default, which the cluster may not have
 */
record FailedRecordSize(long bytes, boolean guessed) {

	static final FailedRecordSize NONE = new FailedRecordSize(0, false);

	private static final int KAFKA_MAX_MESSAGE_BYTES = 1_048_588;

	static FailedRecordSize from(Sizing main) {
		long bytes = main.number(Sizing.MAX_MESSAGE_BYTES, KAFKA_MAX_MESSAGE_BYTES) + Topic.FAILURE_HEADROOM;
		return new FailedRecordSize(Math.min(bytes, Integer.MAX_VALUE),
				!main.config().containsKey(Sizing.MAX_MESSAGE_BYTES));
	}

	FailedRecordSize max(FailedRecordSize other) {
		return new FailedRecordSize(Math.max(this.bytes, other.bytes), this.guessed || other.guessed);
	}

}
