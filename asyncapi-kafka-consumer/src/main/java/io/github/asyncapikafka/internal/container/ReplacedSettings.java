package io.github.asyncapikafka.internal.container;

import io.github.asyncapikafka.internal.forward.OperationAttempt;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.listener.CommonErrorHandler;
import org.springframework.kafka.listener.ContainerProperties;

/**
 * Says at startup which of a container's settings the starter replaces, and by what.
 */
public final class ReplacedSettings {

	private static final Log logger = LogFactory.getLog(ReplacedSettings.class);

	private static final int DEFAULT_COMMIT_RETRIES = new ContainerProperties("").getCommitRetries();

	private ReplacedSettings() {
	}

	public static void report(BoundContainer container) {
		ContainerProperties properties = container.getContainerProperties();
		String name = container.setup.name();
		CommonErrorHandler handler = container.getCommonErrorHandler();
		if (handler != null) {
			logger.warn(
					"Failed records of %s go to the document's error topics, so its commonErrorHandler %s only sees errors that concern no record. To send an exception straight to the DLQ, list it in asyncapi.kafka.operations.<id>.non-retryable."
						.formatted(name, handler.getClass().getName()));
		}
		if (container.hasOwnAfterRollbackProcessor()) {
			logger.warn(
					"After a rollback, the failed records of %s go to the document's error topics, so its afterRollbackProcessor %s is never called."
						.formatted(name, container.getAfterRollbackProcessor().getClass().getName()));
		}
		if (container.setup.parallelism().limit() > 1
				&& container.setup.attempts().values().stream().anyMatch(OperationAttempt::sharesGroups)) {
			logger.warn("With x-retryGroups each partition runs in offset order, so the parallelism of " + name
					+ " only lets different partitions run at once. Remove that key once no instance uses @RetryableTopic.");
		}
		if (properties.isBatchRecoverAfterRollback()) {
			logger.info("A failed batch of " + name
					+ " is split until a record fails alone, in place of batchRecoverAfterRollback.");
		}
		if (properties.getCommitRetries() != DEFAULT_COMMIT_RETRIES) {
			logger.info("A failed commit of " + name + " is tried again until it works, in place of commitRetries.");
		}
		if (!properties.isPauseImmediate() || !properties.isStopImmediate()) {
			logger.info(name
					+ " pauses and stops after the call in progress, as if pauseImmediate and stopImmediate were true.");
		}
		if (container.setup.consumers().getClass() != DefaultKafkaConsumerFactory.class) {
			logger.warn(
					"The consumers of %s keep each record's bytes, so they are not created by %s but from its properties, deserializers, listeners and post-processors. Move anything else that it does into a ConsumerPostProcessor."
						.formatted(name, container.setup.consumers().getClass().getName()));
		}
	}

}
