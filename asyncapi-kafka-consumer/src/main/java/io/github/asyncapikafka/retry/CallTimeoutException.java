package io.github.asyncapikafka.retry;

import java.time.Duration;

import org.jspecify.annotations.Nullable;

/**
 * The failure of a call that has outlasted its operation's {@code call-timeout}.
 *
 * @since 0.3.0
 */
@SuppressWarnings("serial")
public final class CallTimeoutException extends java.util.concurrent.TimeoutException {

	/**
	 * Create an instance.
	 * @param timeout the operation's time-out
	 * @param cause what the listener threw when it was interrupted, if anything
	 */
	public CallTimeoutException(Duration timeout, @Nullable Throwable cause) {
		super("The call took longer than its call-timeout of " + timeout.toMillis() + " ms");
		initCause(cause);
	}

}
