package io.github.asyncapikafka.deadletter;

import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;

import io.github.asyncapikafka.retry.FailureHeaders;
import io.github.asyncapikafka.retry.ReplayHeaders;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * A record in a DLQ.
 *
 * @param partition its partition in the DLQ
 * @param offset its offset in the DLQ
 * @param time when it got there
 * @param key its key, as it was on the wire
 * @param value its value, as it was on the wire
 * @param headers its headers, without those that describe the failure
 * @param failure where and why it failed
 * @param listenerException the class of what the listener threw
 * @param state what has become of it
 * @param past its replays, with those that took this very letter
 * @param masked whether a part of it is hidden
 * @param valueMasked whether {@code value} differs from the true bytes
 * @param decoded what the listener's deserializer makes of a value that is not text
 * @param decodingProblem why it has made nothing of it
 * @param recordTime the timestamp that the record had in its main topic
 * @param attempts how often the listener has failed on it, before and after replays
 * @param lastAction the action that has replayed or discarded it
 * @since 0.1.0
 */
public record DeadLetter(int partition, long offset, Instant time, byte @Nullable [] key, byte @Nullable [] value,
		List<Header> headers, FailureHeaders failure, @Nullable String listenerException, State state,
		ReplayHeaders past, boolean masked, boolean valueMasked, @Nullable String decoded,
		@Nullable String decodingProblem, @Nullable Instant recordTime, @Nullable Integer attempts,
		@Nullable LastAction lastAction) {

	/** Create a letter with only what 0.2.0 knew of one. */
	public DeadLetter(int partition, long offset, Instant time, byte @Nullable [] key, byte @Nullable [] value,
			List<Header> headers, FailureHeaders failure, @Nullable String listenerException, State state,
			ReplayHeaders past, boolean masked) {
		this(partition, offset, time, key, value, headers, failure, listenerException, state, past, masked, false, null,
				null, null, failure.attempts(), null);
	}

	/**
	 * Return whether bytes are shown, and selected, as text rather than as base64.
	 * @param bytes a key, a value or a header's value
	 * @return whether they are UTF-8 without control characters other than tabs and line
	 * ends
	 */
	public static boolean isText(byte[] bytes) {
		String text = new String(bytes, StandardCharsets.UTF_8);
		for (int i = 0; i < text.length(); i++) {
			char next = text.charAt(i);
			if (Character.isISOControl(next) && next != '\t' && next != '\r' && next != '\n') {
				return false;
			}
		}
		// Malformed bytes are read as the replacement character
		return text.indexOf('\uFFFD') < 0 || Arrays.equals(bytes, text.getBytes(StandardCharsets.UTF_8));
	}

	/**
	 * Who last took a letter, and why.
	 *
	 * @param id the action's id
	 * @param kind what it did
	 * @param principal who asked for it
	 * @param reason why
	 * @param startedAt when
	 * @param edited whether it replayed the letter with another value
	 * @since 0.3.0
	 */
	public record LastAction(String id, DeadLetterAction.Kind kind, String principal, @Nullable String reason,
			Instant startedAt, boolean edited) {
	}

	/**
	 * What has become of a dead letter.
	 */
	public enum State {

		PENDING, REPLAYED, DISCARDED,

		/**
		 * It may have been replayed or discarded, but the record of that is lost. Only an
		 * action that selects this state takes it.
		 * @since 0.3.0
		 */
		UNCERTAIN

	}

}
