package io.github.asyncapikafka.internal.endpoint;

import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;

import io.github.asyncapikafka.deadletter.DeadLetterAction;
import io.github.asyncapikafka.deadletter.DeadLetterException;
import io.github.asyncapikafka.deadletter.Selection;
import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.internal.wire.WireRecords;
import org.jspecify.annotations.Nullable;

/**
 * Reads the arguments of a request. They arrive as text, since Actuator's own conversion
 * answers 400 without a reason.
 */
final class Arguments {

	private Arguments() {
	}

	/**
	 * Return a selection, given a value or {@code null} for each of its fields in order.
	 */
	static Selection selection(@Nullable String... values) {
		Map<String, String> fields = new HashMap<>();
		for (int i = 0; i < values.length; i++) {
			String value = values[i];
			if (value != null) {
				fields.put(Selection.FIELDS.get(i), value);
			}
		}
		return new Selection(fields);
	}

	static DeadLetterAction.Kind kind(@Nullable String action) {
		return Text.constant(DeadLetterAction.Kind.values(), action)
			.orElseThrow(() -> invalid("action",
					"replay or discard, or restore, pause, resume, throttle, retry-now or give-up", action));
	}

	/** Return the bytes of a value that is written as a list shows one. */
	static byte @Nullable [] value(@Nullable String value, @Nullable String encoding) {
		if (value == null) {
			if (encoding != null) {
				throw invalid("value", "given with 'valueEncoding'", null);
			}
			return null;
		}
		if (encoding != null && !encoding.equals("text") && !encoding.equals("base64")) {
			throw invalid("valueEncoding", "text or base64", encoding);
		}
		try {
			return "base64".equals(encoding) ? Base64.getDecoder().decode(value)
					: WireRecords.copy(StandardCharsets.UTF_8.newEncoder().encode(CharBuffer.wrap(value)));
		}
		catch (IllegalArgumentException | CharacterCodingException ex) {
			throw DeadLetterException
				.invalid("'value' is not valid " + Objects.requireNonNullElse(encoding, "text") + ".");
		}
	}

	static boolean isTrue(String name, @Nullable String value) {
		if (value != null && !"true".equalsIgnoreCase(value) && !"false".equalsIgnoreCase(value)) {
			throw invalid(name, "true or false", value);
		}
		return "true".equalsIgnoreCase(value);
	}

	static long whole(String name, @Nullable String value, long fallback) {
		return (value != null) ? number(name, value, Long::valueOf, "a whole number") : fallback;
	}

	static <N extends Number> N number(String name, String value, Function<String, N> parser, String expected) {
		try {
			return parser.apply(value);
		}
		catch (NumberFormatException ex) {
			throw invalid(name, expected, value);
		}
	}

	static int small(String name, @Nullable String value, int fallback) {
		return (int) Math.max(Integer.MIN_VALUE, Math.min(Integer.MAX_VALUE, whole(name, value, fallback)));
	}

	static DeadLetterException invalid(String name, String expected, @Nullable String value) {
		return DeadLetterException.invalid("'%s' must be %s, but is %s.".formatted(name, expected,
				(value != null) ? Text.quote(value) : "missing"));
	}

}
