package io.github.asyncapikafka.internal.endpoint;

import java.net.HttpURLConnection;
import java.security.Principal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Supplier;

import io.github.asyncapikafka.deadletter.ActionRequest;
import io.github.asyncapikafka.deadletter.DeadLetterAction;
import io.github.asyncapikafka.deadletter.DeadLetterException;
import io.github.asyncapikafka.deadletter.DeadLetters;
import io.github.asyncapikafka.deadletter.Progress;
import io.github.asyncapikafka.deadletter.Selection;
import io.github.asyncapikafka.deadletter.SteeringAction;
import io.github.asyncapikafka.deadletter.SteeringState;
import io.github.asyncapikafka.internal.action.Editing;
import org.jspecify.annotations.Nullable;

import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.BeanFactoryAware;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.SanitizingFunction;
import org.springframework.boot.actuate.endpoint.SecurityContext;
import org.springframework.boot.actuate.endpoint.Show;
import org.springframework.boot.actuate.endpoint.annotation.DeleteOperation;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;

/**
 * Finds dead letters and acts on them over HTTP. It shows payloads and changes state, so
 * it has no access until that is granted.
 */
@WebEndpoint(id = DeadLettersEndpoint.ID, defaultAccess = Access.NONE)
public final class DeadLettersEndpoint implements BeanFactoryAware {

	static final String ID = "deadletters";

	private DeadLetters deadLetters;

	private Editing editing = Editing.OFF;

	/** How long a request waits before it answers that its action is still running. */
	private final Duration wait;

	public DeadLettersEndpoint(DeadLetters deadLetters) {
		this(deadLetters, Duration.ofSeconds(10));
	}

	DeadLettersEndpoint(DeadLetters deadLetters, Duration wait) {
		this.deadLetters = deadLetters.masked(new SanitizingMasking(List.of()));
		this.wait = wait;
	}

	/** Not in the constructor, so that an application's own endpoint bean masks too. */
	@Override
	public void setBeanFactory(BeanFactory beans) {
		this.editing = beans.getBeanProvider(Editing.class).getIfAvailable(() -> Editing.OFF);
		this.deadLetters = this.deadLetters
			.masked(new SanitizingMasking(beans.getBeanProvider(SanitizingFunction.class).orderedStream().toList()));
	}

	@ReadOperation
	public WebEndpointResponse<Object> backlogs() {
		return respond(() -> {
			JsonObject operations = new JsonObject();
			Map<String, SteeringState> states = this.deadLetters.steering().states();
			this.deadLetters.backlogs()
				.forEach((backlog) -> operations.put(backlog.operation(), DeadLetterJson.backlog(backlog)
					.put("steering", SteeringJson.notable(states.get(backlog.operation())))));
			return response(WebEndpointResponse.STATUS_OK, new JsonObject().put("operations", operations));
		});
	}

	@ReadOperation(produces = { "application/vnd.spring-boot.actuator.v3+json",
			"application/vnd.spring-boot.actuator.v2+json", "application/json", JsonLines.MEDIA_TYPE })
	public WebEndpointResponse<Object> read(@Selector(match = Selector.Match.ALL_REMAINING) String[] operation,
			SecurityContext caller, @Nullable String limit, @Nullable String after, @Nullable String exception,
			@Nullable String message, @Nullable String key, @Nullable String contains, @Nullable String from,
			@Nullable String to, @Nullable String offsets, @Nullable String state, @Nullable String snapshot,
			@Nullable String cause, @Nullable String takenBy, @Nullable String dryRun) {
		return respond(() -> new DeadLetterQuery(this.deadLetters,
				Arguments.selection(exception, message, key, contains, from, to, offsets, state, snapshot, cause,
						takenBy),
				limit, after, dryRun, this.editing.enabled() && isEditor(caller))
			.answer(String.join("/", operation)));
	}

	@WriteOperation
	public WebEndpointResponse<Object> act(@Selector(match = Selector.Match.ALL_REMAINING) String[] operation,
			SecurityContext caller, @Nullable String action, @Nullable String limit, @Nullable String dryRun,
			@Nullable String reason, @Nullable String rate, @Nullable String stopAfterFailures,
			@Nullable String exception, @Nullable String message, @Nullable String key, @Nullable String contains,
			@Nullable String from, @Nullable String to, @Nullable String offsets, @Nullable String state,
			@Nullable String snapshot, @Nullable String cause, @Nullable String takenBy, @Nullable String value,
			@Nullable String valueEncoding) {
		return respond(() -> {
			if (value != null && this.editing.enabled() && !isEditor(caller)) {
				throw new DeadLetterException(DeadLetterException.Reason.FORBIDDEN,
						"A replay with another value needs one of the roles " + new TreeSet<>(this.editing.roles())
								+ ".");
			}
			String id = String.join("/", operation);
			Selection selection = Arguments.selection(exception, message, key, contains, from, to, offsets, state,
					snapshot, cause, takenBy);
			SteeringAction.Kind steers = SteeringPost.kind(action);
			if (steers != null) {
				DeadLetterQuery.refuse("stopAfterFailures", stopAfterFailures);
				DeadLetterQuery.refuse("valueEncoding", valueEncoding);
				DeadLetterQuery.refuse("value", (value != null) ? "given" : null);
				return new SteeringPost(steers, selection, limit, rate, dryRun).answer(this.deadLetters.steering(), id,
						name(caller.getPrincipal()), reason);
			}
			ActionRequest usual = ActionRequest.of(Arguments.kind(action), selection);
			ActionRequest request = usual.limit(Arguments.whole("limit", limit, usual.limit()))
				.by(name(caller.getPrincipal()), reason)
				.value(Arguments.value(value, valueEncoding))
				.rate((rate != null) ? Arguments.number("rate", rate, Double::valueOf, "a number") : null)
				.stopAfterFailures(Arguments.small("stopAfterFailures", stopAfterFailures, usual.stopAfterFailures()));
			return Arguments.isTrue("dryRun", dryRun)
					? response(WebEndpointResponse.STATUS_OK,
							DeadLetterJson.dryRun(request.kind(), this.deadLetters.dryRun(id, request)))
					: outcome(this.deadLetters.start(id, request));
		});
	}

	@DeleteOperation
	public WebEndpointResponse<Object> stop(@Selector(match = Selector.Match.ALL_REMAINING) String[] operation,
			@Nullable Principal principal, @Nullable String id) {
		return respond(() -> {
			String name = String.join("/", operation);
			DeadLetterAction action = this.deadLetters.history(name)
				.stream()
				.filter((each) -> each.progress().state() == Progress.State.RUNNING
						&& (id == null || each.id().equals(id)))
				.findFirst()
				.orElseThrow(() -> new DeadLetterException(DeadLetterException.Reason.CONFLICT,
						(id != null)
								? "That action is not running on the dead letters of operation '" + name
										+ "', so nothing was stopped."
								: "No action is running on the dead letters of operation '" + name
										+ "', so there is none to stop."));
			action.stop(name(principal));
			return outcome(action);
		});
	}

	private boolean isEditor(SecurityContext caller) {
		return this.editing.roles().isEmpty() || Show.WHEN_AUTHORIZED.isShown(caller, this.editing.roles());
	}

	private static String name(@Nullable Principal principal) {
		return (principal != null && principal.getName() != null) ? principal.getName() : "anonymous";
	}

	private WebEndpointResponse<Object> outcome(DeadLetterAction action) {
		Progress progress = action.await(this.wait);
		int status = switch (progress.state()) {
			case DONE, STOPPED -> WebEndpointResponse.STATUS_OK;
			case RUNNING -> HttpURLConnection.HTTP_ACCEPTED;
			case FAILED -> WebEndpointResponse.STATUS_SERVICE_UNAVAILABLE;
		};
		return response(status, DeadLetterJson.action(action, progress));
	}

	private static WebEndpointResponse<Object> respond(Supplier<WebEndpointResponse<Object>> work) {
		try {
			return work.get();
		}
		catch (DeadLetterException ex) {
			return refusal(switch (ex.getReason()) {
				case INVALID_REQUEST -> WebEndpointResponse.STATUS_BAD_REQUEST;
				case UNKNOWN_OPERATION -> WebEndpointResponse.STATUS_NOT_FOUND;
				case FORBIDDEN -> HttpURLConnection.HTTP_FORBIDDEN;
				case CONFLICT -> HttpURLConnection.HTTP_CONFLICT;
				case UNAVAILABLE -> WebEndpointResponse.STATUS_SERVICE_UNAVAILABLE;
			}, String.valueOf(ex.getMessage()));
		}
	}

	static WebEndpointResponse<Object> refusal(int status, String reason) {
		return response(status, new JsonObject().put("reason", reason));
	}

	static WebEndpointResponse<Object> response(int status, JsonObject body) {
		// Keeps the application's JSON settings from changing the format
		return new WebEndpointResponse<>(OperationResponseBody.of(body.fields), status);
	}

}
