package io.github.asyncapikafka.cluster;

import java.util.List;
import java.util.Objects;

import io.github.asyncapikafka.internal.inspection.Finding;
import org.jspecify.annotations.Nullable;

/**
 * A reason why the application must not start, with the way out.
 *
 * @since 0.1.0
 */
public abstract class StartupCheckException extends RuntimeException {

	private final String description;

	private final String action;

	StartupCheckException(String description, String action, @Nullable Throwable cause) {
		super(description + "\n\n" + action, cause);
		this.description = description;
		this.action = action;
	}

	StartupCheckException(String heading, List<Finding> findings, String action) {
		this(heading + indented(findings.stream().map(Finding::problem).toList()),
				action + indented(findings.stream().map(Finding::command).filter(Objects::nonNull).toList()), null);
	}

	private static String indented(List<String> lines) {
		return lines.isEmpty() ? "" : "\n\n    " + String.join("\n    ", lines);
	}

	/**
	 * Return what is wrong.
	 * @return the description
	 */
	public String getDescription() {
		return this.description;
	}

	/**
	 * Return what to do about it.
	 * @return the action
	 */
	public String getAction() {
		return this.action;
	}

}
