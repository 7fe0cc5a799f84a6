package io.github.asyncapikafka.internal.monitoring;

import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;

import io.github.asyncapikafka.actuate.HealthDetails;
import io.github.asyncapikafka.internal.binding.ListenerBindings;
import io.github.asyncapikafka.internal.forward.Failure;

import org.springframework.util.ObjectUtils;

/**
 * Shows in health which operations have records that wait for a dependency, and the
 * listeners' findings. The application itself is well, so its status stays.
 *
 * @param bindings the application's listeners
 */
public record ListenerHealthDetails(ListenerBindings bindings) implements HealthDetails {

	@Override
	public Map<String, ?> details() {
		Map<String, Object> outages = new TreeMap<>();
		Map<String, Object> unavailable = new TreeMap<>();
		this.bindings.outages().forEach((operation, status) -> {
			Map<String, Object> detail = new TreeMap<>(
					Map.of("cause", Failure.of(status.cause()).summary(), "waiting", status.waiting()));
			if (status.outage()) {
				detail.put("since", Instant.ofEpochMilli(status.since()).toString());
			}
			(status.outage() ? outages : unavailable).put(operation, detail);
		});
		Map<String, Object> details = new TreeMap<>(
				Map.of("outages", outages, "unavailable", unavailable, "findings", this.bindings.findings()));
		details.values().removeIf(ObjectUtils::isEmpty);
		return details;
	}

}
