package io.github.asyncapikafka.deadletter;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

import io.github.asyncapikafka.cluster.Deadline;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;

/**
 * The background work: it counts dead letters if anything shows the counts, and keeps
 * cursors from expiring.
 */
final class Upkeep implements Runnable {

	private static final Log logger = LogFactory.getLog(Upkeep.class);

	private static final Duration COUNT_INTERVAL = Duration.ofSeconds(5);

	private static final Duration RENEW_INTERVAL = Duration.ofHours(6);

	private static final Duration RENEW_AFTER_FAILURE = Duration.ofMinutes(10);

	private final Queues queues;

	private final BooleanSupplier watched;

	private Deadline renewal = Deadline.in(Duration.ZERO);

	Upkeep(Queues queues, BooleanSupplier watched) {
		this.queues = queues;
		this.watched = watched;
	}

	@Override
	public void run() {
		try (Readers readers = this.queues.readers()) {
			while (!Thread.currentThread().isInterrupted()) {
				if (round(readers)) {
					LockSupport.parkNanos(COUNT_INTERVAL.toNanos());
				}
			}
		}
	}

	/**
	 * Return {@code false} if there is more to count right away.
	 */
	private boolean round(Readers readers) {
		try {
			boolean complete = !this.watched.getAsBoolean() || this.queues.census.countAll(readers);
			readers.closeIfIdle();
			if (this.renewal.hasPassed()) {
				this.renewal = Deadline.in(RENEW_AFTER_FAILURE);
				renew();
			}
			return complete;
		}
		catch (RuntimeException ex) {
			if (!Thread.currentThread().isInterrupted()) {
				logger.warn("Could not look at the dead letters, and will try again", ex);
			}
			return true;
		}
	}

	private void renew() {
		DlqInspection inspection = this.queues.census.inspectAll();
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
		if (!failed) {
			this.renewal = Deadline.in(RENEW_INTERVAL);
		}
	}

}
