package io.github.asyncapikafka.internal.monitoring;

import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

import io.github.asyncapikafka.deadletter.Backlog;
import io.github.asyncapikafka.deadletter.DeadLetterRuntime;
import io.github.asyncapikafka.internal.forward.ForwardingObserver;
import io.github.asyncapikafka.topology.Operation;
import io.github.asyncapikafka.topology.Topology;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.MeterBinder;

/**
 * The meters of each operation that has error topics. All are read from memory.
 */
public final class AsyncApiMeters implements MeterBinder, ForwardingObserver {

	private static final String PREFIX = "asyncapi.kafka.";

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
			Tags tags = Tags.of("operation", id);
			counter(registry, "retried", tags, own.retried::sum, "Failed records that were written to a retry topic");
			counter(registry, "dead.lettered", tags, own.deadLettered::sum,
					"Failed records that were written to the DLQ");
			counter(registry, "replayed", tags, () -> this.runtime.replayed(id),
					"Dead letters that were given to the listener again");
			counter(registry, "dead.letters.expired", tags, () -> this.runtime.expired(id),
					"Pending dead letters that the DLQ deleted");
			counter(registry, "forward.failures", tags, own.forwardFailures::sum,
					"Attempts to write to a retry topic or DLQ that failed");
			counter(registry, "dlt.handler.failures", tags, own.handlerFailures::sum,
					"Dead letters that a @DltHandler threw on, or could not be given");
			Gauge.builder(PREFIX + "dead.letters.pending", () -> measure(id, Backlog::pending))
				.tags(tags)
				.description("Dead letters that were neither replayed nor discarded")
				.register(registry);
			TimeGauge
				.builder(PREFIX + "dead.letters.oldest.age",
						() -> measure(id, (backlog) -> backlog.oldestAge().toMillis()), TimeUnit.MILLISECONDS)
				.tags(tags)
				.description("How long the oldest pending dead letter has waited")
				.register(registry);
			own.lateness.add(Timer.builder(PREFIX + "retry.lateness")
				.tags(tags)
				.description("How long after its due time a retry started")
				.register(registry));
		});
	}

	private void counter(MeterRegistry registry, String name, Tags tags, LongSupplier count, String description) {
		// A registry holds the first argument weakly, so it has to be this bean
		FunctionCounter.builder(PREFIX + name, this, (meters) -> count.getAsLong())
			.tags(tags)
			.description(description)
			.register(registry);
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

	private Figures figures(Operation operation) {
		return Objects.requireNonNull(this.figures.get(operation.id()));
	}

	private static final class Figures {

		private final LongAdder retried = new LongAdder();

		private final LongAdder deadLettered = new LongAdder();

		private final LongAdder forwardFailures = new LongAdder();

		private final LongAdder handlerFailures = new LongAdder();

		private final Set<Timer> lateness = new CopyOnWriteArraySet<>();

	}

}
