package io.github.asyncapikafka.internal.document;

import java.util.Map;
import java.util.regex.Pattern;

/**
 * What reading YAML and reading JSON have in common.
 */
abstract sealed class TreeReader permits YamlReader, JsonReader {

	private static final Pattern JSON_START = Pattern.compile("\\s*+\\{\\s*+\"");

	final Limits limits;

	private final String file;

	private final Problems problems;

	TreeReader(String file, Limits limits, Problems problems) {
		this.file = file;
		this.limits = limits;
		this.problems = problems;
	}

	static Value read(String file, String text, Limits limits, Problems problems) {
		if (file.endsWith(".proto")) {
			return Value.scalar(1, text);
		}
		// JSON has its own reader because tabs and some escapes are not YAML.
		boolean json = file.endsWith(".json") || file.endsWith(".avsc") || JSON_START.matcher(text).lookingAt();
		return (json ? new JsonReader(file, limits, problems) : new YamlReader(file, limits, problems)).read(text);
	}

	abstract Value read(String text);

	void put(Map<String, Value> entries, String key, Value value) {
		Value first = entries.putIfAbsent(key, value);
		if (first != null) {
			this.problems.add(this.file, value.line(), "Duplicate key " + Text.quote(key) + ", first given on line "
					+ first.line() + ". Remove or rename one of them.");
		}
	}

}
