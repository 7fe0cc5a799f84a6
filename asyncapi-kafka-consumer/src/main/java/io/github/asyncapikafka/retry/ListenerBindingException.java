package io.github.asyncapikafka.retry;

import java.util.List;

/**
 * Thrown at startup for listeners that cannot keep the document's error handling.
 *
 * @since 0.1.0
 */
public final class ListenerBindingException extends RuntimeException {

	private final List<String> problems;

	public ListenerBindingException(List<String> problems) {
		super(String.join("\n", problems));
		this.problems = List.copyOf(problems);
	}

	/**
	 * Return the problems, each naming the listener, the reason and the way out.
	 * @return the problems
	 */
	public List<String> getProblems() {
		return this.problems;
	}

}
