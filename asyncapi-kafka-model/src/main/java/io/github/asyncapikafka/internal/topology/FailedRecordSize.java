package io.github.asyncapikafka.internal.topology;

import java.util.Objects;

import io.github.asyncapikafka.topology.Topic;
import org.jspecify.annotations.Nullable;

/**
 * How large a record can be once it has failure headers.
 *
 * @param bytes the size
 * @param guessed whether it rests on Kafka's default, which the cluster may not have
 */
public record FailedRecordSize(long bytes, boolean guessed) {

	static final FailedRecordSize NONE = new FailedRecordSize(0, false);

	private static final long KAFKA_MAX_MESSAGE_BYTES = 1_048_588;

	/**
	 * Return the size for a main topic's {@code max.message.bytes}, which may be unknown.
	 */
	public static FailedRecordSize of(@Nullable Long mainSize) {
		long bytes = Objects.requireNonNullElse(mainSize, KAFKA_MAX_MESSAGE_BYTES) + Topic.FAILURE_HEADROOM;
		return new FailedRecordSize(Math.min(bytes, Integer.MAX_VALUE), mainSize == null);
	}

	FailedRecordSize max(FailedRecordSize other) {
		return new FailedRecordSize(Math.max(this.bytes, other.bytes), this.guessed || other.guessed);
	}

}
