package io.github.asyncapikafka.internal.container;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * The class of each of Spring Kafka's container settings, as {@code docs/container.md}
 * gives it.
 */
public final class ContainerSettings {

	private static final Pattern NAME = Pattern.compile("`(\\w+)`");

	private ContainerSettings() {
	}

	public static Set<String> honoured() {
		return Set.copyOf(under("Honoured"));
	}

	/**
	 * Return the names in the first column of the table under a heading.
	 */
	static List<String> under(String heading) {
		try {
			return Files.readAllLines(Path.of("../docs/container.md"))
				.stream()
				.dropWhile((line) -> !line.equals("### " + heading))
				.skip(1)
				.takeWhile((line) -> !line.startsWith("#"))
				.filter((line) -> line.startsWith("|"))
				.flatMap((row) -> NAME.matcher(row.split("\\|")[1]).results())
				.map((name) -> name.group(1))
				.toList();
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

}
