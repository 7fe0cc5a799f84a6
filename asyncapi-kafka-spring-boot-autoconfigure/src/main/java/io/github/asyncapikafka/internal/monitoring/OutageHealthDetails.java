package io.github.asyncapikafka.internal.monitoring;

import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;

import io.github.asyncapikafka.actuate.HealthDetails;
import io.github.asyncapikafka.internal.binding.ListenerBindings;
import io.github.asyncapikafka.internal.forward.Failure;

/**
 * Shows in health which operations are in an outage. The application itself is well, so
 * its status stays.
 *
 * @param bindings the application's listeners
 */
public record OutageHealthDetails(ListenerBindings bindings) implements HealthDetails {

	@Override
	public Map<String, ?> details() {
		Map<String, Object> outages = new TreeMap<>();
		this.bindings.outages()
			.forEach((operation, outage) -> outages.put(operation,
					new TreeMap<>(Map.of("since", Instant.ofEpochMilli(outage.since()).toString(), "cause",
							Failure.of(outage.cause()).summary(), "waiting", outage.waiting()))));
		return outages.isEmpty() ? Map.of() : Map.of("outages", outages);
	}

}
