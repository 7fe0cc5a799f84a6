package io.github.asyncapikafka.internal.endpoint;

import io.github.asyncapikafka.deadletter.Backlog;
import io.github.asyncapikafka.deadletter.CauseReport;
import io.github.asyncapikafka.deadletter.DeadLetter;
import io.github.asyncapikafka.deadletter.DeadLetterAction;
import io.github.asyncapikafka.deadletter.DeadLetterPage;
import io.github.asyncapikafka.deadletter.LetterHistory;
import io.github.asyncapikafka.deadletter.Preview;
import io.github.asyncapikafka.deadletter.Progress;
import io.github.asyncapikafka.deadletter.ScanProgress;
import io.github.asyncapikafka.internal.index.Counts;
import io.github.asyncapikafka.retry.FailureHeaders;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * The JSON form of dead letters and of actions on them.
 */
public final class DeadLetterJson {

	private DeadLetterJson() {
	}

	/** Return the counts alone, which hold nothing of a record or an operator. */
	public static JsonObject counts(Backlog backlog) {
		JsonObject json = new JsonObject().put("dlq", backlog.dlq()).put("problem", backlog.problem());
		if (backlog.problem() == null) {
			json.put("pending", backlog.pending()).put("exact", backlog.exact());
		}
		if (backlog.uncertain() > 0) {
			json.put("uncertain", backlog.uncertain());
		}
		if (backlog.oldest() != null) {
			json.put("oldest", backlog.oldest()).put("oldestAgeSeconds", backlog.oldestAge().toSeconds());
		}
		return json.put("oldestExpires", backlog.oldestExpires()).put("scan", scan(backlog.scan()));
	}

	public static JsonObject backlog(Backlog backlog) {
		JsonObject json = counts(backlog);
		if (!backlog.losses().isEmpty()) {
			json.putEach("losses", backlog.losses(),
					(loss) -> new JsonObject().put("letters", loss.letters())
						.put("noticedAt", loss.noticedAt())
						.put("finding", loss.finding()));
		}
		return json.put("finding", Counts.finding(backlog))
			.put("lastAction", (backlog.lastAction() != null) ? action(backlog.lastAction()) : null);
	}

	private static @Nullable JsonObject scan(@Nullable ScanProgress scan) {
		return (scan != null) ? new JsonObject().put("read", scan.read()).put("total", scan.total()) : null;
	}

	static JsonObject page(DeadLetterPage page) {
		return backlog(page.backlog()).put("search", scan(page.search()))
			.put("matching", page.matching())
			.put("preceding", page.preceding())
			.put("undecoded", (page.undecoded() > 0) ? page.undecoded() : null)
			.put("next", page.next())
			.putEach("records", page.records(), DeadLetterJson::letter);
	}

	static JsonObject causes(CauseReport report, long limit) {
		return backlog(report.backlog()).put("arrivalsFrom", report.arrivalsFrom())
			.put("arrivalsIntervalSeconds", report.interval().toSeconds())
			.put("totalCauses", report.causes().size())
			.putEach("causes", report.causes().stream().limit(limit).toList(), (cause) -> new JsonObject()
				.put("exception", cause.exception())
				.put("listenerException", cause.listenerException())
				.put("place", cause.place())
				.put("count", cause.count())
				.put("first", cause.first())
				.put("last", cause.last())
				.put("arriving", cause.isArriving())
				.put("message", cause.sampleMessage())
				.put("distinctMessages", cause.distinctMessages())
				.putEach("messages", cause.messages(),
						(message) -> new JsonObject().put("message", message.text()).put("count", message.count()))
				.put("arrivals", cause.arrivals())
				.put("selection", cause.selection().fields()));
	}

	static JsonObject action(DeadLetterAction action) {
		return action(action, action.progress());
	}

	static JsonObject action(DeadLetterAction action, Progress progress) {
		JsonObject json = progress(action.kind(), false, progress);
		if (action.kind() == DeadLetterAction.Kind.REPLAY) {
			json.put("succeeded", progress.succeeded()).put("failed", progress.failed());
		}
		return json.put("id", action.id())
			.put("principal", action.principal())
			// Every refusal has a reason, and so has an action that ends early
			.put("reason", (action.reason() != null) ? action.reason() : progress.problem())
			.put("problem", progress.problem())
			.put("selection", action.selection().fields())
			.put("edited", action.isEdit() ? true : null)
			.put("startedAt", action.startedAt())
			.put("endedAt", (progress.state() != Progress.State.RUNNING) ? action.endedAt() : null);
	}

	static JsonObject dryRun(DeadLetterAction.Kind kind, Preview preview) {
		return progress(kind, true, preview.progress()).put("snapshot", preview.snapshot());
	}

	private static JsonObject progress(DeadLetterAction.Kind kind, boolean dryRun, Progress progress) {
		return new JsonObject().put("action", kind)
			.put("dryRun", dryRun)
			.put("state", progress.state())
			.put("records", progress.records())
			.put("total", progress.total())
			.putEach("offsets", progress.offsets(),
					(span) -> new JsonObject().put("partition", span.partition())
						.put("first", span.first())
						.put("last", span.last()));
	}

	static JsonObject letter(DeadLetter letter) {
		FailureHeaders failure = letter.failure();
		return new JsonObject().put("partition", letter.partition())
			.put("offset", letter.offset())
			.put("time", letter.time())
			.put("state", letter.state())
			.put("replays", letter.past().replays())
			.put("attempts", letter.attempts())
			.put("recordTime", letter.recordTime())
			.put("firstFailedAt", letter.past().firstFailure())
			.put("previous", letter.past().previous())
			.put("lastAction", lastAction(letter.lastAction()))
			.put("masked", letter.masked() ? true : null)
			.put("valueMasked", letter.valueMasked() ? true : null)
			.putBytes("key", letter.key())
			.putBytes("value", letter.value())
			.put("decoded", letter.decoded())
			.put("decodingProblem", letter.decodingProblem())
			.putEach("headers", letter.headers(), DeadLetterJson::header)
			.put("failure",
					new JsonObject().put("originalTopic", failure.topic())
						.put("originalPartition", failure.partition())
						.put("originalOffset", failure.offset())
						.put("groupId", failure.groupId())
						.put("attempts", failure.attempts())
						.put("exception", failure.exception())
						.put("listenerException", letter.listenerException())
						.put("message", failure.message())
						.put("stackTrace", failure.stackTrace()));
	}

	static JsonObject header(Header header) {
		return new JsonObject().put("name", header.key()).putBytes("value", header.value());
	}

	private static @Nullable JsonObject lastAction(DeadLetter.@Nullable LastAction action) {
		return (action == null) ? null
				: new JsonObject().put("id", action.id())
					.put("action", action.kind())
					.put("principal", action.principal())
					.put("reason", action.reason())
					.put("startedAt", action.startedAt())
					.put("edited", action.edited() ? true : null);
	}

	/** Return a letter with its actions. Only here does an edit show its values. */
	static JsonObject history(LetterHistory history) {
		return letter(history.letter()).putEach("actions", history.actions(), (action) -> {
			JsonObject json = action(action);
			history.edits()
				.stream()
				.filter((edit) -> edit.actionId().equals(action.id()))
				.forEach((edit) -> json.putBytes("originalValue", edit.original()).putBytes("value", edit.value()));
			return json;
		});
	}

}
