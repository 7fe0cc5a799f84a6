package io.github.asyncapikafka.autoconfigure;

import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import io.github.asyncapikafka.cluster.StartupCheckException;

import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;

/**
 * Reports why the startup check refused to start, and what to do about it.
 */
final class StartupCheckFailureAnalyzer extends AbstractFailureAnalyzer<StartupCheckException> {

	@Override
	protected FailureAnalysis analyze(Throwable rootFailure, StartupCheckException cause) {
		List<StartupCheckException> all = Stream.concat(Stream.of(cause), Stream.of(cause.getSuppressed()))
			.filter(StartupCheckException.class::isInstance)
			.map(StartupCheckException.class::cast)
			.toList();
		return new FailureAnalysis(join(all, StartupCheckException::getDescription),
				join(all, StartupCheckException::getAction), cause);
	}

	private static String join(List<StartupCheckException> all, Function<StartupCheckException, String> part) {
		return all.stream().map(part).collect(Collectors.joining("\n\n"));
	}

}
