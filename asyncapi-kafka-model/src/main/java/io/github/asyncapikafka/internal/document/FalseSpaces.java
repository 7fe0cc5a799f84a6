package io.github.asyncapikafka.internal.document;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;

/**
 * Finds characters that look like a space, or like nothing, but are letters to a parser.
 * Text that is pasted from a web page has them. In prose they do no harm. In YAML's
 * syntax they give an error on some other line, or silently another tree.
 */
final class FalseSpaces {

	private static final String ONE = "[\\p{Zs}\\u200B\\u2060\\uFEFF&&[^ ]]";

	private static final Pattern ANY = Pattern.compile(ONE);

	// The first two alternatives pass over those that follow a word or start a value.
	private static final Pattern SUSPECT = Pattern
		.compile("[\\p{L}\\p{N}.!?)] *+%1$s++(?!:)|: ++%1$s++(?=[\\p{L}\\p{N}])|(%1$s)".formatted(ONE));

	private final List<Suspect> suspects = new ArrayList<>();

	private final List<Suspect> inSyntax = new ArrayList<>();

	private final String text;

	/**
	 * Read a text as it looks, to learn which of its false spaces are not in a value.
	 * @param text the YAML
	 */
	FalseSpaces(String text) {
		this.text = text;
		if (!ANY.matcher(text).find()) {
			return;
		}
		int[] asItLooks = mend();
		try {
			int end = 0;
			int next = 0;
			for (Event event : YamlReader.events(new String(asItLooks, 0, asItLooks.length))) {
				if (event instanceof ScalarEvent || event.getEventId() == Event.ID.StreamEnd) {
					next = blame(asItLooks, next, end, event.getStartMark().orElseThrow().getIndex());
					end = event.getEndMark().orElseThrow().getIndex();
				}
			}
		}
		catch (YamlEngineException | IllegalArgumentException ex) {
			// Plain spaces would not help, so the parser's own message is the better one.
			this.suspects.clear();
			this.inSyntax.clear();
		}
	}

	static Optional<String> describe(String text) {
		return ANY.matcher(text).results().findFirst().map((match) -> describe(match.group().charAt(0)));
	}

	private static String describe(char character) {
		return "Has a %s (U+%04X), as text from a web page may. %s".formatted(
				Character.getName(character).toLowerCase(Locale.ROOT), (int) character,
				Character.isSpaceChar(character) ? "Replace it with a plain space, or remove it." : "Remove it.");
	}

	// Code points, since the parser counts in them.
	private int[] mend() {
		StringBuilder mended = new StringBuilder();
		int from = 0;
		int position = 0;
		for (MatchResult match : SUSPECT.matcher(this.text)
			.results()
			.filter((each) -> each.group(1) != null)
			.toList()) {
			mended.append(this.text, from, match.start());
			position += this.text.codePointCount(from, match.start());
			this.suspects.add(new Suspect(match.start(), position));
			if (Character.isSpaceChar(match.group().charAt(0))) {
				mended.append(' ');
				position++;
			}
			from = match.end();
		}
		return mended.append(this.text, from, this.text.length()).codePoints().toArray();
	}

	// Between two values there is only syntax and comments.
	private int blame(int[] asItLooks, int first, int gapStart, int gapEnd) {
		int next = first;
		int position = gapStart;
		boolean comment = false;
		for (; next < this.suspects.size() && this.suspects.get(next).position() <= gapEnd; next++) {
			Suspect suspect = this.suspects.get(next);
			for (; position < suspect.position(); position++) {
				comment = asItLooks[position] == '#' || (comment && asItLooks[position] != '\n');
			}
			if (suspect.position() >= gapStart && !comment) {
				this.inSyntax.add(suspect);
			}
		}
		return next;
	}

	void refuseInSyntax() {
		refuse(this.inSyntax.stream().findFirst());
	}

	/**
	 * Take the blame for a syntax error that plain spaces would have avoided.
	 * @param line where the parser stopped
	 */
	void refuseBefore(int line) {
		int end = Stream.of(this.text.split("\n")).limit(line).mapToInt((each) -> each.length() + 1).sum();
		refuse(this.suspects.stream().filter((suspect) -> suspect.index() < end).reduce((earlier, later) -> later));
	}

	private void refuse(Optional<Suspect> culprit) {
		culprit.map(Suspect::index).ifPresent((index) -> {
			throw new UnreadableException((int) this.text.substring(0, index + 1).lines().count(),
					describe(this.text.charAt(index)));
		});
	}

	/**
	 * A false space that may stand in the syntax.
	 *
	 * @param index where it is in the text
	 * @param position where it is in the text as it looks
	 */
	private record Suspect(int index, int position) {
	}

}
