package io.github.asyncapikafka.internal.consumer;

import io.github.asyncapikafka.internal.forward.Failure;
import io.github.asyncapikafka.internal.timing.BackOffs;
import io.github.asyncapikafka.internal.timing.Ticker;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

import org.springframework.util.backoff.BackOff;
import org.springframework.util.backoff.BackOffExecution;

/**
 * Something that may fail again and again. It is tried ever less often, logged once a
 * minute, and is a problem for health once it has repeated.
 */
public final class RepeatingError {

	private static final Log logger = LogFactory.getLog(RepeatingError.class);

	private static final BackOff BACK_OFF = BackOffs.doubling(100, 3000);

	private static final long LOG_INTERVAL_MILLIS = 60_000;

	private static final int REPEATS = 3;

	private final Ticker ticker;

	private final String subject;

	private BackOffExecution backOff = BACK_OFF.start();

	private int count;

	private long logged;

	private volatile long retryAt;

	private volatile @Nullable String problem;

	/**
	 * Create an instance.
	 * @param ticker the clock
	 * @param subject what fails, as the beginning of a sentence
	 */
	public RepeatingError(Ticker ticker, String subject) {
		this.ticker = ticker;
		this.subject = subject;
	}

	public synchronized void failed(Throwable cause) {
		long now = this.ticker.now();
		Failure failure = Failure.of(cause);
		String sentence = this.subject + " (" + failure.summary() + "). It is tried again until it works.";
		if (now - this.logged >= LOG_INTERVAL_MILLIS) {
			this.logged = now;
			logger.error(sentence, failure.mayQuotePayload() ? null : cause);
		}
		this.retryAt = now + this.backOff.nextBackOff();
		this.problem = (++this.count >= REPEATS) ? sentence : null;
	}

	public void succeeded() {
		if (this.retryAt != 0) {
			synchronized (this) {
				this.backOff = BACK_OFF.start();
				this.count = 0;
				this.retryAt = 0;
				this.problem = null;
			}
		}
	}

	/**
	 * Return when to try again.
	 * @return the time in milliseconds, or 0 if nothing has failed
	 */
	public long retryAt() {
		return this.retryAt;
	}

	public @Nullable String problem() {
		return this.problem;
	}

}
