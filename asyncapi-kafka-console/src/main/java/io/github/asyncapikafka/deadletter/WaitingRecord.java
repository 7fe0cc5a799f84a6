package io.github.asyncapikafka.deadletter;

import java.time.Instant;
import java.util.List;

import io.github.asyncapikafka.retry.FailureHeaders;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * A record that waits for a retry, for a dependency or behind its key.
 *
 * @param partition its partition in the main topic
 * @param offset its offset there
 * @param time its own timestamp
 * @param state what it waits for
 * @param retryTopic the topic of the retry that it waits for
 * @param attempt the attempt that it waits for, from 1
 * @param due when that is due, unless it waits behind its key
 * @param since when it last failed if it waits for a retry, or first found the dependency
 * unavailable
 * @param behind the offset of the record that it waits behind
 * @param key its key, as it was on the wire
 * @param value its value, as it was on the wire
 * @param decoded what the listener's deserializer makes of a value that is not text
 * @param decodingProblem why it has made nothing of it
 * @param headers its headers, without those that describe the failure
 * @param failure why it waits. For a dependency, only the exception's simple name is
 * known
 * @param listenerException the class of what the listener threw
 * @param masked whether a part of it is hidden
 * @since 0.3.0
 */
public record WaitingRecord(int partition, long offset, Instant time, State state, @Nullable String retryTopic,
		int attempt, @Nullable Instant due, @Nullable Instant since, @Nullable Long behind, byte @Nullable [] key,
		byte @Nullable [] value, @Nullable String decoded, @Nullable String decodingProblem, List<Header> headers,
		@Nullable FailureHeaders failure, @Nullable String listenerException, boolean masked) {

	/** What a record waits for. */
	public enum State {

		/** It has failed, and its next attempt has a delay. */
		RETRY,

		/** Something that it needs is unavailable. */
		DEPENDENCY,

		/** An earlier record of its key waits. */
		KEY

	}

}
