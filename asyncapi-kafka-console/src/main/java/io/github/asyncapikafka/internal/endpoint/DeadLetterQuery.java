package io.github.asyncapikafka.internal.endpoint;

import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

import io.github.asyncapikafka.deadletter.ActionRequest;
import io.github.asyncapikafka.deadletter.DeadLetterAction;
import io.github.asyncapikafka.deadletter.DeadLetters;
import io.github.asyncapikafka.deadletter.LetterHistory;
import io.github.asyncapikafka.deadletter.Preview;
import io.github.asyncapikafka.deadletter.Selection;
import org.jspecify.annotations.Nullable;

import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.core.io.InputStreamResource;
import org.springframework.util.MimeType;

/**
 * Answers a GET below one operation. The id of an AsyncAPI 2 operation may hold slashes,
 * so the rest of the path is told from it here, and not by Actuator.
 *
 * @param deadLetters the dead letters
 * @param selection the selection
 * @param limit the argument of that name
 * @param after the argument of that name
 * @param dryRun the argument of that name
 * @param mayEdit whether the caller may replay a letter with another value
 */
record DeadLetterQuery(DeadLetters deadLetters, Selection selection, @Nullable String limit, @Nullable String after,
		@Nullable String dryRun, boolean mayEdit) {

	private static final int DEFAULT_PAGE_SIZE = 100;

	private static final Pattern VIEW = Pattern
		.compile("(.+)/(waiting|steering|causes|history|export|letters/(\\d{1,6})/(\\d{1,15})|history/([\\w-]+))");

	WebEndpointResponse<Object> answer(String path) {
		Matcher view = VIEW.matcher(path);
		boolean list = !view.matches() || this.deadLetters.operations().contains(path);
		if (list || !view.group(2).equals("export")) {
			refuse("dryRun", this.dryRun);
		}
		if (list) {
			return ok(DeadLetterJson.page(this.deadLetters.list(path, this.selection,
					Arguments.small("limit", this.limit, DEFAULT_PAGE_SIZE), this.after)));
		}
		String operation = view.group(1);
		if (view.group(2).equals("waiting")) {
			return ok(SteeringJson.page(this.deadLetters.steering()
				.waiting(operation, this.selection, Arguments.small("limit", this.limit, DEFAULT_PAGE_SIZE),
						this.after)));
		}
		if (!view.group(2).equals("history")) {
			refuse("after", this.after);
		}
		if (view.group(5) != null) {
			return action(operation, view.group(5));
		}
		return switch (view.group(2)) {
			case "steering" -> steering(operation);
			case "causes" -> causes(operation);
			case "history" -> history(operation);
			case "export" -> export(operation);
			default -> letter(operation, Integer.parseInt(view.group(3)), Long.parseLong(view.group(4)));
		};
	}

	private WebEndpointResponse<Object> steering(String operation) {
		this.selection.fields().forEach(DeadLetterQuery::refuse);
		refuse("limit", this.limit);
		return ok(SteeringJson.state(this.deadLetters.steering().state(operation)));
	}

	private WebEndpointResponse<Object> causes(String operation) {
		long limit = limit(DeadLetters.ALL);
		return ok(DeadLetterJson.causes(this.deadLetters.causes(operation, this.selection), limit));
	}

	private WebEndpointResponse<Object> export(String operation) {
		long limit = limit(DeadLetters.ALL);
		if (Arguments.isTrue("dryRun", this.dryRun)) {
			// Like an export, a replay takes letters in any state
			Preview preview = this.deadLetters.dryRun(operation,
					ActionRequest.of(DeadLetterAction.Kind.REPLAY, this.selection).limit(limit));
			return ok(new JsonObject().put("dryRun", true)
				.put("records", preview.progress().records())
				.put("snapshot", preview.snapshot()));
		}
		JsonLines lines = new JsonLines(this.deadLetters.export(operation, this.selection).limit(limit).iterator());
		return new WebEndpointResponse<>(new InputStreamResource(lines), MimeType.valueOf(JsonLines.MEDIA_TYPE));
	}

	private WebEndpointResponse<Object> history(String operation) {
		this.selection.fields().forEach(DeadLetterQuery::refuse);
		List<HistoryLine> all = historyLines(operation);
		int preceding = all.stream().map(HistoryLine::id).toList().indexOf(String.valueOf(this.after)) + 1;
		if (this.after != null && preceding == 0) {
			throw Arguments.invalid("after", "the id of an action in the history", this.after);
		}
		List<HistoryLine> page = all.stream().skip(preceding).limit(limit(DEFAULT_PAGE_SIZE)).toList();
		return ok(new JsonObject().put("total", all.size())
			.put("preceding", preceding)
			.put("next", (preceding + page.size() < all.size()) ? page.get(page.size() - 1).id() : null)
			.putEach("actions", page, (line) -> line.json().get()));
	}

	/** Return the actions on letters and those that have steered, newest first. */
	private List<HistoryLine> historyLines(String operation) {
		Deque<HistoryLine> steered = this.deadLetters.steering()
			.history(operation)
			.stream()
			.map((action) -> new HistoryLine(action.id(), action.startedAt(), () -> SteeringJson.action(action)))
			.collect(Collectors.toCollection(ArrayDeque::new));
		List<HistoryLine> lines = new ArrayList<>();
		// Each kind keeps the journal's order, whatever the clocks of instances say
		for (DeadLetterAction action : this.deadLetters.history(operation)) {
			while (!steered.isEmpty() && steered.getFirst().time().isAfter(action.startedAt())) {
				lines.add(steered.removeFirst());
			}
			lines.add(new HistoryLine(action.id(), action.startedAt(), () -> DeadLetterJson.action(action)));
		}
		lines.addAll(steered);
		return lines;
	}

	private WebEndpointResponse<Object> action(String operation, String id) {
		this.selection.fields().forEach(DeadLetterQuery::refuse);
		refuse("limit", this.limit);
		return historyLines(operation).stream()
			.filter((line) -> line.id().equals(id))
			.findFirst()
			.map((line) -> ok(line.json().get()))
			.orElseGet(() -> DeadLettersEndpoint.refusal(WebEndpointResponse.STATUS_NOT_FOUND,
					"The history of operation '%s' has no action '%s'.".formatted(operation, id)));
	}

	private WebEndpointResponse<Object> letter(String operation, int partition, long offset) {
		this.selection.fields().forEach(DeadLetterQuery::refuse);
		refuse("limit", this.limit);
		LetterHistory found = this.deadLetters.find(operation, partition, offset);
		return (found != null) ? ok(DeadLetterJson.history(found).put("editable", this.mayEdit))
				: DeadLettersEndpoint.refusal(WebEndpointResponse.STATUS_NOT_FOUND,
						"Operation '%s' has no dead letter at %d:%d.".formatted(operation, partition, offset));
	}

	private long limit(long fallback) {
		long limit = Arguments.whole("limit", this.limit, fallback);
		if (limit < 1) {
			throw Arguments.invalid("limit", "at least 1", this.limit);
		}
		return limit;
	}

	static void refuse(String name, @Nullable String value) {
		if (value != null) {
			throw Arguments.invalid(name, "left out of this request", value);
		}
	}

	private static WebEndpointResponse<Object> ok(JsonObject body) {
		return DeadLettersEndpoint.response(WebEndpointResponse.STATUS_OK, body);
	}

	private record HistoryLine(String id, Instant time, Supplier<JsonObject> json) {
	}

}
