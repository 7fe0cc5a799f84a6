package io.github.asyncapikafka.internal.firstdocument;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.document.Text;

/**
 * YAML with comments, which Jackson cannot write.
 */
final class YamlText {

	private static final int WIDTH = 100;

	private static final Pattern PLAIN = Pattern
		.compile("(?!(?i:y|n|yes|no|on|off|true|false|null)$)[A-Za-z][\\w. -]*+(?<! )");

	private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{C}\\p{Z}&&[^ ]]");

	private final StringBuilder lines = new StringBuilder();

	/** Add a line, in which all of the user's text has been through {@link #text}. */
	void line(int depth, String line) {
		this.lines.append("  ".repeat(depth)).append(line).append('\n');
	}

	/** Add a comment, on as many lines as it takes. */
	void comment(int depth, String comment) {
		StringBuilder line = new StringBuilder("#");
		// Text.printable keeps what Unicode has not assigned, which YAML partly forbids
		for (String word : Text.printable(comment).replaceAll("\\p{Cn}", "?").split(" ")) {
			if (line.length() > 1 && 2 * depth + line.length() + word.length() >= WIDTH) {
				line(depth, line.toString());
				line.setLength(1);
			}
			line.append(' ').append(word);
		}
		line(depth, line.toString());
	}

	/** Return a scalar that reads back as the same string, with quotes where needed. */
	static String text(String value) {
		if (PLAIN.matcher(value).matches()) {
			return value;
		}
		if (!UNPRINTABLE.matcher(value).find()) {
			return "'" + value.replace("'", "''") + "'";
		}
		return '"' + UNPRINTABLE.matcher(value.replace("\\", "\\\\").replace("\"", "\\\"")).replaceAll((match) -> {
			int character = match.group().codePointAt(0);
			return (Character.isBmpCodePoint(character) ? "\\\\u%04X" : "\\\\U%08X").formatted(character);
		}) + '"';
	}

	static String list(Stream<String> items) {
		return items.collect(Collectors.joining(", ", "[", "]"));
	}

	static String mapping(List<String> entries) {
		return entries.isEmpty() ? "{}" : "{ " + String.join(", ", entries) + " }";
	}

	@Override
	public String toString() {
		return this.lines.toString();
	}

}
