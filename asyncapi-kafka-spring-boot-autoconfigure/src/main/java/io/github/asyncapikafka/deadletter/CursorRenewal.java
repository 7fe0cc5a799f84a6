package io.github.asyncapikafka.deadletter;

import java.time.Duration;
import java.time.Instant;

import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;

import org.springframework.scheduling.Trigger;
import org.springframework.scheduling.TriggerContext;

/**
 * Keeps cursors from expiring, by writing them again at startup and every few hours.
 */
final class CursorRenewal implements Runnable, Trigger {

	private static final Log logger = LogFactory.getLog(CursorRenewal.class);

	private static final Duration INTERVAL = Duration.ofHours(6);

	private static final Duration AFTER_FAILURE = Duration.ofMinutes(10);

	private final Queues queues;

	private volatile Duration pause = Duration.ZERO;

	CursorRenewal(Queues queues) {
		this.queues = queues;
	}

	@Override
	public Instant nextExecution(TriggerContext context) {
		return context.getClock().instant().plus(this.pause);
	}

	@Override
	public void run() {
		this.pause = AFTER_FAILURE;
		try {
			if (renewAll()) {
				this.pause = INTERVAL;
			}
		}
		catch (RuntimeException ex) {
			if (!Thread.currentThread().isInterrupted()) {
				logger.warn("Could not look at the replay cursors, and will try again", ex);
			}
		}
	}

	private boolean renewAll() {
		DlqInspection inspection = this.queues.counter.inspectAll();
		boolean failed = false;
		for (OperationQueue queue : this.queues.all()) {
			try (Readers readers = this.queues.readers()) {
				this.queues.cursors.renew(queue, inspection.of(queue.dlq()), readers);
			}
			catch (InterruptException ex) {
				throw ex;
			}
			catch (KafkaException ex) {
				if (!failed) {
					logger.warn("Could not keep a replay cursor from expiring. "
							+ DeadLetterException.unavailable(queue, ex).getMessage());
				}
				failed = true;
			}
		}
		return !failed;
	}

}
