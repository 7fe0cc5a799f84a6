package io.github.asyncapikafka.internal.document;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

import tools.jackson.core.JacksonException;
import tools.jackson.core.json.JsonReadFeature;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

import org.springframework.core.io.FileSystemResource;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import org.springframework.util.StringUtils;

/**
 * Finds the {@code .avsc} files near a value. Avro refers to a type by its name alone, so
 * no document says which file has it.
 */
public final class AvroFiles {

	private static final JsonMapper JSON = JsonMapper.builder()
		.enable(JsonReadFeature.ALLOW_JAVA_COMMENTS)
		.enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
		.build();

	private AvroFiles() {
	}

	/**
	 * Read the schemas in the folder of a value's file.
	 * @param node the value
	 * @param deep whether to look in the folders below it too
	 * @return the schemas
	 */
	public static List<JsonNode> near(Node node, boolean deep) {
		SourceFile source = node.definition().source();
		try {
			return (source.classpath() ? onClasspath(source, deep) : onDisk(source, deep)).stream()
				.flatMap(AvroFiles::read)
				.toList();
		}
		catch (IOException | UncheckedIOException ex) {
			node.problem("The Avro files near it cannot be listed (" + ex + "). Check their folder's permissions.");
			return List.of();
		}
	}

	private static List<Resource> onClasspath(SourceFile source, boolean deep) throws IOException {
		return List.of(new PathMatchingResourcePatternResolver()
			.getResources("classpath*:" + StringUtils.applyRelativePath(source.path(), deep ? "**/*.avsc" : "*.avsc")));
	}

	private static List<Resource> onDisk(SourceFile source, boolean deep) throws IOException {
		try (Stream<Path> files = Files.walk(Path.of(source.path()).resolveSibling("."),
				deep ? Integer.MAX_VALUE : 1)) {
			return files.filter((file) -> file.toString().endsWith(".avsc"))
				.sorted()
				.<Resource>map(FileSystemResource::new)
				.toList();
		}
	}

	private static Stream<JsonNode> read(Resource file) {
		try (InputStream input = file.getInputStream()) {
			return Stream.of(JSON.readTree(input));
		}
		catch (IOException | JacksonException ex) {
			// It may be none of the plan's business. If it is, its type is reported as
			// missing.
			return Stream.empty();
		}
	}

}
