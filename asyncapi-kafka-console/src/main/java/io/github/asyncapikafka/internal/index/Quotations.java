package io.github.asyncapikafka.internal.index;

import java.util.Comparator;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * The hidden parts of one record. A failure often quotes its record, so they are hidden
 * in its message and trace too, but not where they only happen to occur.
 */
final class Quotations {

	/**
	 * A shorter part, such as a header of one digit, is quoted only where it stands
	 * alone.
	 */
	private static final int DISTINCTIVE_LENGTH = 4;

	private static final String FRAME = "\tat ";

	private static final Pattern OMITTED_FRAMES = Pattern.compile("\\t\\.\\.\\. \\d+ more\\s*");

	/**
	 * What is shown in place of each part. The longest comes first, since it may hold
	 * others.
	 */
	private final Map<String, String> masks = new TreeMap<>(
			Comparator.comparingInt(String::length).reversed().thenComparing(Comparator.naturalOrder()));

	void add(String part, String mask) {
		this.masks.put(part, mask);
	}

	boolean isEmpty() {
		return this.masks.isEmpty();
	}

	/**
	 * Hide the parts in a text.
	 * @param message the failure's message, whose lines are never taken for stack frames
	 */
	String hideIn(String text, String message) {
		String shown = text;
		for (Map.Entry<String, String> mask : this.masks.entrySet()) {
			shown = mask.getKey().isEmpty() ? shown : hide(shown, mask.getKey(), mask.getValue(), message);
		}
		return shown;
	}

	private static String hide(String text, String part, String mask, String message) {
		StringBuilder shown = new StringBuilder();
		int copied = 0;
		int start = text.indexOf(part);
		while (start >= 0) {
			int end = start + part.length();
			boolean inWord = part.length() < DISTINCTIVE_LENGTH && (isInWord(text, start - 1) || isInWord(text, end));
			if (!inWord && !isInFrame(text, start, end, message)) {
				shown.append(text, copied, start).append(mask);
				copied = end;
			}
			start = text.indexOf(part, Math.max(copied, start + 1));
		}
		return shown.append(text, copied, text.length()).toString();
	}

	private static boolean isInWord(String text, int index) {
		return index >= 0 && index < text.length() && Character.isLetterOrDigit(text.charAt(index));
	}

	private static boolean isInFrame(String text, int start, int end, String message) {
		int lineEnd = (text.indexOf('\n', start) >= 0) ? text.indexOf('\n', start) : text.length();
		String line = text.substring(text.lastIndexOf('\n', start - 1) + 1, lineEnd);
		boolean frame = (line.startsWith(FRAME) && Signature.isWholeFrame(line))
				|| OMITTED_FRAMES.matcher(line).matches();
		return frame && end <= lineEnd && !message.contains(line);
	}

}
