package io.github.asyncapikafka.internal.endpoint;

import java.util.List;

import io.github.asyncapikafka.deadletter.Preview;
import io.github.asyncapikafka.deadletter.SteeringAction;
import io.github.asyncapikafka.deadletter.SteeringState;
import io.github.asyncapikafka.deadletter.WaitingPage;
import io.github.asyncapikafka.deadletter.WaitingRecord;
import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.retry.FailureHeaders;
import org.jspecify.annotations.Nullable;

/** The JSON form of steering actions and of waiting records. */
public final class SteeringJson {

	private SteeringJson() {
	}

	public static JsonObject state(SteeringState state) {
		return new JsonObject().put("paused", state.isPaused())
			.put("pause", (state.pause() != null) ? action(state.pause()) : null)
			.put("throttle", (state.throttle() != null) ? action(state.throttle()) : null)
			.put("problem", state.problem());
	}

	/** Return a state, unless the operation simply runs. */
	static @Nullable JsonObject notable(@Nullable SteeringState state) {
		return (state == null || state.equals(new SteeringState(null, null, null))) ? null : state(state);
	}

	static JsonObject action(SteeringAction action) {
		JsonObject json = new JsonObject().put("action", action.kind().toString())
			.put("dryRun", false)
			.put("state", action.state())
			.put("id", action.id())
			.put("principal", action.principal())
			.put("reason", action.reason())
			.put("startedAt", action.startedAt())
			.put("rate", action.rate());
		if (action.kind().takesRecords()) {
			json.put("records", action.records()).put("total", action.total());
			json.put("selection", action.selection().fields());
		}
		List<SteeringAction.Member> unconfirmed = action.unconfirmed();
		return (unconfirmed == null) ? json
				: json.putEach("unconfirmed", unconfirmed,
						(member) -> new JsonObject().put("group", member.group())
							.put("memberId", member.memberId())
							.put("clientId", member.clientId())
							.put("host", member.host()));
	}

	static JsonObject dryRun(SteeringAction.Kind kind, Preview preview) {
		return new JsonObject().put("action", kind.toString())
			.put("dryRun", true)
			.put("state", preview.progress().state())
			.put("records", preview.progress().records())
			.put("total", preview.progress().total())
			.put("snapshot", preview.snapshot());
	}

	static JsonObject page(WaitingPage page) {
		JsonObject counts = new JsonObject();
		page.counts().forEach((state, count) -> counts.put(Text.lowerCase(state), count));
		return new JsonObject().put("waiting", page.waiting())
			.put("counts", counts)
			.put("matching", page.matching())
			.put("preceding", page.preceding())
			.put("exact", page.exact())
			.put("next", page.next())
			.putEach("records", page.records(), SteeringJson::record);
	}

	private static JsonObject record(WaitingRecord record) {
		FailureHeaders failure = record.failure();
		return new JsonObject().put("partition", record.partition())
			.put("offset", record.offset())
			.put("time", record.time())
			.put("state", record.state())
			.put("retryTopic", record.retryTopic())
			.put("attempt", record.attempt())
			.put("due", record.due())
			.put("since", record.since())
			.put("behind", record.behind())
			.put("masked", record.masked() ? true : null)
			.putBytes("key", record.key())
			.putBytes("value", record.value())
			.put("decoded", record.decoded())
			.put("decodingProblem", record.decodingProblem())
			.putEach("headers", record.headers(), DeadLetterJson::header)
			.put("failure",
					(failure == null) ? null
							: new JsonObject().put("exception", failure.exception())
								.put("listenerException", record.listenerException())
								.put("message", failure.message())
								.put("stackTrace", failure.stackTrace()));
	}

}
