package io.github.asyncapikafka.cluster;

import java.time.Duration;

import org.apache.kafka.common.errors.AuthenticationException;

import org.springframework.core.NestedExceptionUtils;

/**
 * Thrown when no broker answers, or none lets the application sign in.
 *
 * @since 0.1.0
 */
public final class BrokerUnreachableException extends StartupCheckException {

	private BrokerUnreachableException(String description, String action, Throwable cause) {
		super(description, action, cause);
	}

	static BrokerUnreachableException timedOut(String servers, Duration timeout, Throwable cause) {
		return new BrokerUnreachableException(
				"Kafka at %s was unreachable for %d ms, so the topics could not be checked: %s".formatted(servers,
						timeout.toMillis(), reason(cause)),
				"Check that the brokers are running, and that spring.kafka.bootstrap-servers and"
						+ " spring.kafka.security.protocol match their listener. To wait longer, raise"
						+ " asyncapi.kafka.startup.timeout. In a test that has no broker, set asyncapi.kafka.startup.enabled=false.",
				cause);
	}

	static BrokerUnreachableException cannotConnect(String servers, Throwable cause) {
		return new BrokerUnreachableException(
				"The application cannot sign in to Kafka at %s: %s".formatted(servers, reason(cause)),
				"Check the credentials, certificates and security settings under spring.kafka.", cause);
	}

	static String reason(Throwable failure) {
		Throwable cause = (failure instanceof AuthenticationException) ? failure
				: NestedExceptionUtils.getMostSpecificCause(failure);
		return cause.getClass().getSimpleName() + ": " + cause.getMessage();
	}

}
