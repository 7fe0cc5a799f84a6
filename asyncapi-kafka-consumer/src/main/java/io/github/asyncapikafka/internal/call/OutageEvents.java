package io.github.asyncapikafka.internal.call;

import java.time.Duration;
import java.time.Instant;
import java.util.Collection;

import io.github.asyncapikafka.internal.forward.Failure;
import io.github.asyncapikafka.internal.forward.OperationAttempt;
import io.github.asyncapikafka.internal.settle.Outage;
import io.github.asyncapikafka.internal.timing.Ticker;
import io.github.asyncapikafka.retry.OutageEndedEvent;
import io.github.asyncapikafka.retry.OutageStartedEvent;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

import org.springframework.context.ApplicationEventPublisher;

/**
 * Logs and publishes the beginning and the end of outages.
 *
 * @param attempts an attempt of each of a consumer's operations
 * @param events the application's publisher
 */
record OutageEvents(Collection<OperationAttempt> attempts, ApplicationEventPublisher events) {

	private static final Log logger = LogFactory.getLog(OutageEvents.class);

	void publish() {
		for (OperationAttempt attempt : this.attempts) {
			attempt.outage()
				.report((change) -> Plugins.notify(this.events, () -> publish(attempt.operation().id(), change)));
		}
	}

	private void publish(String operation, Outage.Change change) {
		Instant since = Instant.ofEpochMilli(change.since() + Ticker.SYSTEM.wallOffset());
		Duration lasted = Duration.ofMillis(change.time() - change.since());
		switch (change.kind()) {
			case WAITING -> logger.warn(
					"Records of operation '%s' wait for something that is unavailable (%s), and spend no attempt. This is logged at most once a minute."
						.formatted(operation, Failure.of(change.cause()).summary()));
			case BEGAN -> logger.warn(
					"Operation '%s' is in an outage (%s). Its records wait and spend no attempt, and one at a time is tried."
						.formatted(operation, Failure.of(change.cause()).summary()));
			case ENDED, EMPTIED ->
				logger.info("The outage of operation '%s' is over after %d s".formatted(operation, lasted.toSeconds()));
			case EXPIRED -> logger.error(
					"The outage of operation '%s' has outlasted its max-hold. Until a call succeeds, its calls are not paced, and each record that has waited that long goes to the retry topics and the DLQ."
						.formatted(operation));
		}
		if (change.kind() != Outage.Change.Kind.WAITING) {
			this.events.publishEvent((change.kind() == Outage.Change.Kind.BEGAN)
					? new OutageStartedEvent(operation, since, change.cause())
					: new OutageEndedEvent(operation, lasted, change.kind() == Outage.Change.Kind.ENDED));
		}
	}

}
