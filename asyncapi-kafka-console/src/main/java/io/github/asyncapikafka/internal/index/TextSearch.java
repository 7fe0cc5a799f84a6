package io.github.asyncapikafka.internal.index;

import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import org.jspecify.annotations.Nullable;

/**
 * Looks for an exact text, which may have been copied from a page that lays it out in
 * another way. So white space between the tokens of JSON does not count, and a space in
 * the search matches a line break.
 */
public final class TextSearch {

	private static final String PUNCTUATION = "{}[],:";

	/**
	 * Punctuation outside strings is replaced with these code points, which are no
	 * characters.
	 */
	private static final char FIRST_STAND_IN = '\uFDD0';

	private static final Pattern BETWEEN_WORDS = Pattern.compile("[\\s{}\\[\\],:]+");

	private static final Pattern INNER_SPACE = Pattern.compile("(?<=\\S)\\s++(?=\\S)");

	private static final Pattern JSON = Pattern.compile("\\s*+[{\\[]");

	/** A pattern of more words could overflow the stack. */
	private static final int MOST_WORDS = 300;

	private final String part;

	/** Every match has this word, so most texts need no closer look. */
	private final String longestWord;

	/** The part as JSON, if it begins outside a string and if it begins inside one. */
	private final List<String> asJson;

	private final @Nullable Pattern acrossLines;

	public TextSearch(String part) {
		this.part = part;
		this.longestWord = BETWEEN_WORDS.splitAsStream(part).max(Comparator.comparingInt(String::length)).orElse("");
		this.asJson = Stream.of(false, true)
			.map((inString) -> compact(part, inString))
			.filter((json) -> json.chars().anyMatch(TextSearch::isStandIn))
			.toList();
		long spaces = INNER_SPACE.matcher(part).results().count();
		this.acrossLines = (spaces > 0 && spaces < MOST_WORDS) ? acrossLines(part) : null;
	}

	private static Pattern acrossLines(String part) {
		StringBuilder pattern = new StringBuilder();
		Matcher space = INNER_SPACE.matcher(part);
		int end = 0;
		while (space.find()) {
			pattern.append(Pattern.quote(part.substring(end, space.start())))
				.append("(?:" + Pattern.quote(space.group()) + "|[ \\t]*+[\\r\\n]\\s*+)");
			end = space.end();
		}
		return Pattern.compile(pattern + Pattern.quote(part.substring(end)));
	}

	public boolean isIn(@Nullable String text) {
		if (text == null || !text.contains(this.longestWord)) {
			return false;
		}
		if (text.contains(this.part) || (this.acrossLines != null && this.acrossLines.matcher(text).find())) {
			return true;
		}
		return !this.asJson.isEmpty() && JSON.matcher(text).lookingAt()
				&& this.asJson.stream().anyMatch(compact(text, false)::contains);
	}

	/**
	 * Drop the white space outside strings, and tell the punctuation there from that
	 * within.
	 */
	private static String compact(String json, boolean beginsInString) {
		StringBuilder compact = new StringBuilder(json.length());
		boolean inString = beginsInString;
		boolean escaped = false;
		for (char next : json.toCharArray()) {
			int punctuation = inString ? -1 : PUNCTUATION.indexOf(next);
			if (inString || !Character.isWhitespace(next)) {
				compact.append((punctuation >= 0) ? (char) (FIRST_STAND_IN + punctuation) : next);
			}
			inString ^= next == '"' && !escaped;
			escaped = inString && !escaped && next == '\\';
		}
		return compact.toString();
	}

	private static boolean isStandIn(int character) {
		return character >= FIRST_STAND_IN && character < FIRST_STAND_IN + PUNCTUATION.length();
	}

}
