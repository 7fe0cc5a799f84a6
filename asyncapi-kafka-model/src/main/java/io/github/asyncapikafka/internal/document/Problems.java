package io.github.asyncapikafka.internal.document;

import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Collects what is wrong, so that all of it is reported at once.
 */
public final class Problems {

	private static final int MAX_PROBLEMS = 200;

	private final Set<Problem> problems = new TreeSet<>(
			Comparator.comparing(Problem::origin).thenComparingInt(Problem::line).thenComparing(Problem::message));

	private final Set<String> warnings = new TreeSet<>();

	/**
	 * Report a problem that has no place in a file.
	 * @param origin the property or file at fault
	 * @param message the cause and the fix
	 */
	public void add(String origin, String message) {
		add(origin, 0, message);
	}

	void add(String file, int line, String message) {
		this.problems.add(new Problem(file, line, message));
		if (this.problems.size() >= MAX_PROBLEMS) {
			throw new InvalidDocumentException(Stream
				.concat(lines(), Stream.of("Reading stopped after " + MAX_PROBLEMS + " problems. There may be more."))
				.toList());
		}
	}

	public void warn(String message) {
		this.warnings.add(Text.printable(message));
	}

	public List<String> warnings() {
		return List.copyOf(this.warnings);
	}

	public void throwIfAny() {
		if (!this.problems.isEmpty()) {
			throw new InvalidDocumentException(lines().toList());
		}
	}

	private Stream<String> lines() {
		return this.problems.stream()
			.map((problem) -> problem.origin() + ((problem.line() > 0) ? ":" + problem.line() : "") + ": "
					+ problem.message())
			.map(Text::printable);
	}

	private record Problem(String origin, int line, String message) {
	}

}
