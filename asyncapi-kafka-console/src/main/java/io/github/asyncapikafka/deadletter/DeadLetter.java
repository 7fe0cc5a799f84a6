package io.github.asyncapikafka.deadletter;

import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;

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
 * @since 0.1.0
 */
public record DeadLetter(int partition, long offset, Instant time, byte @Nullable [] key, byte @Nullable [] value,
		List<Header> headers, FailureHeaders failure, @Nullable String listenerException, State state,
		ReplayHeaders past, boolean masked) {

	private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}&&[^\t\r\n]]");

	/**
	 * Return whether bytes are shown, and selected, as text rather than as base64.
	 * @param bytes a key, a value or a header's value
	 * @return whether they are UTF-8 without control characters other than tabs and line
	 * ends
	 */
	public static boolean isText(byte[] bytes) {
		String text = new String(bytes, StandardCharsets.UTF_8);
		return Arrays.equals(bytes, text.getBytes(StandardCharsets.UTF_8)) && !CONTROL.matcher(text).find();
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
