package io.github.asyncapikafka.actuate;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

import io.github.asyncapikafka.deadletter.Backlog;
import io.github.asyncapikafka.deadletter.DeadLetter;
import io.github.asyncapikafka.deadletter.DeadLetterAction;
import io.github.asyncapikafka.deadletter.DeadLetterPage;
import io.github.asyncapikafka.deadletter.Progress;
import io.github.asyncapikafka.retry.FailureHeaders;
import org.jspecify.annotations.Nullable;

/**
 * The JSON form of dead letters and of actions on them. What is absent is left out.
 */
final class DeadLetterJson {

	private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}&&[^\t\r\n]]");

	private final Map<String, Object> fields = new LinkedHashMap<>();

	private DeadLetterJson() {
	}

	static Map<String, Object> backlog(Backlog backlog, @Nullable DeadLetterAction last) {
		DeadLetterJson json = new DeadLetterJson().put("dlq", backlog.dlq()).put("problem", backlog.problem());
		if (backlog.problem() == null) {
			json.put("pending", backlog.pending()).put("exact", backlog.exact());
		}
		if (backlog.oldest() != null) {
			json.put("oldest", backlog.oldest().toString()).put("oldestAgeSeconds", backlog.oldestAge().toSeconds());
		}
		return json.put("lastAction", (last != null) ? action(last, last.progress()) : null).fields;
	}

	static Map<String, Object> page(DeadLetterPage page, @Nullable DeadLetterAction last) {
		DeadLetterJson json = new DeadLetterJson();
		json.fields.putAll(backlog(page.backlog(), last));
		return json.put("next", page.next())
			.put("records", page.records().stream().map(DeadLetterJson::letter).toList()).fields;
	}

	static Map<String, Object> action(DeadLetterAction action, Progress progress) {
		return progress(action.kind(), false, progress).put("startedAt", action.startedAt().toString()).fields;
	}

	static Map<String, Object> dryRun(DeadLetterAction.Kind kind, Progress progress) {
		return progress(kind, true, progress).fields;
	}

	private static DeadLetterJson progress(DeadLetterAction.Kind kind, boolean dryRun, Progress progress) {
		return new DeadLetterJson().put("action", kind.name().toLowerCase(Locale.ROOT))
			.put("dryRun", dryRun)
			.put("state", progress.state().name().toLowerCase(Locale.ROOT))
			.put("records", progress.records())
			.put("total", progress.total())
			.put("offsets",
					progress.offsets()
						.stream()
						.map((span) -> new DeadLetterJson().put("partition", span.partition())
							.put("first", span.first())
							.put("last", span.last()).fields)
						.toList())
			.put("reason", progress.problem());
	}

	private static Map<String, Object> letter(DeadLetter letter) {
		FailureHeaders failure = letter.failure();
		return new DeadLetterJson().put("partition", letter.partition())
			.put("offset", letter.offset())
			.put("time", letter.time().toString())
			.putBytes("key", letter.key())
			.putBytes("value", letter.value())
			.put("headers",
					letter.headers()
						.stream()
						.map((header) -> new DeadLetterJson().put("name", header.key())
							.putBytes("value", header.value()).fields)
						.toList())
			.put("failure",
					new DeadLetterJson().put("originalTopic", failure.topic())
						.put("originalPartition", failure.partition())
						.put("originalOffset", failure.offset())
						.put("groupId", failure.groupId())
						.put("attempts", failure.attempts())
						.put("exception", failure.exception())
						.put("message", failure.message())
						.put("stackTrace", failure.stackTrace()).fields).fields;
	}

	private DeadLetterJson putBytes(String name, byte @Nullable [] bytes) {
		if (bytes == null) {
			return this;
		}
		String text = new String(bytes, StandardCharsets.UTF_8);
		boolean isText = Arrays.equals(bytes, text.getBytes(StandardCharsets.UTF_8)) && !CONTROL.matcher(text).find();
		return put(name, isText ? text : Base64.getEncoder().encodeToString(bytes)).put(name + "Encoding",
				isText ? "text" : "base64");
	}

	private DeadLetterJson put(String name, @Nullable Object value) {
		if (value != null) {
			this.fields.put(name, value);
		}
		return this;
	}

}
