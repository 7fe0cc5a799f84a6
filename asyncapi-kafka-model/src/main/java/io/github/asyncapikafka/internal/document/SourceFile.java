package io.github.asyncapikafka.internal.document;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.regex.Pattern;

import org.jspecify.annotations.Nullable;

import org.springframework.core.io.ClassPathResource;
import org.springframework.util.ResourceUtils;
import org.springframework.util.StringUtils;

/**
 * A file on the classpath or on disk. Nothing else can be named, so nothing is fetched.
 *
 * @param path its normalized path, which is absolute on disk
 * @param classpath whether it is on the classpath
 */
record SourceFile(String path, boolean classpath) {

	// Two letters at least, so that a Windows drive is no scheme.
	private static final Pattern REMOTE = Pattern.compile("[a-zA-Z][a-zA-Z0-9+.*-]+:|//|\\\\\\\\");

	/**
	 * Return the file that a location or a reference names.
	 * @param name the name
	 * @param base the file that holds the reference, or {@code null} for a location
	 * @return the file
	 * @throws UnreadableException if the name is not that of a local file
	 */
	static SourceFile of(String name, @Nullable SourceFile base) {
		try {
			if (name.startsWith(ResourceUtils.CLASSPATH_URL_PREFIX)) {
				return onClasspath(name.substring(ResourceUtils.CLASSPATH_URL_PREFIX.length()));
			}
			if (name.startsWith(ResourceUtils.FILE_URL_PREFIX)) {
				return onDisk(ResourceUtils.getFile(name).toPath());
			}
			if (REMOTE.matcher(name).lookingAt()) {
				throw new UnreadableException(0, Text.quote(name) + " is not a local file, and nothing is fetched. "
						+ "Copy the file into the application, and name it by a relative path or with 'classpath:'.");
			}
			if (base == null) {
				return onClasspath(name).exists() ? onClasspath(name) : onDisk(Path.of(name));
			}
			String relative = decode(name);
			return base.classpath
					? onClasspath(
							relative.startsWith("/") ? relative : StringUtils.applyRelativePath(base.path, relative))
					: onDisk(Path.of(base.path).resolveSibling(relative));
		}
		catch (FileNotFoundException | InvalidPathException ex) {
			throw new UnreadableException(0,
					Text.quote(name) + " is not a valid path. Remove the characters that a file's name cannot have.");
		}
	}

	static String decode(String text) {
		// Real references hold a bare '%' as they hold bare braces.
		return Text.parse(text, (raw) -> StringUtils.uriDecode(raw, StandardCharsets.UTF_8)).orElse(text);
	}

	private static SourceFile onClasspath(String path) {
		return new SourceFile(new ClassPathResource(path).getPath(), true);
	}

	private static SourceFile onDisk(Path path) {
		return new SourceFile(path.toAbsolutePath().normalize().toString(), false);
	}

	boolean exists() {
		return this.classpath ? new ClassPathResource(this.path).isReadable() : Files.isRegularFile(Path.of(this.path));
	}

	InputStream open() throws IOException {
		return this.classpath ? new ClassPathResource(this.path).getInputStream()
				: Files.newInputStream(Path.of(this.path));
	}

	@Override
	public String toString() {
		return this.classpath ? ResourceUtils.CLASSPATH_URL_PREFIX + this.path : this.path;
	}

}
