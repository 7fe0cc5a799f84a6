package io.github.asyncapikafka.autoconfigure;

import io.github.asyncapikafka.internal.document.InvalidDocumentException;

import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;

/**
 * Lists the problems of an {@link InvalidDocumentException} without a stack trace.
 */
class InvalidDocumentFailureAnalyzer extends AbstractFailureAnalyzer<InvalidDocumentException> {

	@Override
	protected FailureAnalysis analyze(Throwable rootFailure, InvalidDocumentException cause) {
		return new FailureAnalysis(cause.getMessage(),
				"Correct each problem above. To check the result without a broker, "
						+ "run the application with --asyncapi.kafka.plan.format=text.",
				cause);
	}

}
