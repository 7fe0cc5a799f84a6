package io.github.asyncapikafka.retry;

import java.time.Instant;

import org.springframework.context.ApplicationEvent;

/**
 * Published when an operation begins to hold its records, because something that it needs
 * cannot be reached.
 *
 * @since 0.2.0
 */
public final class OutageStartedEvent extends ApplicationEvent {

	private final Instant since;

	private final Throwable cause;

	public OutageStartedEvent(String operation, Instant since, Throwable cause) {
		super(operation);
		this.since = since;
		this.cause = cause;
	}

	/**
	 * Return the operation.
	 * @return its id in the document
	 */
	public String getOperation() {
		return (String) getSource();
	}

	/**
	 * Return when the outage's first call failed.
	 * @return the time
	 */
	public Instant getSince() {
		return this.since;
	}

	/**
	 * Return why it failed.
	 * @return the exception
	 */
	public Throwable getCause() {
		return this.cause;
	}

}
