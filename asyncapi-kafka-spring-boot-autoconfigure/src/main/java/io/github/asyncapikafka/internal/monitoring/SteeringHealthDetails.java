package io.github.asyncapikafka.internal.monitoring;

import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

import io.github.asyncapikafka.actuate.HealthDetails;
import io.github.asyncapikafka.deadletter.SteeringAction;
import io.github.asyncapikafka.internal.steering.SteeringRuntime;

import org.springframework.util.ObjectUtils;

/**
 * Shows in health who has paused or throttled which operation, and why. That is what
 * somebody wanted, so the status stays.
 *
 * @param steering knows each operation's state
 */
public record SteeringHealthDetails(SteeringRuntime steering) implements HealthDetails {

	@Override
	public Map<String, ?> details() {
		Map<String, Object> paused = new TreeMap<>();
		Map<String, Object> throttled = new TreeMap<>();
		this.steering.states().forEach((operation, state) -> {
			Stream.ofNullable(state.pause()).forEach((action) -> paused.put(operation, describe(action)));
			Stream.ofNullable(state.throttle()).forEach((action) -> throttled.put(operation, describe(action)));
		});
		Map<String, Object> details = new TreeMap<>(Map.of("paused", paused, "throttled", throttled));
		details.values().removeIf(ObjectUtils::isEmpty);
		return details;
	}

	private static Map<String, Object> describe(SteeringAction action) {
		Map<String, Object> detail = new TreeMap<>(
				Map.of("principal", action.principal(), "since", action.startedAt().toString()));
		Stream.ofNullable(action.reason()).forEach((reason) -> detail.put("reason", reason));
		Stream.ofNullable(action.rate()).forEach((rate) -> detail.put("rate", rate));
		return detail;
	}

}
