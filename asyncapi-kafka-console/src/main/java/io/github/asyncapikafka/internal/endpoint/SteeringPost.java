package io.github.asyncapikafka.internal.endpoint;

import java.net.HttpURLConnection;
import java.util.stream.Stream;

import io.github.asyncapikafka.deadletter.DeadLetters;
import io.github.asyncapikafka.deadletter.Progress;
import io.github.asyncapikafka.deadletter.Selection;
import io.github.asyncapikafka.deadletter.Steering;
import io.github.asyncapikafka.deadletter.SteeringAction;
import io.github.asyncapikafka.deadletter.SteeringRequest;
import io.github.asyncapikafka.internal.settle.RateLimit;
import org.jspecify.annotations.Nullable;

import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;

/**
 * Answers a POST that steers an operation.
 *
 * @param kind what it asks for
 * @param selection the selection
 * @param limit the argument of that name
 * @param rate the argument of that name
 * @param dryRun the argument of that name
 */
record SteeringPost(SteeringAction.Kind kind, Selection selection, @Nullable String limit, @Nullable String rate,
		@Nullable String dryRun) {

	/** Return the kind that an argument names, unless that is no steering action. */
	static SteeringAction.@Nullable Kind kind(@Nullable String action) {
		return Stream.of(SteeringAction.Kind.values())
			.filter((kind) -> kind.toString().equalsIgnoreCase(action))
			.findFirst()
			.orElse(null);
	}

	WebEndpointResponse<Object> answer(Steering steering, String operation, String principal, @Nullable String reason) {
		SteeringRequest request = new SteeringRequest(this.kind, this.selection,
				Arguments.whole("limit", this.limit, DeadLetters.ALL),
				(this.rate != null) ? perSecond(this.rate) : null, principal, reason);
		if (Arguments.isTrue("dryRun", this.dryRun)) {
			return DeadLettersEndpoint.response(WebEndpointResponse.STATUS_OK,
					SteeringJson.dryRun(this.kind, steering.dryRun(operation, request)));
		}
		SteeringAction action = steering.perform(operation, request);
		return DeadLettersEndpoint.response((action.state() == Progress.State.RUNNING) ? HttpURLConnection.HTTP_ACCEPTED
				: WebEndpointResponse.STATUS_OK, SteeringJson.action(action));
	}

	private static Double perSecond(String rate) {
		double perSecond = RateLimit.perSecond(rate.contains("/") ? rate : rate + "/s");
		if (perSecond <= 0) {
			throw Arguments.invalid("rate", "more than 0, such as 100/s, 600/m or 50/h", rate);
		}
		return perSecond;
	}

}
