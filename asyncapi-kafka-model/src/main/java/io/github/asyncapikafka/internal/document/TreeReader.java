package io.github.asyncapikafka.internal.document;

import java.util.Map;
import java.util.regex.Pattern;

/**
 * Reads one file in its format, and has what reading YAML and reading JSON have in
 * common.
 *
 * @param file the file's name
 * @param limits what all files may use together
 * @param problems is given what is wrong
 */
record TreeReader(String file, Limits limits, Problems problems) {

	private static final Pattern JSON_START = Pattern.compile("\\s*+\\{\\s*+\"");

	Value read(String text) {
		if (this.file.endsWith(".proto")) {
			return Value.scalar(1, text);
		}
		// JSON has its own reader because tabs and some escapes are not YAML.
		boolean json = this.file.endsWith(".json") || this.file.endsWith(".avsc")
				|| JSON_START.matcher(text).lookingAt();
		return json ? new JsonReader(this).read(text) : new YamlReader(this).read(text);
	}

	void put(Map<String, Value> entries, String key, Value value) {
		Value first = entries.putIfAbsent(key, value);
		if (first != null) {
			this.problems.add(this.file, value.line, "Duplicate key " + Text.quote(key) + ", first given on line "
					+ first.line + ". Remove or rename one of them.");
		}
	}

}
