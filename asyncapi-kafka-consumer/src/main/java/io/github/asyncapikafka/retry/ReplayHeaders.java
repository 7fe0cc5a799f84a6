package io.github.asyncapikafka.retry;

import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Set;

import io.github.asyncapikafka.internal.wire.HeaderValues;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.retrytopic.RetryTopicHeaders;

/**
 * The headers that outlast a replay in which a record fails again. They are stored data,
 * so every release must read them.
 *
 * @param replays how often it has been replayed
 * @param firstFailure when it first failed, or first reached the DLQ if a release before
 * 0.3.0 wrote it
 * @param previous the dead letter that it was before, as {@code partition:offset}
 * @since 0.2.0
 */
public record ReplayHeaders(int replays, Instant firstFailure, @Nullable String previous) {

	private static final String REPLAYS = "kafka_dlq-replays";

	private static final String FIRST_FAILURE = "kafka_dlq-first-failure";

	private static final String PREVIOUS = "kafka_dlq-previous";

	private static final String EARLIER_ATTEMPTS = "kafka_dlq-earlier-attempts";

	/** The names of these headers. */
	public static final Set<String> NAMES = Set.of(REPLAYS, FIRST_FAILURE, PREVIOUS, EARLIER_ATTEMPTS);

	/**
	 * Decode the past of a dead letter.
	 * @param letter a record of a DLQ
	 * @return its past, which is only itself if it lacks the headers
	 */
	public static ReplayHeaders read(ConsumerRecord<?, ?> letter) {
		Headers headers = letter.headers();
		return new ReplayHeaders(Objects.requireNonNullElse(HeaderValues.number(headers, REPLAYS), 0L).intValue(),
				Instant.ofEpochMilli(
						Objects.requireNonNullElse(HeaderValues.number(headers, FIRST_FAILURE), letter.timestamp())),
				HeaderValues.text(headers, PREVIOUS));
	}

	/**
	 * Encode the past of a dead letter's next copy.
	 * @param letter a record of a DLQ that has failed in a replay
	 * @return the copy's headers
	 */
	public static List<Header> afterReplayOf(ConsumerRecord<?, ?> letter) {
		ReplayHeaders past = read(letter);
		return List.of(HeaderValues.of(REPLAYS, past.replays + 1),
				HeaderValues.of(FIRST_FAILURE, past.firstFailure.toEpochMilli()),
				HeaderValues.of(PREVIOUS, letter.partition() + ":" + letter.offset()),
				HeaderValues.of(EARLIER_ATTEMPTS, Objects.requireNonNullElse(allAttempts(letter.headers()), 0)));
	}

	/**
	 * Decode how often the listener has failed on a record, before and after its replays.
	 * @param headers a dead letter's headers
	 * @return the number, or {@code null} if they do not say
	 * @since 0.3.0
	 */
	public static @Nullable Integer allAttempts(Headers headers) {
		Long next = HeaderValues.number(headers, RetryTopicHeaders.DEFAULT_HEADER_ATTEMPTS);
		long earlier = Objects.requireNonNullElse(HeaderValues.number(headers, EARLIER_ATTEMPTS), 0L);
		return (next != null) ? (int) (earlier + next - 1) : null;
	}

	/**
	 * Encode when a record first failed.
	 * @param time the time
	 * @return the header of its first copy
	 * @since 0.3.0
	 */
	public static Header firstFailedAt(Instant time) {
		return HeaderValues.of(FIRST_FAILURE, time.toEpochMilli());
	}

}
