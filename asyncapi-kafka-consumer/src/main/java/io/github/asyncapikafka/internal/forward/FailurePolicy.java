package io.github.asyncapikafka.internal.forward;

import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Set;

import io.github.asyncapikafka.retry.CallTimeoutException;
import io.github.asyncapikafka.retry.FailureClassifier;
import io.github.asyncapikafka.retry.InvalidPayloadException;
import io.github.asyncapikafka.retry.RetryAfterException;
import io.github.asyncapikafka.retry.Verdict;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.SerializationException;

import org.springframework.kafka.listener.ExceptionClassifier;
import org.springframework.kafka.retrytopic.DestinationTopic;
import org.springframework.util.ConcurrentReferenceHashMap;

/**
 * Gives each failure of an operation its verdict, from that failure alone. The
 * application's classifiers are asked first, then its properties, then the default list.
 *
 * @param settings the operation's properties
 * @param rules the exceptions that its retry configuration lists
 */
public record FailurePolicy(CallRules settings, DestinationTopic rules) {

	private static final Log logger = LogFactory.getLog(FailurePolicy.class);

	/** The classifiers whose own failure has been logged. */
	private static final Set<Class<?>> reported = Collections.newSetFromMap(new ConcurrentReferenceHashMap<>());

	private static final List<Class<? extends Throwable>> FATAL = List
		.copyOf(ExceptionClassifier.defaultFatalExceptionsList());

	/**
	 * What Confluent's deserializers throw for a registry that is overloaded or refuses
	 * them.
	 */
	private static final List<Class<? extends Throwable>> REGISTRY_FAILURES = List.of(RetriableException.class,
			org.apache.kafka.common.errors.AuthenticationException.class,
			org.apache.kafka.common.errors.AuthorizationException.class);

	/** No rule can name this, so it shows what a configuration does by default. */
	private static final Throwable UNLISTED = new Throwable(null, null, false, false) {
	};

	Verdict verdict(OperationAttempt attempt, ConsumerRecord<?, ?> record, Failure failure,
			Unavailability unavailability) {
		if (failure.own() instanceof InvalidPayloadException) {
			// No wait or further attempt could change its bytes
			return Verdict.deadLetter();
		}
		for (FailureClassifier classifier : this.settings.classifiers().get()) {
			try {
				Verdict verdict = classifier.classify(attempt.operation(), record, attempt.number(), failure.own());
				if (verdict != null) {
					return verdict;
				}
			}
			catch (Exception | Error ex) {
				Failure.rethrowIfFatal(ex);
				if (reported.add(classifier.getClass())) {
					logger.warn("%s has thrown, which counts as no opinion. This is logged once.\n%s"
						.formatted(classifier.getClass().getName(), Failure.of(ex).traceWithoutMessages()));
				}
			}
		}
		return verdict(failure, unavailability);
	}

	/**
	 * Return whether the properties and the default list take an exception for something
	 * unavailable.
	 * @param exception the exception
	 * @return whether they do
	 */
	public boolean isUnavailable(Throwable exception) {
		Failure failure = Failure.of(exception);
		return verdict(failure, Unavailability.of(failure)).kind() == Verdict.Kind.UNAVAILABLE;
	}

	private Verdict verdict(Failure failure, Unavailability unavailability) {
		boolean retriesUnlisted = this.rules.shouldRetryOn(0, UNLISTED);
		boolean listed = false;
		boolean unreadable = false;
		for (Throwable cause : failure.causes()) {
			if (cause instanceof RetryAfterException asked) {
				return Verdict.retryAfter(asked.getDelay());
			}
			if (isAny(this.settings.nonRetryable(), cause)) {
				return Verdict.deadLetter();
			}
			if (cause instanceof CallTimeoutException) {
				// What the interrupt has made the listener throw says nothing
				return this.settings.outages() ? Verdict.unavailable() : Verdict.retry();
			}
			unreadable |= isAny(FATAL, cause);
			// Attempt 0, or a chain without retry topics would refuse every exception
			listed |= !isAny(FATAL, cause) && Boolean.valueOf(!retriesUnlisted)
				.equals(Failure.ask(cause, (each) -> this.rules.shouldRetryOn(0, each)));
		}
		if (listed && retriesUnlisted) {
			return Verdict.deadLetter();
		}
		boolean retryable = listed || retriesUnlisted;
		Duration retryAfter = unavailability.retryAfter();
		// A call that has timed out may have taken effect
		if (this.settings.outages() && (isListedOutage(failure, unreadable)
				|| (unavailability.isUnavailable() && (retryable || !unavailability.mayHaveRun())))) {
			return (retryAfter != null) ? Verdict.unavailableFor(retryAfter) : Verdict.unavailable();
		}
		return (unreadable || !retryable) ? Verdict.deadLetter()
				: (retryAfter != null) ? Verdict.retryAfter(retryAfter) : Verdict.retry();
	}

	private boolean isListedOutage(Failure failure, boolean unreadable) {
		// A deserializer or converter may have needed a registry
		return (unreadable || !this.settings.outageExceptions().isEmpty()) && failure.withSuppressed()
			.stream()
			.anyMatch((cause) -> isOwnOutage(cause, unreadable) || (unreadable && isAny(REGISTRY_FAILURES, cause)));
	}

	/**
	 * A class so broad that it covers parse errors says nothing about bytes that cannot
	 * be read.
	 */
	private boolean isOwnOutage(Throwable cause, boolean unreadable) {
		for (Class<? extends Throwable> type : this.settings.outageExceptions()) {
			if (type.isInstance(cause) && !(unreadable && (type.isAssignableFrom(IOException.class)
					|| type.isAssignableFrom(SerializationException.class)))) {
				return true;
			}
		}
		return false;
	}

	static boolean isAny(List<Class<? extends Throwable>> types, Throwable cause) {
		for (Class<? extends Throwable> type : types) {
			if (type.isInstance(cause)) {
				return true;
			}
		}
		return false;
	}

}
