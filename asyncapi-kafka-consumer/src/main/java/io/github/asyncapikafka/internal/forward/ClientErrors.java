package io.github.asyncapikafka.internal.forward;

import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

import org.jspecify.annotations.Nullable;

import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Reads statuses, headers and SQL states from the exceptions of clients that need not be
 * on the classpath.
 */
public final class ClientErrors {

	/**
	 * The exceptions of HTTP clients, with their methods for the status and the headers.
	 */
	private static final Map<String, List<String>> HTTP = Map.of(
			"org.springframework.web.client.RestClientResponseException",
			List.of("getStatusCode", "getResponseHeaders"),
			"org.springframework.web.reactive.function.client.WebClientResponseException",
			List.of("getStatusCode", "getHeaders"), "feign.FeignException", List.of("status", "responseHeaders"));

	private static final String R2DBC = "io.r2dbc.spi.R2dbcException";

	private static final String STATUS = "org.springframework.http.HttpStatusCode";

	private static final String HEADERS = "org.springframework.http.HttpHeaders";

	private static final String RETRY_AFTER = "Retry-After";

	/** The name of the nearest of those classes, or nothing. */
	private static final ClassValue<String> KNOWN = new ClassValue<>() {

		@Override
		protected String computeValue(Class<?> type) {
			return (HTTP.containsKey(type.getName()) || type.getName().equals(R2DBC)) ? type.getName()
					: (type.getSuperclass() != null) ? get(type.getSuperclass()) : "";
		}

	};

	private ClientErrors() {
	}

	/**
	 * Return the types whose public methods are called by their name, which a native
	 * image has to know.
	 * @return their names
	 */
	public static Stream<String> reflectedTypes() {
		return Stream.concat(HTTP.keySet().stream(), Stream.of(R2DBC, STATUS, HEADERS));
	}

	static @Nullable String sqlState(Throwable cause) {
		return (cause instanceof SQLException sql) ? sql.getSQLState()
				: KNOWN.get(cause.getClass()).equals(R2DBC) ? (String) call(cause, R2DBC, "getSqlState") : null;
	}

	/**
	 * Return the status of an HTTP answer, or less than 1 if the exception is none.
	 */
	static int httpStatus(Throwable cause) {
		Object status = part(cause, 0);
		return (status == null) ? 0 : (status instanceof Integer number) ? number
				: (Integer) Objects.requireNonNull(call(status, STATUS, "value"));
	}

	/**
	 * Return the time that an HTTP answer names, in seconds or as a date.
	 */
	static @Nullable Duration retryAfter(Throwable cause) {
		Object headers = part(cause, 1);
		Object values = (headers == null) ? null
				: (headers instanceof Map<?, ?> map) ? map.entrySet()
					.stream()
					.filter((header) -> RETRY_AFTER.equalsIgnoreCase(String.valueOf(header.getKey())))
					.map(Map.Entry::getValue)
					.findFirst()
					.orElse(null) : call(headers, HEADERS, "get", RETRY_AFTER);
		String value = (values instanceof Collection<?> all && !all.isEmpty())
				? String.valueOf(all.iterator().next()).strip() : "";
		try {
			return value.isEmpty() ? null
					: value.matches("[\\d.]+") ? Duration.ofMillis((long) Math.ceil(Double.parseDouble(value) * 1000))
							: Duration.between(Instant.now(),
									ZonedDateTime.parse(value, DateTimeFormatter.RFC_1123_DATE_TIME).toInstant());
		}
		catch (DateTimeParseException | NumberFormatException ex) {
			return null;
		}
	}

	private static @Nullable Object part(Throwable cause, int index) {
		String type = KNOWN.get(cause.getClass());
		List<String> methods = HTTP.get(type);
		return (methods != null) ? call(cause, type, methods.get(index)) : null;
	}

	private static @Nullable Object call(Object target, String type, String method, String... arguments) {
		return ReflectionUtils.invokeMethod(
				ClassUtils.getMethod(ClassUtils.resolveClassName(type, target.getClass().getClassLoader()), method,
						Stream.of(arguments).map(Object::getClass).toArray(Class<?>[]::new)),
				target, (Object[]) arguments);
	}

}
