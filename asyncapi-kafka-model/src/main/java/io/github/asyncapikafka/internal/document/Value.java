package io.github.asyncapikafka.internal.document;

import java.util.List;
import java.util.Map;

import org.jspecify.annotations.Nullable;

/**
 * A value as a file holds it. Scalars stay text, so a quoted number equals a bare one.
 * Values are compared by identity, since aliases make the trees below them overlap.
 */
final class Value {

	final int line;

	private final @Nullable Object content;

	/**
	 * Whether this scalar has no quotes, which in a schema tells {@code 1} from
	 * {@code "1"}.
	 */
	final boolean bare;

	private Value(int line, @Nullable Object content, boolean bare) {
		this.line = line;
		this.content = content;
		this.bare = bare;
	}

	static Value scalar(int line, @Nullable String text) {
		return scalar(line, text, false);
	}

	static Value scalar(int line, @Nullable String text, boolean bare) {
		return new Value(line, text, bare);
	}

	static Value list(int line, List<Value> items) {
		return new Value(line, List.copyOf(items), false);
	}

	static Value mapping(int line, Map<String, Value> entries) {
		// Immutable maps are a third of the size, but slow when large.
		return new Value(line, (entries.size() <= 16) ? Map.copyOf(entries) : entries, false);
	}

	Value at(int line) {
		return new Value(line, this.content, this.bare);
	}

	boolean isNull() {
		return this.content == null;
	}

	boolean isMapping() {
		return this.content instanceof Map;
	}

	boolean isList() {
		return this.content instanceof List;
	}

	@Nullable String text() {
		return (this.content instanceof String text) ? text : null;
	}

	@SuppressWarnings("unchecked")
	List<Value> items() {
		return (this.content instanceof List<?> items) ? (List<Value>) items : List.of();
	}

	@SuppressWarnings("unchecked")
	Map<String, Value> entries() {
		return (this.content instanceof Map<?, ?> entries) ? (Map<String, Value>) entries : Map.of();
	}

	String describe() {
		return (this.content instanceof String text) ? Text.quote(text)
				: isList() ? "a list" : isMapping() ? "a mapping" : "empty";
	}

}
