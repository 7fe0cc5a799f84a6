package io.github.asyncapikafka.internal.monitoring;

import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

import io.github.asyncapikafka.cluster.ClusterMonitor;
import io.github.asyncapikafka.cluster.ClusterStatus;
import io.github.asyncapikafka.inspection.Drift;
import io.github.asyncapikafka.internal.binding.Activity;
import io.github.asyncapikafka.internal.binding.ListenerBindings;
import io.github.asyncapikafka.internal.flow.Flows;
import io.github.asyncapikafka.internal.settle.Outage;
import io.github.asyncapikafka.internal.settle.State;
import io.github.asyncapikafka.topology.Operation;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;

/**
 * The gauges that show what waits, and why.
 *
 * @param flows counts the waiting retries
 * @param bindings the application's listeners
 * @param monitor knows what is wrong with the topics
 */
public record FlowMeters(Flows flows, ListenerBindings bindings, ClusterMonitor monitor) implements MeterBinder {

	@Override
	public void bindTo(MeterRegistry registry) {
		this.flows.watch();
		Meters meters = new Meters(registry, Tags.empty(), this);
		meters.gauge("health.problems", "Causes of health being DOWN",
				() -> this.bindings.problems().size() + inCluster((status) -> status.problems().size()));
		meters.gauge("drift", "Differences between topics and the document",
				() -> inCluster((status) -> status.drift().stream().filter(Drift::differs).count()));
		for (Operation operation : this.flows.operations()) {
			Meters own = meters.and("operation", operation.id());
			bindActivity(own, operation);
			Flows.retryTopics(operation).forEach((topic) -> bindRetries(own.and("topic", topic), topic));
		}
	}

	private long inCluster(ToLongFunction<ClusterStatus> figure) {
		ClusterStatus status = this.monitor.status();
		return (status != null) ? figure.applyAsLong(status) : 0;
	}

	private void bindActivity(Meters meters, Operation operation) {
		Supplier<Activity> now = () -> this.bindings.activity(operation);
		meters.flag("listener.stopped", "Whether the listener does not run", () -> now.get().isStopped());
		meters.flag("listener.paused", "Whether the listener is paused", () -> now.get().isPaused());
		meters.flag("listener.stalled", "Whether records wait and none is settled",
				() -> now.get().stall().isPresent());
		meters.flag("forward.failing", "Whether a copy cannot be written",
				() -> now.get().forwardingProblem().isPresent());
		meters.flag("outage", "Whether no call succeeds, since something is unavailable",
				() -> Stream.ofNullable(this.bindings.outages().get(operation.id())).anyMatch(Outage.Status::outage));
		meters.gauge("unavailable.records", "Records that have found something unavailable, and wait",
				() -> this.bindings.unavailable(operation));
		meters.gauge("backlog", "The group's lag, less the records that are finished or wait with a blocked key",
				() -> {
					long records = this.flows.backlog(operation);
					return (records >= 0) ? records : Double.NaN;
				});
		meters.gauge("blocked.keys", "Keys whose first record waits for a retry", () -> now.get().count(State.PARKED));
		meters.gauge("blocked.records", "Records that wait behind an earlier one of their key",
				() -> now.get().count(State.BEHIND));
	}

	private void bindRetries(Meters meters, String topic) {
		meters.gauge("retry.waiting", "Records that wait for this retry", () -> {
			long records = this.flows.waiting(topic).records();
			return (records >= 0) ? records : Double.NaN;
		});
		meters.millis("retry.overdue", "How long ago the oldest unfinished retry was due",
				() -> this.flows.waiting(topic).overdueMillis());
	}

}
