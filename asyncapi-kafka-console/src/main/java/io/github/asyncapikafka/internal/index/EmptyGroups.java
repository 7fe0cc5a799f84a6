package io.github.asyncapikafka.internal.index;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

import io.github.asyncapikafka.internal.inspection.Deadline;
import io.github.asyncapikafka.internal.inspection.OffsetLookup;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.GroupIdNotFoundException;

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
			answer = new Answer(ask(admin, group), Deadline.in(KNOWN_FOR));
			this.answers.put(group, answer);
		}
		return answer.gone();
	}

	private static boolean ask(Admin admin, String group) {
		try {
			return Deadline.in(OffsetLookup.TIMEOUT)
				.await(admin.describeConsumerGroups(List.of(group)).all())
				.values()
				.stream()
				.allMatch((description) -> description.members().isEmpty());
		}
		catch (GroupIdNotFoundException | AuthorizationException ex) {
			// The rights on a former group are usually withdrawn
			return true;
		}
	}

	private record Answer(boolean gone, Deadline until) {
	}

}
