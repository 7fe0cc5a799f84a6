package io.github.asyncapikafka.internal.monitoring;

import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

import io.github.asyncapikafka.deadletter.Backlog;
import io.github.asyncapikafka.deadletter.DeadLetterAction;
import io.github.asyncapikafka.deadletter.DeadLetterActionEvent;
import io.github.asyncapikafka.deadletter.DeadLetterRuntime;
import io.github.asyncapikafka.internal.forward.ForwardingObserver;
import io.github.asyncapikafka.internal.settle.Removals;
import io.github.asyncapikafka.topology.Operation;
import io.github.asyncapikafka.topology.Topology;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.MeterBinder;

import org.springframework.context.event.EventListener;

/**
 * The meters of each operation that has error topics. All are read from memory.
 */
public final class AsyncApiMeters implements MeterBinder, ForwardingObserver {

	private final Map<String, Figures> figures;

	private final DeadLetterRuntime runtime;

	public AsyncApiMeters(Topology topology, DeadLetterRuntime runtime) {
		this.figures = topology.operations()
			.stream()
			.filter((operation) -> operation.chain() != null)
			.collect(Collectors.toMap(Operation::id, (operation) -> new Figures()));
		this.runtime = runtime;
	}

	@Override
	public void bindTo(MeterRegistry registry) {
		this.runtime.watch();
		this.figures.forEach((id, own) -> {
			Meters meters = new Meters(registry, Tags.of("operation", id), this);
			meters.counter("retried", "Failed records that were written to a retry topic", own.retried::sum);
			meters.counter("dead.lettered", "Failed records that were written to the DLQ", own.deadLettered::sum);
			meters.counter("replayed", "Dead letters that were given to the listener again",
					() -> this.runtime.replayed(id));
			meters.counter("dead.letters.expired", "Pending dead letters that the DLQ deleted",
					() -> this.runtime.expired(id));
			meters.counter("forward.failures", "Attempts to write to a retry topic or DLQ that failed",
					own.forwardFailures::sum);
			meters.counter("dlt.handler.failures", "Dead letters that a @DltHandler threw on, or could not be given",
					own.handlerFailures::sum);
			String removed = "Unfinished records that their topic removed";
			meters.and("outcome", "superseded").counter("records.removed", removed, own.superseded::sum);
			meters.and("outcome", "dead-lettered").counter("records.removed", removed, own.salvaged::sum);
			meters.and("outcome", "lost").counter("records.removed", removed, own.lost::sum);
			meters.gauge("dead.letters.pending", "Dead letters that were neither replayed nor discarded",
					() -> measure(id, Backlog::pending));
			meters.gauge("dead.letters.uncertain", "Dead letters that may have been replayed or discarded already",
					() -> measure(id, Backlog::uncertain));
			meters.millis("dead.letters.oldest.age", "How long the oldest pending dead letter has waited",
					() -> measure(id, (backlog) -> backlog.oldestAge().toMillis()));
			meters.counter("discarded", "Dead letters that were discarded", own.discarded::sum);
			String outcomes = "Replayed records, counted when their replay ends";
			meters.and("outcome", "succeeded").counter("replay.outcomes", outcomes, own.replaysSucceeded::sum);
			meters.and("outcome", "failed").counter("replay.outcomes", outcomes, own.replaysFailed::sum);
			own.lateness.add(Timer.builder(Meters.PREFIX + "retry.lateness")
				.tags(meters.tags())
				.description("How long after its due time a retry started")
				.register(registry));
		});
	}

	@EventListener
	void count(DeadLetterActionEvent event) {
		// A parent context also gets the events of its children, whose operations it
		// lacks
		Figures own = this.figures.getOrDefault(event.action().operation(), new Figures());
		if (event.action().kind() == DeadLetterAction.Kind.DISCARD) {
			own.discarded.add(event.outcome().records());
		}
		own.replaysSucceeded.add(event.outcome().succeeded());
		own.replaysFailed.add(event.outcome().failed());
	}

	private double measure(String operation, ToDoubleFunction<Backlog> figure) {
		Backlog backlog = this.runtime.backlogs().get(operation);
		return (backlog != null && backlog.problem() == null) ? figure.applyAsDouble(backlog) : Double.NaN;
	}

	@Override
	public void retried(Operation operation) {
		figures(operation).retried.increment();
	}

	@Override
	public void deadLettered(Operation operation) {
		figures(operation).deadLettered.increment();
	}

	@Override
	public void forwardFailed(Operation operation) {
		figures(operation).forwardFailures.increment();
	}

	@Override
	public void deadLetterHandlerFailed(Operation operation) {
		figures(operation).handlerFailures.increment();
	}

	@Override
	public void retryStarted(Operation operation, long lateMillis) {
		for (Timer timer : figures(operation).lateness) {
			timer.record(lateMillis, TimeUnit.MILLISECONDS);
		}
	}

	@Override
	public void removed(Operation operation, Removals removals) {
		figures(operation).superseded.add(removals.superseded);
		figures(operation).salvaged.add(removals.salvaged);
		figures(operation).lost.add(removals.lost);
	}

	private Figures figures(Operation operation) {
		return Objects.requireNonNull(this.figures.get(operation.id()));
	}

	private static final class Figures {

		private final LongAdder retried = new LongAdder();

		private final LongAdder deadLettered = new LongAdder();

		private final LongAdder forwardFailures = new LongAdder();

		private final LongAdder handlerFailures = new LongAdder();

		private final LongAdder superseded = new LongAdder();

		private final LongAdder salvaged = new LongAdder();

		private final LongAdder lost = new LongAdder();

		private final LongAdder discarded = new LongAdder();

		private final LongAdder replaysSucceeded = new LongAdder();

		private final LongAdder replaysFailed = new LongAdder();

		private final Set<Timer> lateness = new CopyOnWriteArraySet<>();

	}

}
