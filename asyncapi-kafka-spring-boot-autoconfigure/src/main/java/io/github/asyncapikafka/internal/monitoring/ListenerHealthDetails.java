package io.github.asyncapikafka.internal.monitoring;

import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;

import io.github.asyncapikafka.actuate.HealthDetails;
import io.github.asyncapikafka.internal.binding.ListenerBindings;
import io.github.asyncapikafka.internal.forward.Failure;

import org.springframework.util.ObjectUtils;

/**
 * Shows in health which operations are in an outage, and the listeners' findings. The
 * application itself is well, so its status stays.
 *
 * @param bindings the application's listeners
 */
public record ListenerHealthDetails(ListenerBindings bindings) implements HealthDetails {

	@Override
	public Map<String, ?> details() {
		Map<String, Object> outages = new TreeMap<>();
		this.bindings.outages()
			.forEach((operation, outage) -> outages.put(operation,
					new TreeMap<>(Map.of("since", Instant.ofEpochMilli(outage.since()).toString(), "cause",
							Failure.of(outage.cause()).summary(), "waiting", outage.waiting()))));
		Map<String, Object> details = new TreeMap<>(Map.of("outages", outages, "findings", this.bindings.findings()));
		details.values().removeIf(ObjectUtils::isEmpty);
		return details;
	}

}
