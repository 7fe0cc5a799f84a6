package io.github.asyncapikafka.internal.index;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

import io.github.asyncapikafka.internal.inspection.AdminQueries;
import io.github.asyncapikafka.internal.inspection.Deadline;
import org.apache.kafka.clients.admin.Admin;

/**
 * Tells a group that was renamed from one that shares a DLQ by mistake: only the second
 * still has members.
 */
final class EmptyGroups {

	private static final Duration KNOWN_FOR = Duration.ofSeconds(10);

	private final Map<String, Answer> answers = new ConcurrentHashMap<>();

	boolean isGone(Admin admin, String group) {
		Answer answer = this.answers.get(group);
		if (answer == null || answer.until().hasPassed()) {
			// A group that may not be described counts as gone, since the rights on a
			// former group are usually withdrawn
			boolean gone = new AdminQueries(admin).members(List.of(group)).getOrDefault(group, List.of()).isEmpty();
			answer = new Answer(gone, Deadline.in(KNOWN_FOR));
			this.answers.put(group, answer);
		}
		return answer.gone();
	}

	private record Answer(boolean gone, Deadline until) {
	}

}
