package io.github.asyncapikafka.binding;

import java.util.Iterator;
import java.util.List;
import java.util.Objects;

import io.github.asyncapikafka.topology.Chain;
import io.github.asyncapikafka.topology.Operation;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.core.KafkaOperations;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.ExceptionClassifier;
import org.springframework.kafka.retrytopic.RetryTopicConfiguration;
import org.springframework.kafka.retrytopic.RetryTopicConfigurationBuilder;
import org.springframework.kafka.retrytopic.SameIntervalTopicReuseStrategy;
import org.springframework.util.backoff.BackOffExecution;

/**
 * The {@link RetryTopicConfiguration} beans, which say how often, when and on which
 * exceptions an operation is retried. The topics' names come from its {@link Chain},
 * since a configuration can only append suffixes.
 */
public final class RetryConfigurations {

	/** The name of the bean that {@link #matchingEveryListener()} is for. */
	public static final String MARKER_BEAN_NAME = "asyncApiRetry";

	private static final KafkaOperations<?, ?> NO_TEMPLATE = new KafkaTemplate<Object, Object>(() -> {
		throw new IllegalStateException("Failed records are sent by the starter's own producer");
	});

	private RetryConfigurations() {
	}

	/**
	 * Return the name of an operation's bean.
	 * @param operation the operation
	 * @return the bean name
	 */
	public static String beanName(Operation operation) {
		return MARKER_BEAN_NAME + "." + operation.id();
	}

	static boolean isOurs(String beanName) {
		return beanName.equals(MARKER_BEAN_NAME) || beanName.startsWith(MARKER_BEAN_NAME + ".");
	}

	/**
	 * Create the configuration of an operation.
	 * @param operation an operation with error topics
	 * @param nonRetryable exceptions that go straight to the DLQ
	 * @param concurrency consumers for the retry topics, or {@code null} for the
	 * listener's
	 * @return the configuration
	 */
	public static RetryTopicConfiguration of(Operation operation, List<Class<? extends Throwable>> nonRetryable,
			@Nullable Integer concurrency) {
		List<Chain.Retry> retries = Objects.requireNonNull(operation.chain()).retries();
		RetryTopicConfigurationBuilder builder = builder().includeTopic(operation.topic())
			.maxAttempts(retries.size() + 1)
			.customBackoff(() -> {
				Iterator<Chain.Retry> remaining = retries.iterator();
				return () -> remaining.hasNext() ? remaining.next().delay().toMillis() : BackOffExecution.STOP;
			})
			.sameIntervalTopicReuseStrategy(SameIntervalTopicReuseStrategy.MULTIPLE_TOPICS)
			.suffixTopicsWithIndexValues()
			.notRetryOn(ExceptionClassifier.defaultFatalExceptionsList())
			.notRetryOn(nonRetryable);
		return ((concurrency != null) ? builder.concurrency(concurrency) : builder).create(NO_TEMPLATE);
	}

	/**
	 * Create the configuration that makes Spring Kafka show every listener to
	 * {@link ListenerInterceptor}. Without it, one that reads two topics would match no
	 * bean. It is never applied.
	 * @return the configuration
	 */
	public static RetryTopicConfiguration matchingEveryListener() {
		return builder().maxAttempts(1).create(NO_TEMPLATE);
	}

	private static RetryTopicConfigurationBuilder builder() {
		return RetryTopicConfigurationBuilder.newInstance().doNotAutoCreateRetryTopics().autoStartDltHandler(false);
	}

}
