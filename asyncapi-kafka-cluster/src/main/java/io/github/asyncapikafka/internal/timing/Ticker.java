package io.github.asyncapikafka.internal.timing;

/**
 * The time in milliseconds, on a clock that never steps. Waits and deadlines use it, so
 * setting the system's clock does not affect them. Times that are stored or shown are
 * wall-clock times, and are converted when they are read or written.
 */
public interface Ticker {

	Ticker SYSTEM = new SystemTicker();

	long now();

	/**
	 * Return how far the wall clock is ahead of this one at the moment.
	 * @return the difference in milliseconds
	 */
	long wallOffset();

}
