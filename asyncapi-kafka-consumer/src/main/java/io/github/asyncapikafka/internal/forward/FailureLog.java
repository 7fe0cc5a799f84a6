package io.github.asyncapikafka.internal.forward;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;

import io.github.asyncapikafka.internal.settle.Delivery;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * Logs the first failure of each kind in full, and from then on only how many there were.
 */
final class FailureLog {

	static final Duration INTERVAL = Duration.ofSeconds(10);

	private static final int QUIET_INTERVALS_TO_FORGET = 60;

	private static final Log logger = LogFactory.getLog(FailureLog.class);

	private final Map<Kind, Tally> tallies = new ConcurrentHashMap<>();

	void failed(Delivery delivery, Failure failure, String next) {
		Kind kind = new Kind(OperationAttempt.of(delivery).operation().id(), failure.root().getClass());
		Tally tally = this.tallies.get(kind);
		tally = (tally != null) ? tally : this.tallies.putIfAbsent(kind, new Tally());
		if (tally != null) {
			((delivery.delay() < 0) ? tally.deadLettered : tally.retried).increment();
			return;
		}
		String message = "Operation '%s' failed on %s, attempt %d; the record goes to %s. More failures of this kind are only counted."
			.formatted(kind.operation(), delivery, delivery.attempt().number(), next);
		delivery.failedCall().scope().accept(() -> log(message, failure));
	}

	private static void log(String message, Failure failure) {
		if (failure.mayQuotePayload()) {
			logger.warn(message + " The messages may quote the record, so they are only in its headers.\n"
					+ failure.traceWithoutMessages());
		}
		else if (Failure.ask(failure.thrown(), (thrown) -> warn(message, thrown)) == null) {
			logger.warn(message + "\n" + failure.shortTrace());
		}
	}

	private static String warn(String message, Throwable thrown) {
		logger.warn(message, thrown);
		return message;
	}

	synchronized void flush() {
		this.tallies.forEach((kind, tally) -> {
			long retried = tally.retried.sumThenReset();
			long deadLettered = tally.deadLettered.sumThenReset();
			if (retried + deadLettered > 0) {
				tally.quietIntervals = 0;
				logger.warn("Operation '%s' failed %d more times with %s: %d to retry topics, %d to the DLQ".formatted(
						kind.operation(), retried + deadLettered, kind.cause().getName(), retried, deadLettered));
			}
			else if (++tally.quietIntervals > QUIET_INTERVALS_TO_FORGET) {
				this.tallies.remove(kind);
			}
		});
	}

	private record Kind(String operation, Class<?> cause) {
	}

	private static final class Tally {

		private final LongAdder retried = new LongAdder();

		private final LongAdder deadLettered = new LongAdder();

		private int quietIntervals;

	}

}
