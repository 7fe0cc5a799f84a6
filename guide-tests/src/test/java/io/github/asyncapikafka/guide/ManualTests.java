package io.github.asyncapikafka.guide;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Checks the manual's links, and what the README repeats of the guide.
 */
class ManualTests {

	private static final Path ROOT = Path.of("..");

	private static final Pattern CODE = Pattern.compile("^ *```.*?^ *```$", Pattern.MULTILINE | Pattern.DOTALL);

	private static final Pattern LINK = Pattern.compile("\\]\\((?!https?:)([^)#]*)(?:#([^)]+))?\\)");

	private static final Pattern HEADING = Pattern.compile("^#+ (.+)$", Pattern.MULTILINE);

	@Test
	void linksLeadToFilesAndHeadings() throws IOException {
		List<String> broken = new ArrayList<>();
		for (Path page : Stream
			.concat(pages().stream(), Stream.of(ROOT.resolve("README.md"), ROOT.resolve("CHANGELOG.md")))
			.toList()) {
			for (MatchResult link : LINK.matcher(prose(page)).results().toList()) {
				Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
				if (!Files.exists(target) || (link.group(2) != null && !anchors(target).contains(link.group(2)))) {
					broken.add(ROOT.relativize(page) + link.group());
				}
			}
		}
		assertThat(broken).isEmpty();
	}

	@Test
	void indexHasEveryPage() throws IOException {
		Path index = ROOT.resolve("docs/README.md");
		Stream<Path> listed = LINK.matcher(prose(index)).results().map((link) -> index.resolveSibling(link.group(1)));
		assertThat(Stream.concat(listed, Stream.of(index))).containsAll(pages());
	}

	@Test
	void readmeHasTheDocumentThatTheGuideRuns() throws IOException {
		assertThat(Block.in(ROOT.resolve("README.md"))).filteredOn((block) -> block.language().equals("yaml"))
			.singleElement()
			.isIn(Block.in(ROOT.resolve("docs/guide/start.md")));
	}

	private static List<Path> pages() throws IOException {
		try (Stream<Path> files = Files.walk(ROOT.resolve("docs"))) {
			return files.filter((file) -> file.toString().endsWith(".md")).toList();
		}
	}

	private static String prose(Path page) throws IOException {
		return CODE.matcher(Files.readString(page)).replaceAll("");
	}

	/**
	 * Return the anchors that GitHub gives a page's headings.
	 */
	private static List<String> anchors(Path page) throws IOException {
		return HEADING.matcher(prose(page))
			.results()
			.map((heading) -> heading.group(1).toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").replace(' ', '-'))
			.toList();
	}

}
