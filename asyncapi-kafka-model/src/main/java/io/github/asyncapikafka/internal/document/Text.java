package io.github.asyncapikafka.internal.document;

import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import org.jspecify.annotations.Nullable;

/**
 * Puts users' text into messages, and finds what they meant by it.
 */
public final class Text {

	private static final int MAX_QUOTED = 300;

	private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Cs}\\p{Z}&&[^ ]]");

	private Text() {
	}

	/**
	 * Quote a value, cutting it short when it is too long to read.
	 * @param value the value
	 * @return the value on one line, in quotes
	 */
	public static String quote(String value) {
		return "'" + printable((value.length() > MAX_QUOTED) ? value.substring(0, MAX_QUOTED) + "..." : value) + "'";
	}

	/**
	 * Spell out line breaks and other characters that cannot be seen.
	 * @param text the text
	 * @return the text on one line
	 */
	public static String printable(String text) {
		return UNPRINTABLE.matcher(text).replaceAll((match) -> "<U+%04X>".formatted(match.group().codePointAt(0)));
	}

	/**
	 * Suggest what an unknown name should have been.
	 * @param name the unknown name
	 * @param known the names that are known
	 * @return a sentence
	 */
	public static String suggest(String name, Collection<String> known) {
		if (known.isEmpty()) {
			return "There are none.";
		}
		String nearest = Collections.min(known,
				Comparator.<String>comparingInt((candidate) -> distance(name, candidate))
					.thenComparing(Comparator.naturalOrder()));
		return "Did you mean " + quote(nearest) + "?";
	}

	/**
	 * Return whether a name looks like a misspelling of another.
	 * @param name the name as written
	 * @param known a known name
	 * @return whether at most two edits lie between them
	 */
	public static boolean resembles(String name, String known) {
		return distance(name.replaceFirst("^x-", ""), known.replaceFirst("^x-", "")) <= 2;
	}

	private static int distance(String left, String right) {
		String a = stem(left);
		String b = stem(right);
		int[] row = IntStream.rangeClosed(0, b.length()).toArray();
		for (int i = 1; i <= a.length(); i++) {
			int diagonal = row[0];
			row[0] = i;
			for (int j = 1; j <= b.length(); j++) {
				int replaced = diagonal + ((a.charAt(i - 1) == b.charAt(j - 1)) ? 0 : 1);
				diagonal = row[j];
				row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
			}
		}
		return row[b.length()];
	}

	private static String stem(String name) {
		return name.substring(0, Math.min(name.length(), 100)).toLowerCase(Locale.ROOT);
	}

	/** Return the constant that a user's text names, in whatever case. */
	public static <E extends Enum<E>> Optional<E> constant(E[] constants, @Nullable String text) {
		return Stream.of(constants).filter((constant) -> constant.name().equalsIgnoreCase(text)).findFirst();
	}

	/**
	 * Return what a parser makes of a user's text, unless there is none or it is refused.
	 */
	public static <T> Optional<T> parse(@Nullable String text, Function<String, T> parser) {
		try {
			return Optional.ofNullable(text).map(parser);
		}
		catch (IllegalArgumentException | ArithmeticException ex) {
			return Optional.empty();
		}
	}

	/** Return a constant as documents, JSON and messages spell it. */
	public static String lowerCase(Enum<?> constant) {
		return constant.name().toLowerCase(Locale.ROOT);
	}

}
