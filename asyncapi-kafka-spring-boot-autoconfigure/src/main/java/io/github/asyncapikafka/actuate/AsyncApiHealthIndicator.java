package io.github.asyncapikafka.actuate;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

import io.github.asyncapikafka.cluster.ClusterMonitor;
import io.github.asyncapikafka.cluster.ClusterStatus;
import io.github.asyncapikafka.inspection.Drift;
import org.jspecify.annotations.Nullable;

import org.springframework.boot.health.contributor.AbstractHealthIndicator;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.Status;

/**
 * Reports whether the document's topics and their listeners work, without waiting for a
 * broker.
 *
 * @since 0.1.0
 */
public final class AsyncApiHealthIndicator extends AbstractHealthIndicator {

	private static final int LINES_SHOWN = 20;

	private final ClusterMonitor monitor;

	private final Supplier<List<String>> listenerProblems;

	private final List<HealthDetails> details;

	/**
	 * Create an instance.
	 * @param monitor the source of the cluster's state
	 * @param listenerProblems supplies a sentence for each stopped container, stall,
	 * repeating error and failing forward
	 * @param details the sources of further details
	 */
	public AsyncApiHealthIndicator(ClusterMonitor monitor, Supplier<List<String>> listenerProblems,
			List<HealthDetails> details) {
		super("AsyncAPI health check failed");
		this.monitor = monitor;
		this.listenerProblems = listenerProblems;
		this.details = List.copyOf(details);
	}

	@Override
	protected void doHealthCheck(Health.Builder builder) {
		ClusterStatus cluster = this.monitor.status();
		List<String> problems = new ArrayList<>((cluster != null) ? cluster.problems() : List.of());
		problems.addAll(this.listenerProblems.get());
		builder.status(!problems.isEmpty() ? Status.DOWN : (cluster != null) ? Status.UP : Status.UNKNOWN);
		addLines(builder, "problems", problems);
		if (cluster == null) {
			builder.withDetail("reason", "The application is not running, or asyncapi.kafka.startup.enabled is false");
			return;
		}
		builder.withDetail("topics", cluster.topics().size());
		builder.withDetail("inspectedAt", cluster.inspectedAt().toString());
		addLines(builder, "recreated", cluster.recreated());
		addLines(builder, "warnings", cluster.warnings());
		addLines(builder, "drift", cluster.drift().stream().filter(Drift::differs).map(Drift::describe).toList());
		Map<String, Object> added = new LinkedHashMap<>();
		this.details.forEach(
				(source) -> source.details().forEach((name, value) -> added.put(name, join(added.get(name), value))));
		builder.withDetails(added);
	}

	/** Several sources may add to one list, such as the findings. */
	private static Object join(@Nullable Object earlier, Object later) {
		return (earlier instanceof List<?> first && later instanceof List<?> second)
				? Stream.concat(first.stream(), second.stream()).toList() : later;
	}

	private static void addLines(Health.Builder builder, String name, List<String> lines) {
		if (!lines.isEmpty()) {
			List<String> shown = new ArrayList<>(lines.subList(0, Math.min(lines.size(), LINES_SHOWN)));
			if (lines.size() > LINES_SHOWN) {
				shown.add("and " + (lines.size() - LINES_SHOWN) + " more");
			}
			builder.withDetail(name, shown);
		}
	}

}
