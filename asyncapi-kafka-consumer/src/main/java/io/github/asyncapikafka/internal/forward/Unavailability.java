package io.github.asyncapikafka.internal.forward;

import java.time.Duration;
import java.util.Set;
import java.util.regex.Pattern;

import org.jspecify.annotations.Nullable;

/**
 * The default list: what a failure says about something that cannot serve now. Classes
 * are named, so that none of their libraries is needed.
 *
 * @param isUnavailable whether something cannot serve now
 * @param mayHaveRun whether the client gave up on a request that it had sent
 * @param isCostly whether the client or a gateway has waited until a time-out
 * @param retryAfter the time that an HTTP answer has named
 */
record Unavailability(boolean isUnavailable, boolean mayHaveRun, boolean isCostly, @Nullable Duration retryAfter) {

	private static final Unavailability NONE = new Unavailability(false, false, false, null);

	private static final Unavailability DOWN = new Unavailability(true, false, false, null);

	private static final Unavailability TIMED_OUT = new Unavailability(true, true, true, null);

	private static final Unavailability NOT_CONNECTED = new Unavailability(true, false, true, null);

	private static final Set<String> DOWN_CLASSES = Set.of(
			// Refused, unroutable, reset
			"java.net.SocketException", "java.net.UnknownHostException", "java.nio.channels.UnresolvedAddressException",
			// A pooled connection whose server has just gone
			"org.apache.hc.core5.http.NoHttpResponseException", "org.apache.http.NoHttpResponseException",
			"reactor.netty.http.client.PrematureCloseException", "reactor.netty.channel.AbortedException",
			"java.sql.SQLTransientConnectionException", "java.sql.SQLNonTransientConnectionException",
			"java.sql.SQLRecoverableException", "org.hibernate.exception.JDBCConnectionException",
			"org.springframework.dao.DataAccessResourceFailureException",
			"org.springframework.transaction.CannotCreateTransactionException",
			"io.lettuce.core.RedisConnectionException", "redis.clients.jedis.exceptions.JedisConnectionException",
			"com.datastax.oss.driver.api.core.AllNodesFailedException", "com.mongodb.MongoTimeoutException",
			"com.mongodb.MongoSocketException", "com.mongodb.MongoNotPrimaryException",
			"com.mongodb.MongoNodeIsRecoveringException", "io.lettuce.core.RedisLoadingException",
			"io.lettuce.core.RedisReadOnlyException",
			"io.github.resilience4j.circuitbreaker.CallNotPermittedException");

	private static final Set<String> CONNECT_TIME_OUT_CLASSES = Set.of("java.net.http.HttpConnectTimeoutException",
			"org.apache.hc.client5.http.ConnectTimeoutException", "org.apache.http.conn.ConnectTimeoutException",
			"io.netty.channel.ConnectTimeoutException");

	private static final Set<String> TIME_OUT_CLASSES = Set.of("java.net.SocketTimeoutException",
			"java.net.http.HttpTimeoutException", "java.util.concurrent.TimeoutException",
			"java.sql.SQLTimeoutException", "io.netty.handler.timeout.TimeoutException",
			"io.lettuce.core.RedisCommandTimeoutException", "com.datastax.oss.driver.api.core.DriverTimeoutException",
			"com.mongodb.MongoOperationTimeoutException", "org.springframework.dao.QueryTimeoutException",
			"org.apache.kafka.common.errors.TimeoutException");

	/**
	 * No connection (08), no login (28, 3D000), no resources (53), a server that stops or
	 * starts (57P), a standby (25006), and H2's own.
	 */
	private static final Pattern DOWN_STATES = Pattern.compile("(08|28|53)...|3D000|57P0.|25006|HYT01|90(067|098|121)");

	private static final Pattern TIME_OUT_STATES = Pattern.compile("57014|70100|HYT00|S1T00");

	/** Drivers give these to any error that has no state of its own. */
	private static final Set<String> GENERAL_STATES = Set.of("", "HY000", "S1000", "99999");

	private static final Set<Integer> HTTP_STATUSES = Set.of(408, 429, 502, 503, 504);

	private static final String GRPC = "io\\.grpc\\.Status(Runtime)?Exception: ";

	/**
	 * Where only the message tells. These match a class's name, a colon and the message.
	 */
	private static final Pattern DOWN_MESSAGES = Pattern.compile(String.join("|",
			"java.io.IOException: (HTTP/1.1 header parser received no bytes|Connection reset|Broken pipe|unexpected end of stream)",
			"java.lang.Illegal(State|Argument)Exception: (No instances available for|Service Instance cannot be null)",
			GRPC + "(UNAVAILABLE|RESOURCE_EXHAUSTED)",
			// Confluent's older deserializers pass a registry's status on so
			"io.confluent.[.\\w]*.RestClientException: (?s:.*); error code: 5\\d+$"));

	private static final Pattern TIME_OUT_MESSAGES = Pattern
		.compile(GRPC + "DEADLINE_EXCEEDED|java.io.InterruptedIOException: timeout");

	/** The classes whose message is worth matching. */
	private static final Pattern WITH_MESSAGES = Pattern
		.compile("java\\.(io\\..*|net.SocketTimeoutException|lang.Illegal.*)|io.(grpc|confluent).*");

	/** What the nearest listed class says. */
	private static final ClassValue<Unavailability> BY_CLASS = new ClassValue<>() {

		@Override
		protected Unavailability computeValue(Class<?> type) {
			String name = type.getName();
			return DOWN_CLASSES.contains(name) ? DOWN
					: TIME_OUT_CLASSES.contains(name) ? TIMED_OUT : CONNECT_TIME_OUT_CLASSES.contains(name)
							? NOT_CONNECTED : (type.getSuperclass() != null) ? get(type.getSuperclass()) : NONE;
		}

	};

	static Unavailability of(Failure failure) {
		Unavailability byState = null;
		Unavailability byOthers = NONE;
		for (Throwable cause : failure.withSuppressed()) {
			String state = Failure.ask(cause, ClientErrors::sqlState);
			if (state != null && !GENERAL_STATES.contains(state)) {
				byState = (DOWN_STATES.matcher(state).matches() ? DOWN
						: TIME_OUT_STATES.matcher(state).matches() ? TIMED_OUT : NONE)
					.and(byState);
			}
			else {
				byOthers = byOthers.and(Failure.ask(cause, Unavailability::of));
			}
		}
		if (byState == null) {
			return byOthers;
		}
		// A driver may report a read time-out as a broken connection
		return !byState.isUnavailable ? NONE : byOthers.mayHaveRun ? TIMED_OUT : byState;
	}

	private static Unavailability of(Throwable cause) {
		int status = ClientErrors.httpStatus(cause);
		if (status > 0) {
			return new Unavailability(HTTP_STATUSES.contains(status), false, status == 408 || status == 504,
					ClientErrors.retryAfter(cause));
		}
		String name = cause.getClass().getName();
		if (WITH_MESSAGES.matcher(name).matches()) {
			String text = name + ": " + cause.getMessage();
			if (text.equalsIgnoreCase("java.net.SocketTimeoutException: connect timed out")) {
				return NOT_CONNECTED;
			}
			if (DOWN_MESSAGES.matcher(text).lookingAt()) {
				return DOWN;
			}
			if (TIME_OUT_MESSAGES.matcher(text).lookingAt()) {
				return TIMED_OUT;
			}
		}
		return BY_CLASS.get(cause.getClass());
	}

	private Unavailability and(@Nullable Unavailability other) {
		return (other == null || other == NONE) ? this
				: new Unavailability(this.isUnavailable || other.isUnavailable, this.mayHaveRun || other.mayHaveRun,
						this.isCostly || other.isCostly,
						(this.retryAfter != null) ? this.retryAfter : other.retryAfter);
	}

}
