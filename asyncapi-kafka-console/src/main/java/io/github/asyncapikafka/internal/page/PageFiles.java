package io.github.asyncapikafka.internal.page;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import org.springframework.core.io.ClassPathResource;

/**
 * Reads the page's files from the jar. Its scripts are ES modules that import each other
 * by name. They are served as one, since the page has a single path, and each request may
 * cost a check of the reader's password.
 */
final class PageFiles {

	private static final String FOLDER = "io/github/asyncapikafka/internal/page/";

	private static final Pattern IMPORT = Pattern.compile("^import (\\{[^}]+}) from '\\./([\\w-]+\\.js)';",
			Pattern.MULTILINE);

	private static final Pattern EXPORT = Pattern.compile("^export ((?:const|function|async function) (\\w+))",
			Pattern.MULTILINE);

	private PageFiles() {
	}

	static String document() {
		return read("page.html");
	}

	static String style() {
		return Stream.of("base.css", "views.css").map(PageFiles::read).collect(Collectors.joining("\n"));
	}

	static String script() {
		Map<String, String> modules = new LinkedHashMap<>();
		link("app.js", modules);
		return "const modules = {};\n" + String.join("\n", modules.values());
	}

	/** Add a module after those that it imports, in a scope of its own. */
	private static void link(String name, Map<String, String> modules) {
		if (modules.containsKey(name)) {
			return;
		}
		String source = read(name);
		IMPORT.matcher(source).results().forEach((imported) -> link(imported.group(2), modules));
		String exports = EXPORT.matcher(source)
			.results()
			.map((exported) -> exported.group(2))
			.collect(Collectors.joining(", "));
		String body = EXPORT.matcher(IMPORT.matcher(source).replaceAll("const $1 = modules['$2'];")).replaceAll("$1");
		modules.put(name, "modules['" + name + "'] = (() => {\n" + body + "return { " + exports + " };\n})();\n");
	}

	private static String read(String name) {
		try {
			return new ClassPathResource(FOLDER + name, PageFiles.class.getClassLoader())
				.getContentAsString(StandardCharsets.UTF_8);
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

}
