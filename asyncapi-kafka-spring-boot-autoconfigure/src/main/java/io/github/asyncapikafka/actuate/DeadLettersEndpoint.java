package io.github.asyncapikafka.actuate;

import java.net.HttpURLConnection;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;

import io.github.asyncapikafka.deadletter.DeadLetterAction;
import io.github.asyncapikafka.deadletter.DeadLetterException;
import io.github.asyncapikafka.deadletter.DeadLetters;
import io.github.asyncapikafka.deadletter.Progress;
import org.jspecify.annotations.Nullable;

import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.annotation.DeleteOperation;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;

/**
 * Lists, replays and discards dead letters over HTTP. It shows payloads and changes
 * state, so it has no access until that is granted.
 */
@WebEndpoint(id = DeadLettersEndpoint.ID, defaultAccess = Access.NONE)
public final class DeadLettersEndpoint {

	static final String ID = "deadletters";

	private static final int DEFAULT_PAGE_SIZE = 100;

	private final DeadLetters deadLetters;

	/** How long a request waits before it answers that its action is still running. */
	private final Duration wait;

	public DeadLettersEndpoint(DeadLetters deadLetters) {
		this(deadLetters, Duration.ofSeconds(10));
	}

	DeadLettersEndpoint(DeadLetters deadLetters, Duration wait) {
		this.deadLetters = deadLetters;
		this.wait = wait;
	}

	@ReadOperation
	public WebEndpointResponse<Map<String, Object>> backlogs() {
		return respond(() -> {
			Map<String, Object> operations = new LinkedHashMap<>();
			this.deadLetters.backlogs()
				.forEach((backlog) -> operations.put(backlog.operation(),
						DeadLetterJson.backlog(backlog, this.deadLetters.lastAction(backlog.operation()))));
			return response(WebEndpointResponse.STATUS_OK, Map.of("operations", operations));
		});
	}

	// Arguments are text, since Actuator's own conversion answers 400 without a reason.
	// The id of an AsyncAPI 2 operation may hold slashes.

	@ReadOperation
	public WebEndpointResponse<Map<String, Object>> list(
			@Selector(match = Selector.Match.ALL_REMAINING) String[] operation, @Nullable String limit,
			@Nullable String after) {
		return respond(() -> {
			String id = String.join("/", operation);
			DeadLetterAction last = this.deadLetters.lastAction(id);
			int size = (int) Math.max(Integer.MIN_VALUE, Math.min(Integer.MAX_VALUE, limit(limit, DEFAULT_PAGE_SIZE)));
			return response(WebEndpointResponse.STATUS_OK,
					DeadLetterJson.page(this.deadLetters.list(id, size, after), last));
		});
	}

	@WriteOperation
	public WebEndpointResponse<Map<String, Object>> act(
			@Selector(match = Selector.Match.ALL_REMAINING) String[] operation, @Nullable String action,
			@Nullable String limit, @Nullable String dryRun) {
		return respond(() -> {
			String id = String.join("/", operation);
			boolean replay = isFirst("action", action, "replay", "discard");
			long records = limit(limit, DeadLetters.ALL);
			if (dryRun != null && isFirst("dryRun", dryRun, "true", "false")) {
				return response(WebEndpointResponse.STATUS_OK,
						DeadLetterJson.dryRun(replay ? DeadLetterAction.Kind.REPLAY : DeadLetterAction.Kind.DISCARD,
								this.deadLetters.dryRun(id, records)));
			}
			return outcome(replay ? this.deadLetters.replay(id, records) : this.deadLetters.discard(id, records));
		});
	}

	@DeleteOperation
	public WebEndpointResponse<Map<String, Object>> stop(
			@Selector(match = Selector.Match.ALL_REMAINING) String[] operation) {
		return respond(() -> {
			String id = String.join("/", operation);
			DeadLetterAction action = this.deadLetters.lastAction(id);
			if (action == null || action.progress().state() != Progress.State.RUNNING) {
				throw new DeadLetterException(DeadLetterException.Reason.CONFLICT,
						"This instance runs no action on the dead letters of operation '" + id
								+ "', so there is none to stop.");
			}
			action.stop();
			return outcome(action);
		});
	}

	private WebEndpointResponse<Map<String, Object>> outcome(DeadLetterAction action) {
		Progress progress = action.await(this.wait);
		int status = switch (progress.state()) {
			case DONE, STOPPED -> WebEndpointResponse.STATUS_OK;
			case RUNNING -> HttpURLConnection.HTTP_ACCEPTED;
			case FAILED -> WebEndpointResponse.STATUS_SERVICE_UNAVAILABLE;
		};
		return response(status, DeadLetterJson.action(action, progress));
	}

	private static boolean isFirst(String name, @Nullable String value, String first, String second) {
		if (!first.equalsIgnoreCase(value) && !second.equalsIgnoreCase(value)) {
			throw invalid(name, first + " or " + second, value);
		}
		return first.equalsIgnoreCase(value);
	}

	private static long limit(@Nullable String limit, long fallback) {
		try {
			return (limit != null) ? Long.parseLong(limit) : fallback;
		}
		catch (NumberFormatException ex) {
			throw invalid("limit", "a whole number", limit);
		}
	}

	private static DeadLetterException invalid(String name, String expected, @Nullable String value) {
		return new DeadLetterException(DeadLetterException.Reason.INVALID_REQUEST, "'%s' must be %s, but is %s."
			.formatted(name, expected, (value != null) ? "'" + value + "'" : "missing"));
	}

	private static WebEndpointResponse<Map<String, Object>> respond(
			Supplier<WebEndpointResponse<Map<String, Object>>> work) {
		try {
			return work.get();
		}
		catch (DeadLetterException ex) {
			return refusal(switch (ex.getReason()) {
				case INVALID_REQUEST -> WebEndpointResponse.STATUS_BAD_REQUEST;
				case UNKNOWN_OPERATION -> WebEndpointResponse.STATUS_NOT_FOUND;
				case CONFLICT -> HttpURLConnection.HTTP_CONFLICT;
				case UNAVAILABLE -> WebEndpointResponse.STATUS_SERVICE_UNAVAILABLE;
			}, String.valueOf(ex.getMessage()));
		}
	}

	static WebEndpointResponse<Map<String, Object>> refusal(int status, String reason) {
		return response(status, Map.of("reason", reason));
	}

	private static WebEndpointResponse<Map<String, Object>> response(int status, Map<String, Object> body) {
		// Keeps the application's JSON settings from changing the format
		return new WebEndpointResponse<>(OperationResponseBody.of(body), status);
	}

}
