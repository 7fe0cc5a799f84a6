package io.github.asyncapikafka.internal.document;

import java.util.List;
import java.util.stream.Collectors;

/**
 * Thrown when the AsyncAPI documents, or the properties that refer to them, have
 * problems.
 */
public class InvalidDocumentException extends RuntimeException {

	private final List<String> problems;

	public InvalidDocumentException(List<String> problems) {
		super(problems.stream()
			.collect(Collectors.joining("\n  - ",
					"The Kafka topology cannot be derived from the AsyncAPI documents:\n\n  - ", "")));
		this.problems = List.copyOf(problems);
	}

	/**
	 * Return the problems, each on one line that starts with its place.
	 * @return the problems
	 */
	public List<String> getProblems() {
		return this.problems;
	}

}
