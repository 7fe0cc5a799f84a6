package io.github.asyncapikafka.retry;

import java.time.Duration;

import org.springframework.context.ApplicationEvent;

/**
 * Published when an operation stops holding its records.
 *
 * @since 0.2.0
 */
public final class OutageEndedEvent extends ApplicationEvent {

	private final Duration duration;

	private final boolean recovered;

	public OutageEndedEvent(String operation, Duration duration, boolean recovered) {
		super(operation);
		this.duration = duration;
		this.recovered = recovered;
	}

	/**
	 * Return the operation.
	 * @return its id in the document
	 */
	public String getOperation() {
		return (String) getSource();
	}

	/**
	 * Return how long the outage has lasted.
	 * @return the time since its first call failed
	 */
	public Duration getDuration() {
		return this.duration;
	}

	/**
	 * Return why it has ended.
	 * @return {@code true} if a call has succeeded, and {@code false} if
	 * {@code outage.max-hold} has passed
	 */
	public boolean isRecovered() {
		return this.recovered;
	}

}
