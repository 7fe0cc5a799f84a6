package io.github.asyncapikafka.internal.monitoring;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

import io.github.asyncapikafka.actuate.HealthDetails;
import io.github.asyncapikafka.deadletter.Backlog;
import io.github.asyncapikafka.deadletter.DeadLetterRuntime;
import io.github.asyncapikafka.internal.endpoint.DeadLetterJson;
import io.github.asyncapikafka.internal.index.Counts;

import org.springframework.util.ObjectUtils;

/**
 * Shows in health which operations have the most dead letters waiting, and which have
 * uncertain or lost ones.
 *
 * @param runtime has the counts, and keeps them up to date from now on
 */
public record DeadLetterHealthDetails(DeadLetterRuntime runtime) implements HealthDetails {

	private static final int OPERATIONS_SHOWN = 20;

	public DeadLetterHealthDetails {
		runtime.watch();
	}

	@Override
	public Map<String, ?> details() {
		Map<String, Object> waiting = new LinkedHashMap<>();
		this.runtime.backlogs()
			.values()
			.stream()
			.filter((backlog) -> backlog.pending() > 0 || backlog.uncertain() > 0 || backlog.problem() != null)
			.sorted(Comparator.comparingLong(Backlog::pending).reversed().thenComparing(Backlog::operation))
			.limit(OPERATIONS_SHOWN)
			.forEach((backlog) -> waiting.put(backlog.operation(), DeadLetterJson.counts(backlog).fields));
		List<String> findings = this.runtime.backlogs()
			.values()
			.stream()
			.flatMap((backlog) -> Stream.concat(Stream.ofNullable(Counts.finding(backlog)),
					backlog.losses().stream().map(Backlog.Loss::finding)))
			.sorted()
			.limit(OPERATIONS_SHOWN)
			.toList();
		Map<String, Object> details = new TreeMap<>(Map.of("deadLetters", waiting, "findings", findings));
		details.values().removeIf(ObjectUtils::isEmpty);
		return details;
	}

}
