package io.github.asyncapikafka.deadletter;

import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

import io.github.asyncapikafka.internal.document.Text;

/**
 * Chooses dead letters. All fields that are given must match. They have the names and the
 * text that they have over HTTP.
 *
 * @param fields the value of each field that is given
 * @since 0.2.0
 */
public record Selection(Map<String, String> fields) {

	/** The names of the fields. */
	public static final List<String> FIELDS = List.of("exception", "message", "key", "contains", "from", "to",
			"offsets", "state", "snapshot", "cause", "takenBy");

	/** Every pending letter, or for a restore every discarded one. */
	public static final Selection ALL = new Selection(Map.of());

	private static final int MAX_LENGTH = 100_000;

	/**
	 * Create a selection.
	 * @throws DeadLetterException if a field is unknown or empty
	 */
	public Selection {
		fields = Collections.unmodifiableMap(new TreeMap<>(fields));
		fields.forEach((name, value) -> {
			if (!FIELDS.contains(name)) {
				throw DeadLetterException
					.invalid("A selection has no field " + Text.quote(name) + ". Use " + FIELDS + ".");
			}
			DeadLetterException.checkText(name, value);
			// An unset variable in a script must not select everything
			if ((value.isEmpty() && !name.equals("key")) || (value.length() > MAX_LENGTH && !name.equals("snapshot"))) {
				throw DeadLetterException.invalid("'" + name + "' must have from 1 to " + MAX_LENGTH + " characters.");
			}
		});
	}

	/**
	 * Select by the full or simple class name of the listener's exception or the root
	 * cause.
	 */
	public Selection exception(String className) {
		return with("exception", className);
	}

	/** Select by a part of the failure's message. */
	public Selection message(String part) {
		return with("message", part);
	}

	/** Select by the whole key: its text, or its base64 if it is not text. */
	public Selection key(String key) {
		return with("key", key);
	}

	/** Select by a part of the value. */
	public Selection contains(String part) {
		return with("contains", part);
	}

	/** Select what reached the DLQ at or after a time. */
	public Selection from(Instant time) {
		return with("from", time.toString());
	}

	/** Select what reached the DLQ at or before a time. */
	public Selection to(Instant time) {
		return with("to", time.toString());
	}

	/** Select by positions in the DLQ, as {@code 0:17,1:20-30}. */
	public Selection offsets(String positions) {
		return with("offsets", positions);
	}

	public Selection state(DeadLetter.State state) {
		return with("state", Text.lowerCase(state));
	}

	/**
	 * Select waiting records by what they wait for.
	 * @since 0.3.0
	 */
	public Selection waitingFor(WaitingRecord.State state) {
		return with("state", Text.lowerCase(state));
	}

	/** Select what a dry run counted, and no action has taken since. */
	public Selection snapshot(String token) {
		return with("snapshot", token);
	}

	/**
	 * Select the letters that an action was the last to take.
	 * @param actionId {@link DeadLetterAction#id()}
	 * @return the narrower selection
	 * @since 0.3.0
	 */
	public Selection takenBy(String actionId) {
		return with("takenBy", actionId);
	}

	private Selection with(String name, String value) {
		Map<String, String> fields = new HashMap<>(this.fields);
		fields.put(name, value);
		return new Selection(fields);
	}

	/** Return text that is fit for a log, and so has nothing of a record. */
	@Override
	public String toString() {
		Map<String, String> shown = new TreeMap<>(this.fields);
		shown.replaceAll((name, value) -> Set.of("key", "contains", "message", "snapshot").contains(name) ? "..."
				: Text.quote(value));
		return shown.toString();
	}

}
