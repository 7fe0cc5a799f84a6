package io.github.asyncapikafka.guide;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import org.yaml.snakeyaml.Yaml;

/**
 * Writes the guide's examples out as the files of one application, which the build then
 * compiles and tests. Each Java block is a source file. The blocks of
 * {@code asyncapi.yml} are merged, and those of SQL joined. A page's properties become a
 * profile with the page's name.
 */
public final class Examples {

	private static final Pattern TYPE = Pattern.compile("\\Apackage (.+?);.*?^(?:public )?(?:class|record) (\\w+)",
			Pattern.MULTILINE | Pattern.DOTALL);

	private Examples() {
	}

	/**
	 * Write the files.
	 * @param args the directories of the guide, the sources and the resources
	 */
	public static void main(String[] args) throws IOException {
		Path sources = Path.of(args[1]);
		Path resources = Path.of(args[2]);
		Map<Object, Object> document = new LinkedHashMap<>();
		StringBuilder schema = new StringBuilder();
		for (Path page : pages(Path.of(args[0]))) {
			StringBuilder properties = new StringBuilder();
			for (Block block : Block.in(page)) {
				switch (block.language()) {
					case "java" -> write(sources.resolve(fileName(block, page)), block.code());
					case "properties" -> properties.append(block.code());
					case "sql" -> schema.append(block.code());
					case "yaml" -> {
						if (block.code().startsWith("# src/main/resources/asyncapi.yml")) {
							merge(document, new Yaml().load(block.code()));
						}
					}
					default -> {
					}
				}
			}
			String profile = page.getFileName().toString().replace(".md", "");
			write(resources.resolve("application-" + profile + ".properties"), properties.toString());
		}
		write(resources.resolve("asyncapi.yml"), new Yaml().dump(document));
		write(resources.resolve("schema.sql"), schema.toString());
	}

	private static List<Path> pages(Path guide) throws IOException {
		try (Stream<Path> files = Files.list(guide)) {
			return files.filter((file) -> file.toString().endsWith(".md")).sorted().toList();
		}
	}

	private static String fileName(Block block, Path page) {
		Matcher type = TYPE.matcher(block.code());
		if (!type.find()) {
			throw new IllegalStateException(page + " has a Java example without a package or a type:\n" + block.code());
		}
		return type.group(1).replace('.', '/') + "/" + type.group(2) + ".java";
	}

	private static Map<Object, Object> merge(Map<Object, Object> target, Map<?, ?> addition) {
		addition.forEach((key, value) -> target.merge(key, value,
				(first, second) -> merge(new LinkedHashMap<>((Map<?, ?>) first), (Map<?, ?>) second)));
		return target;
	}

	private static void write(Path file, String text) throws IOException {
		// A file that is written again would be compiled again
		if (!Files.exists(file) || !Files.readString(file).equals(text)) {
			Files.createDirectories(file.getParent());
			Files.writeString(file, text);
		}
	}

}
