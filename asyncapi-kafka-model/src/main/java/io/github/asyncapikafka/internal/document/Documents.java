package io.github.asyncapikafka.internal.document;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

import org.snakeyaml.engine.v2.api.YamlUnicodeReader;

import org.springframework.util.FileCopyUtils;

/**
 * An application's own documents and the files that they refer to, each read at most
 * once.
 */
public final class Documents {

	/** The spellings of the key for error topics, in a binding and under components. */
	public static final List<String> ERROR_TOPICS = List.of("x-error-topics", "x-errorTopics", "error-topics",
			"errorTopics");

	private static final String LOCATIONS = "asyncapi.kafka.locations";

	private static final List<String> DEFAULT_LOCATIONS = List.of("classpath:asyncapi.yml", "classpath:asyncapi.yaml",
			"classpath:asyncapi.json");

	private final Problems problems = new Problems();

	private final Limits limits = new Limits();

	final References references = new References(this);

	final Set<SourceFile> own = new LinkedHashSet<>();

	private final Map<SourceFile, Optional<Layer>> files = new LinkedHashMap<>();

	private Documents() {
	}

	/**
	 * Read an application's own documents. Other files are read when a value in them is
	 * asked for.
	 * @param locations the documents' locations, or none for the default
	 * @return the documents
	 * @throws InvalidDocumentException if one cannot be read at all
	 */
	public static Documents open(List<String> locations) {
		Documents documents = new Documents();
		(locations.isEmpty() ? documents.defaultLocation() : locations).forEach(documents::addOwn);
		if (documents.roots().size() < Math.max(1, new HashSet<>(locations).size())) {
			documents.problems.throwIfAny();
		}
		return documents;
	}

	private List<String> defaultLocation() {
		List<String> found = DEFAULT_LOCATIONS.stream()
			.filter((name) -> SourceFile.of(name, null).exists())
			.limit(1)
			.toList();
		if (found.isEmpty()) {
			this.problems.add(LOCATIONS, "No document was found at " + String.join(", ", DEFAULT_LOCATIONS)
					+ ". To write one from the application's listeners, run it with --asyncapi.kafka.plan.format=asyncapi"
					+ " --asyncapi.kafka.plan.output=src/main/resources/asyncapi.yml. Otherwise add that file,"
					+ " set this property, or set asyncapi.kafka.enabled=false.");
		}
		return found;
	}

	private void addOwn(String location) {
		try {
			SourceFile source = SourceFile.of(location, null);
			root(source);
			this.own.add(source);
		}
		catch (UnreadableException ex) {
			this.problems.add(LOCATIONS, String.valueOf(ex.getMessage()));
		}
	}

	/**
	 * Return the top of each of the application's own documents.
	 * @return the roots
	 */
	public List<Node> roots() {
		return this.own.stream().flatMap((source) -> root(source).stream()).map((root) -> Node.of(this, root)).toList();
	}

	/**
	 * Return the classpath resources that have been read so far.
	 * @return their paths
	 */
	public List<String> classpathResources() {
		return this.files.keySet().stream().filter(SourceFile::classpath).map(SourceFile::path).toList();
	}

	public Problems problems() {
		return this.problems;
	}

	/**
	 * Return the top of a file.
	 * @param source the file
	 * @return its top, or nothing when a problem has been reported for it
	 * @throws UnreadableException if there is no such file
	 */
	Optional<Layer> root(SourceFile source) {
		return this.files.computeIfAbsent(source, this::read);
	}

	private Optional<Layer> read(SourceFile source) {
		if (!source.exists()) {
			throw new UnreadableException(0,
					"There is no file " + Text.quote(source.toString()) + ". Correct the path, or add the file.");
		}
		String file = source.toString();
		try (InputStream input = source.open()) {
			String text = FileCopyUtils
				.copyToString(new YamlUnicodeReader(new ByteArrayInputStream(this.limits.read(input))));
			return Optional
				.of(new Layer(source, null, "", new TreeReader(file, this.limits, this.problems).read(text)));
		}
		catch (UnreadableException ex) {
			this.problems.add(file, ex.line, String.valueOf(ex.getMessage()));
		}
		catch (CharacterCodingException ex) {
			this.problems.add(file, "The file is not valid UTF-8. Save it as UTF-8.");
		}
		catch (IOException ex) {
			this.problems.add(file, "The file cannot be read (" + ex + "). Check its path and its permissions.");
		}
		return Optional.empty();
	}

}
