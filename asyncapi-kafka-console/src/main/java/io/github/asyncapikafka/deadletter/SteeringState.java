package io.github.asyncapikafka.deadletter;

import org.jspecify.annotations.Nullable;

/**
 * Whether an operation is paused or throttled.
 *
 * @param pause the action that has paused it, while it is paused
 * @param throttle the action that has set its rate, while it is throttled
 * @param problem why this instance could not read the journal at its last try, so that
 * the other two are what it knew before
 * @since 0.3.0
 */
public record SteeringState(@Nullable SteeringAction pause, @Nullable SteeringAction throttle,
		@Nullable String problem) {

	public boolean isPaused() {
		return this.pause != null;
	}

}
