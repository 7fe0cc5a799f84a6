package io.github.asyncapikafka.internal.monitoring;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;

import io.github.asyncapikafka.cluster.ClusterStatus;
import io.github.asyncapikafka.deadletter.DeadLetterAction;
import io.github.asyncapikafka.deadletter.DeadLetterActionEvent;
import io.github.asyncapikafka.inspection.Drift;
import io.github.asyncapikafka.internal.binding.Activity;
import io.github.asyncapikafka.internal.binding.ListenerBindings;
import io.github.asyncapikafka.internal.flow.Flows;
import io.github.asyncapikafka.internal.settle.State;
import io.github.asyncapikafka.topology.Operation;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.binder.MeterBinder;
import org.jspecify.annotations.Nullable;

import org.springframework.context.event.EventListener;

/**
 * The meters that show what waits and why, and what operators have done.
 */
public final class FlowMeters implements MeterBinder {

	private static final String PREFIX = "asyncapi.kafka.";

	private final Map<String, Outcomes> outcomes = new ConcurrentHashMap<>();

	private final Flows flows;

	private final ListenerBindings bindings;

	private final Supplier<@Nullable ClusterStatus> cluster;

	public FlowMeters(Flows flows, ListenerBindings bindings, Supplier<@Nullable ClusterStatus> cluster) {
		this.flows = flows;
		this.bindings = bindings;
		this.cluster = cluster;
	}

	@Override
	public void bindTo(MeterRegistry registry) {
		this.flows.watch();
		Gauge
			.builder(PREFIX + "health.problems",
					() -> this.bindings.problems().size() + inCluster((status) -> status.problems().size()))
			.description("Causes of health being DOWN")
			.register(registry);
		Gauge
			.builder(PREFIX + "drift",
					() -> inCluster((status) -> status.drift().stream().filter(Drift::differs).count()))
			.description("Differences between topics and the document")
			.register(registry);
		for (Operation operation : this.flows.operations()) {
			bindActivity(registry, operation);
			Flows.retryTopics(operation)
				.forEach((topic) -> bindRetries(registry, Tags.of("operation", operation.id(), "topic", topic), topic));
			bindOutcomes(registry, Tags.of("operation", operation.id()), outcomes(operation.id()));
		}
	}

	private long inCluster(ToLongFunction<ClusterStatus> figure) {
		ClusterStatus status = this.cluster.get();
		return (status != null) ? figure.applyAsLong(status) : 0;
	}

	private void bindActivity(MeterRegistry registry, Operation operation) {
		BiConsumer<List<String>, ToIntFunction<Activity>> gauge = (words, figure) -> Gauge
			.builder(PREFIX + words.get(0), () -> figure.applyAsInt(this.bindings.activity(operation)))
			.tag("operation", operation.id())
			.description(words.get(1))
			.register(registry);
		gauge.accept(List.of("listener.stopped", "Whether the listener does not run"),
				(activity) -> activity.isStopped() ? 1 : 0);
		gauge.accept(List.of("listener.paused", "Whether the listener is paused"),
				(activity) -> activity.isPaused() ? 1 : 0);
		gauge.accept(List.of("listener.stalled", "Whether records wait and none is settled"),
				(activity) -> activity.stall().isPresent() ? 1 : 0);
		gauge.accept(List.of("forward.failing", "Whether a copy cannot be written"),
				(activity) -> activity.forwardingProblem().isPresent() ? 1 : 0);
		gauge.accept(List.of("outage", "Whether records are held because something cannot be reached"),
				(activity) -> this.bindings.outages().containsKey(operation.id()) ? 1 : 0);
		gauge.accept(List.of("blocked.keys", "Keys whose first record waits for a retry"),
				(activity) -> activity.count(State.PARKED));
		gauge.accept(List.of("blocked.records", "Records that wait behind an earlier one of their key"),
				(activity) -> activity.count(State.BEHIND));
	}

	private void bindRetries(MeterRegistry registry, Tags tags, String topic) {
		Gauge.builder(PREFIX + "retry.waiting", () -> {
			long records = this.flows.waiting(topic).records();
			return (records >= 0) ? records : Double.NaN;
		}).tags(tags).description("Records that wait for this retry").register(registry);
		TimeGauge
			.builder(PREFIX + "retry.overdue", () -> this.flows.waiting(topic).overdueMillis(), TimeUnit.MILLISECONDS)
			.tags(tags)
			.description("How long ago the oldest unfinished retry was due")
			.register(registry);
	}

	private static void bindOutcomes(MeterRegistry registry, Tags tags, Outcomes outcomes) {
		FunctionCounter.builder(PREFIX + "discarded", outcomes.discarded(), LongAdder::sum)
			.tags(tags)
			.description("Dead letters that were discarded")
			.register(registry);
		Map.of("succeeded", outcomes.succeeded(), "failed", outcomes.failed())
			.forEach((outcome, count) -> FunctionCounter.builder(PREFIX + "replay.outcomes", count, LongAdder::sum)
				.tags(tags.and("outcome", outcome))
				.description("Replayed records, counted when their replay ends")
				.register(registry));
	}

	@EventListener
	void count(DeadLetterActionEvent event) {
		Outcomes outcomes = outcomes(event.action().operation());
		if (event.action().kind() == DeadLetterAction.Kind.DISCARD) {
			outcomes.discarded().add(event.outcome().records());
		}
		else if (event.action().kind() == DeadLetterAction.Kind.REPLAY) {
			outcomes.succeeded().add(event.outcome().succeeded());
			outcomes.failed().add(event.outcome().failed());
		}
	}

	private Outcomes outcomes(String operation) {
		return this.outcomes.computeIfAbsent(operation,
				(id) -> new Outcomes(new LongAdder(), new LongAdder(), new LongAdder()));
	}

	private record Outcomes(LongAdder discarded, LongAdder succeeded, LongAdder failed) {
	}

}
