package io.github.asyncapikafka.internal.index;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.wire.HeaderValues;
import io.github.asyncapikafka.internal.wire.RecovererHeaders;
import io.github.asyncapikafka.retry.FailureHeaders;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.util.DigestUtils;

/**
 * What many dead letters have in common: where they come from, and how they failed.
 *
 * @param topic their main topic
 * @param groupId their group
 * @param exception the class of the root cause
 * @param listenerException the class of what the listener threw
 * @param place the frame that threw
 */
record Signature(@Nullable String topic, @Nullable String groupId, @Nullable String exception,
		@Nullable String listenerException, @Nullable String place) {

	private static final String FRAME = "\n\tat ";

	private static final Pattern WHOLE_FRAME = Pattern
		.compile("[^()]+\\(([^().]+\\.\\w+(:\\d+)?|<\\w+>|Native Method|Unknown Source)\\)");

	private static final String CAUSE = "\nCaused by: ";

	/** A frame in these says how something failed, but not where. */
	private static final List<String> LIBRARIES = List.of("java.", "javax.", "jakarta.", "jdk.", "sun.", "kotlin.",
			"org.springframework.", "org.apache.", "org.hibernate.", "tools.jackson.", "com.fasterxml.", "reactor.");

	static Signature read(@Nullable String topic, Headers stored) {
		Headers headers = RecovererHeaders.translate(stored);
		return new Signature(topic, FailureHeaders.readGroupId(headers),
				HeaderValues.text(headers, KafkaHeaders.EXCEPTION_CAUSE_FQCN),
				FailureHeaders.readListenerException(headers),
				place(Objects.requireNonNullElse(HeaderValues.text(headers, KafkaHeaders.EXCEPTION_STACKTRACE), "")));
	}

	private static @Nullable String place(String trace) {
		int root = 0;
		for (int cause = trace.indexOf(CAUSE); cause >= 0; cause = trace.indexOf(CAUSE, cause + 1)) {
			root = cause;
		}
		int first = trace.indexOf(FRAME, root);
		int own = first;
		while (own >= 0 && isLibrary(trace, own + FRAME.length())) {
			own = trace.indexOf(FRAME, own + 1);
		}
		if (first < 0) {
			return null;
		}
		int start = ((own >= 0) ? own : first) + FRAME.length();
		int end = trace.indexOf('\n', start);
		return trace.substring(start, (end >= 0) ? end : trace.length());
	}

	private static boolean isLibrary(String trace, int frame) {
		for (String library : LIBRARIES) {
			if (trace.startsWith(library, frame)) {
				return true;
			}
		}
		return false;
	}

	static boolean isWholeFrame(String frame) {
		return WHOLE_FRAME.matcher(frame.strip()).matches();
	}

	/**
	 * Return the place only if it is a whole stack frame. An exception's message can
	 * imitate the start of one, and may quote what is masked.
	 */
	@Nullable String shownPlace() {
		return (this.place != null && isWholeFrame(this.place)) ? this.place : null;
	}

	Signature withoutPlace() {
		return new Signature(this.topic, this.groupId, this.exception, this.listenerException, null);
	}

	/** Return a name for the failure that is the same on every instance. */
	String cause() {
		return DigestUtils
			.md5DigestAsHex(
					(this.exception + " " + this.listenerException + " " + this.place).getBytes(StandardCharsets.UTF_8))
			.substring(0, 16);
	}

	boolean hasException(String name) {
		return Stream.of(this.exception, this.listenerException)
			.anyMatch((type) -> type != null
					&& (type.equals(name) || type.endsWith("." + name) || type.endsWith("$" + name)));
	}

}
