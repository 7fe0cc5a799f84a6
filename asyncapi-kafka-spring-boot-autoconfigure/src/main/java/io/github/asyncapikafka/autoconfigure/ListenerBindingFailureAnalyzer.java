package io.github.asyncapikafka.autoconfigure;

import io.github.asyncapikafka.retry.ListenerBindingException;

import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;

/**
 * Reports the listeners that cannot keep the document's error handling.
 */
final class ListenerBindingFailureAnalyzer extends AbstractFailureAnalyzer<ListenerBindingException> {

	@Override
	protected FailureAnalysis analyze(Throwable rootFailure, ListenerBindingException cause) {
		return new FailureAnalysis(String.join("\n\n", cause.getProblems()),
				"Change each listener as described, or remove the error topics from its operation.", cause);
	}

}
