package io.github.asyncapikafka.internal.forward;

import java.io.IOException;
import java.time.Duration;
import java.util.List;

import io.github.asyncapikafka.internal.settle.Verdict;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.SerializationException;

import org.springframework.kafka.listener.ExceptionClassifier;
import org.springframework.kafka.retrytopic.DestinationTopic;

/**
 * The settings of an operation that say what an exception means, beside the rules of its
 * retry configuration.
 *
 * @param nonRetryable exceptions that send a record straight to the DLQ
 * @param outages whether failures to reach something hold records
 * @param outageExceptions further exceptions that are such failures
 * @param outageAfter how many of them in a row begin an outage
 * @param maxHold how long an outage holds records
 * @param earlierRecordsDone whether those before the record that a batch's failure names
 * have succeeded
 */
public record FailurePolicy(List<Class<? extends Throwable>> nonRetryable, boolean outages,
		List<Class<? extends Throwable>> outageExceptions, int outageAfter, Duration maxHold,
		boolean earlierRecordsDone) {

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

	Verdict verdict(Failure failure, DestinationTopic rules) {
		boolean retriesUnlisted = rules.shouldRetryOn(0, UNLISTED);
		boolean listed = false;
		boolean unreadable = false;
		for (Throwable cause : failure.causes()) {
			if (isAny(this.nonRetryable, cause)) {
				return Verdict.FATAL;
			}
			unreadable |= isAny(FATAL, cause);
			// Attempt 0, or a chain without retry topics would refuse every exception
			listed |= !isAny(FATAL, cause) && Boolean.valueOf(!retriesUnlisted)
				.equals(Failure.ask(cause, (each) -> rules.shouldRetryOn(0, each)));
		}
		if (listed && retriesUnlisted) {
			return Verdict.FATAL;
		}
		// A deserializer or converter may have needed a registry
		boolean unreachable = this.outages && isUnreachable(failure, unreadable);
		return (unreadable && !unreachable) ? Verdict.FATAL : new Verdict(listed || retriesUnlisted, unreachable);
	}

	private boolean isUnreachable(Failure failure, boolean unreadable) {
		for (Throwable cause : failure.causes()) {
			if (Unreachable.matches(cause) || isOwnOutage(cause, unreadable)
					|| (unreadable && isAny(REGISTRY_FAILURES, cause))) {
				return true;
			}
		}
		return false;
	}

	/**
	 * A class so broad that it covers parse errors says nothing about bytes that cannot
	 * be read.
	 */
	private boolean isOwnOutage(Throwable cause, boolean unreadable) {
		for (Class<? extends Throwable> type : this.outageExceptions) {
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
