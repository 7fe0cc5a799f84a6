package io.github.asyncapikafka.deadletter;

import java.time.Duration;
import java.time.Instant;

import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

import org.springframework.scheduling.Trigger;
import org.springframework.scheduling.TriggerContext;

/**
 * Keeps the counts that health and meters show up to date.
 */
final class BacklogRefresh implements Runnable, Trigger, AutoCloseable {

	private static final Log logger = LogFactory.getLog(BacklogRefresh.class);

	private static final Duration INTERVAL = Duration.ofSeconds(5);

	private final BacklogCounter counter;

	private final Readers readers;

	private volatile boolean upToDate;

	BacklogRefresh(Queues queues) {
		this.counter = queues.counter;
		this.readers = queues.readers();
	}

	@Override
	public Instant nextExecution(TriggerContext context) {
		return context.getClock().instant().plus(this.upToDate ? INTERVAL : Duration.ZERO);
	}

	@Override
	public synchronized void run() {
		try {
			this.upToDate = this.counter.countAll(this.readers);
			this.readers.closeIfIdle();
		}
		catch (RuntimeException ex) {
			this.upToDate = true;
			if (!Thread.currentThread().isInterrupted()) {
				logger.warn("Could not look at the dead letters, and will try again", ex);
			}
		}
	}

	@Override
	public synchronized void close() {
		this.readers.close();
	}

}
