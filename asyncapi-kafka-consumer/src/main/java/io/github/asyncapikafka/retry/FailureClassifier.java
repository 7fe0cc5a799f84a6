package io.github.asyncapikafka.retry;

import io.github.asyncapikafka.topology.Operation;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * A bean that says what a failure means. Such beans are asked in their order, before the
 * properties and the default list, and the first verdict counts. One that throws has no
 * opinion.
 *
 * @since 0.3.0
 */
@FunctionalInterface
public interface FailureClassifier {

	/**
	 * Judge one failure. It may be called on several threads at once.
	 * @param operation the operation
	 * @param record the record as the listener had it. For a batch that names none, it is
	 * the first, and for one that could not be decoded, its value is the exception
	 * @param attempt the attempt's number, from 1
	 * @param exception what the listener has thrown, without Spring Kafka's wrapper
	 * @return the verdict, or {@code null} for no opinion
	 */
	@Nullable Verdict classify(Operation operation, ConsumerRecord<?, ?> record, int attempt, Throwable exception);

}
