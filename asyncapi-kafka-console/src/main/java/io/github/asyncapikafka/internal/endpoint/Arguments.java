package io.github.asyncapikafka.internal.endpoint;

import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

import io.github.asyncapikafka.deadletter.DeadLetterAction;
import io.github.asyncapikafka.deadletter.DeadLetterException;
import io.github.asyncapikafka.deadletter.Selection;
import io.github.asyncapikafka.internal.document.Text;
import org.jspecify.annotations.Nullable;

/**
 * Reads the arguments of a request. They arrive as text, since Actuator's own conversion
 * answers 400 without a reason.
 */
final class Arguments {

	private Arguments() {
	}

	/**
	 * Return a selection, given a value or {@code null} for each of its fields in turn.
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
		return Stream.of(DeadLetterAction.Kind.values())
			.filter((kind) -> kind.name().equalsIgnoreCase(action))
			.findFirst()
			.orElseThrow(() -> invalid("action", "replay or discard, or restore", action));
	}

	static boolean isTrue(String name, @Nullable String value) {
		if (value != null && !"true".equalsIgnoreCase(value) && !"false".equalsIgnoreCase(value)) {
			throw invalid(name, "true or false", value);
		}
		return "true".equalsIgnoreCase(value);
	}

	static long whole(String name, @Nullable String value, long fallback) {
		try {
			return (value != null) ? Long.parseLong(value) : fallback;
		}
		catch (NumberFormatException ex) {
			throw invalid(name, "a whole number", value);
		}
	}

	static int small(String name, @Nullable String value, int fallback) {
		return (int) Math.max(Integer.MIN_VALUE, Math.min(Integer.MAX_VALUE, whole(name, value, fallback)));
	}

	static @Nullable Double decimal(String name, @Nullable String value) {
		try {
			return (value != null) ? Double.valueOf(value) : null;
		}
		catch (NumberFormatException ex) {
			throw invalid(name, "a number", value);
		}
	}

	static DeadLetterException invalid(String name, String expected, @Nullable String value) {
		return new DeadLetterException(DeadLetterException.Reason.INVALID_REQUEST, "'%s' must be %s, but is %s."
			.formatted(name, expected, (value != null) ? Text.quote(value) : "missing"));
	}

}
