package io.github.asyncapikafka.internal.forward;

import java.io.IOException;
import java.net.SocketTimeoutException;
import java.sql.SQLException;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

import org.jspecify.annotations.Nullable;

/**
 * Recognises the exceptions that say that something could not be reached. Classes are
 * named, so that none of their libraries is needed.
 */
final class Unreachable {

	private static final Set<String> CLASSES = Set.of(
			// Refused, unroutable, reset; Netty's connect time-out is one too
			"java.net.SocketException", "java.net.UnknownHostException", "java.nio.channels.UnresolvedAddressException",
			"java.net.http.HttpConnectTimeoutException", "org.apache.hc.client5.http.ConnectTimeoutException",
			"org.apache.http.conn.ConnectTimeoutException",
			// A pooled connection whose server has just gone
			"org.apache.hc.core5.http.NoHttpResponseException", "org.apache.http.NoHttpResponseException",
			"reactor.netty.http.client.PrematureCloseException", "reactor.netty.channel.AbortedException",
			"java.sql.SQLTransientConnectionException", "java.sql.SQLNonTransientConnectionException",
			"java.sql.SQLRecoverableException", "org.hibernate.exception.JDBCConnectionException",
			"org.springframework.dao.DataAccessResourceFailureException",
			"org.springframework.transaction.CannotCreateTransactionException",
			"io.github.resilience4j.circuitbreaker.CallNotPermittedException");

	/**
	 * Class 08 is the standard's; PostgreSQL has its own for shutting down or starting.
	 */
	private static final Pattern SQL_STATES = Pattern.compile("08...|57P0[123]|53300");

	/**
	 * Where only the message tells. Confluent's older deserializers pass a registry's
	 * status on so.
	 */
	private static final Map<String, Pattern> MESSAGES = Map.of(SocketTimeoutException.class.getName(),
			Pattern.compile("(?i)connect timed out.*"), IOException.class.getName(),
			Pattern.compile("HTTP/1.1 header parser received no bytes|Connection reset( by peer)?|Broken pipe"),
			"io.confluent.kafka.schemaregistry.client.rest.exceptions.RestClientException",
			Pattern.compile("(?s).*; error code: 5\\d+"));

	private static final ClassValue<Boolean> LISTED = new ClassValue<>() {

		@Override
		protected Boolean computeValue(Class<?> type) {
			return CLASSES.contains(type.getName()) || (type.getSuperclass() != null && get(type.getSuperclass()));
		}

	};

	private Unreachable() {
	}

	static boolean matches(Throwable cause) {
		if (cause instanceof SQLException
				&& matches(SQL_STATES, Failure.ask(cause, (sql) -> ((SQLException) sql).getSQLState()))) {
			return true;
		}
		Pattern message = MESSAGES.get(cause.getClass().getName());
		return LISTED.get(cause.getClass()) || (message != null && matches(message, cause.getMessage()));
	}

	private static boolean matches(Pattern pattern, @Nullable String text) {
		return text != null && pattern.matcher(text).matches();
	}

}
