package io.github.asyncapikafka.guide;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/**
 * A fenced block of code in a Markdown page.
 *
 * @param language the word after its opening fence
 * @param code its lines
 */
public record Block(String language, String code) {

	private static final Pattern FENCED = Pattern.compile("^```(\\w+)\\R(.*?)^```$",
			Pattern.MULTILINE | Pattern.DOTALL);

	public static List<Block> in(Path page) throws IOException {
		return FENCED.matcher(Files.readString(page))
			.results()
			.map((match) -> new Block(match.group(1), match.group(2)))
			.toList();
	}

}
