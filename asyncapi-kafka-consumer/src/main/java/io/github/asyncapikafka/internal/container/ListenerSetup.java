package io.github.asyncapikafka.internal.container;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.call.Parallelism;
import io.github.asyncapikafka.internal.forward.OperationAttempt;
import org.jspecify.annotations.Nullable;

import org.springframework.context.ApplicationContext;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.listener.AcknowledgingConsumerAwareMessageListener;

/**
 * What the starter adds to the settings of one listener's container.
 *
 * @param name the listener's name
 * @param attempts the first attempt of each of its operations, by the main topic
 * @param retryConcurrency how many consumers the retry topics have beside the listener's
 * concurrency, or {@code null} if they share that
 * @param parallelism how many calls each consumer runs at once
 * @param deadLetterHandler the bean's {@code @DltHandler}, if it has one
 * @param consumers the application's consumer factory
 * @param shared what it shares with other listeners
 */
public record ListenerSetup(String name, Map<String, OperationAttempt> attempts, @Nullable Integer retryConcurrency,
		Parallelism parallelism, @Nullable AcknowledgingConsumerAwareMessageListener<Object, Object> deadLetterHandler,
		ConsumerFactory<Object, Object> consumers, SharedResources shared) {

	/**
	 * Return the bean name of the consumer factory, which tags its consumers' meters.
	 */
	String consumersName() {
		ApplicationContext context = this.shared.context();
		// Spring remembers the answer only to a search that may initialize factory beans
		return Stream.of(context.getBeanNamesForType(ConsumerFactory.class, false, true))
			.filter((candidate) -> context.getBean(candidate) == this.consumers)
			.findFirst()
			.orElse("not.managed.by.Spring");
	}

	/**
	 * Return the further attempts, by their retry topic.
	 */
	Map<String, OperationAttempt> retries() {
		Map<String, OperationAttempt> retries = new LinkedHashMap<>();
		this.attempts.values()
			.forEach((first) -> first.retries().forEach((retry) -> retries.put(retry.topic(), retry)));
		return retries;
	}

}
