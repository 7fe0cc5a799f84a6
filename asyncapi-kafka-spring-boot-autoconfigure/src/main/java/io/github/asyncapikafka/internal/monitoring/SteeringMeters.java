package io.github.asyncapikafka.internal.monitoring;

import io.github.asyncapikafka.deadletter.SteeringAction;
import io.github.asyncapikafka.internal.flow.Flows;
import io.github.asyncapikafka.internal.steering.SteeringRuntime;
import io.github.asyncapikafka.topology.Operation;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import org.jspecify.annotations.Nullable;

/**
 * The gauges that catch a pause or a throttle that somebody has forgotten.
 *
 * @param steering knows each operation's state
 * @param flows has the operations
 */
public record SteeringMeters(SteeringRuntime steering, Flows flows) implements MeterBinder {

	@Override
	public void bindTo(MeterRegistry registry) {
		for (Operation operation : this.flows.operations()) {
			Meters meters = new Meters(registry, Tags.of("operation", operation.id()), this);
			meters.millis("pause.age", "How long ago an operator paused the operation, or 0",
					() -> age(this.steering.state(operation.id()).pause()));
			meters.millis("throttle.age", "How long ago an operator throttled the operation, or 0",
					() -> age(this.steering.state(operation.id()).throttle()));
		}
	}

	private static long age(@Nullable SteeringAction action) {
		return (action != null) ? Math.max(1, System.currentTimeMillis() - action.startedAt().toEpochMilli()) : 0;
	}

}
