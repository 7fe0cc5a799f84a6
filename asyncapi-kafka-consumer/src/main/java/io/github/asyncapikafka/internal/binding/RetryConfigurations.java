package io.github.asyncapikafka.internal.binding;

import java.lang.reflect.Field;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

import io.github.asyncapikafka.internal.container.HiddenSettings;
import io.github.asyncapikafka.retry.ListenerBindingException;
import io.github.asyncapikafka.topology.Chain;
import io.github.asyncapikafka.topology.Operation;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.core.KafkaOperations;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.ExceptionClassifier;
import org.springframework.kafka.retrytopic.DestinationTopic;
import org.springframework.kafka.retrytopic.RetryTopicConfiguration;
import org.springframework.kafka.retrytopic.RetryTopicConfigurationBuilder;
import org.springframework.kafka.retrytopic.RetryTopicConstants;
import org.springframework.kafka.retrytopic.SameIntervalTopicReuseStrategy;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.backoff.BackOffExecution;

/**
 * The {@link RetryTopicConfiguration} beans, which say how often, when and on which
 * exceptions an operation is retried. The topics' names come from its {@link Chain},
 * since a configuration can only append suffixes.
 */
public final class RetryConfigurations {

	/** The name of the bean that {@link #matchingEveryListener()} is for. */
	public static final String MARKER_BEAN_NAME = "asyncApiRetry";

	/** The field that has a configuration's attempts, for which there is no getter. */
	public static final Field MAX_ATTEMPTS = HiddenSettings.field(DestinationTopic.Properties.class, "maxAttempts");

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
	 * @param retryable the only exceptions that are retried, or none for all
	 * @param nonRetryable exceptions that go straight to the DLQ
	 * @param concurrency consumers for the retry topics, or {@code null} for the
	 * listener's
	 * @return the configuration
	 */
	public static RetryTopicConfiguration of(Operation operation, List<Class<? extends Throwable>> retryable,
			List<Class<? extends Throwable>> nonRetryable, @Nullable Integer concurrency) {
		Chain chain = Objects.requireNonNull(operation.chain());
		List<Long> delays = IntStream.rangeClosed(2, chain.maxAttempts())
			.mapToObj((attempt) -> chain.retry(attempt).delay().toMillis())
			.toList();
		// Spring Kafka would also merge an earlier topic that has the last one's delay
		boolean reuses = delays.size() > chain.retries().size()
				&& delays.indexOf(delays.get(delays.size() - 1)) == chain.retries().size() - 1;
		Duration timeout = chain.retryTimeout();
		RetryTopicConfigurationBuilder builder = builder().includeTopic(operation.topic())
			.maxAttempts(chain.maxAttempts())
			.timeoutAfter((timeout != null) ? timeout.toMillis() : RetryTopicConstants.NOT_SET)
			.customBackoff(() -> {
				Iterator<Long> remaining = delays.iterator();
				return () -> remaining.hasNext() ? remaining.next() : BackOffExecution.STOP;
			})
			.sameIntervalTopicReuseStrategy(reuses ? SameIntervalTopicReuseStrategy.SINGLE_TOPIC
					: SameIntervalTopicReuseStrategy.MULTIPLE_TOPICS)
			.suffixTopicsWithIndexValues();
		// A configuration has only one kind of list. The failure policy applies both.
		builder = retryable.isEmpty()
				? builder.notRetryOn(ExceptionClassifier.defaultFatalExceptionsList()).notRetryOn(nonRetryable)
				: builder.retryOn(retryable);
		return ((concurrency != null) ? builder.concurrency(concurrency) : builder).create(NO_TEMPLATE);
	}

	/**
	 * Return an operation with the attempts, delays and time-out of its configuration. A
	 * configuration has no place for jitter, so that stays.
	 * @param operation an operation with error topics
	 * @param configuration its bean
	 * @return the operation
	 * @throws ListenerBindingException if the bean disagrees with the document
	 */
	public static Operation withDelays(Operation operation, RetryTopicConfiguration configuration) {
		check(operation, configuration);
		Chain chain = Objects.requireNonNull(operation.chain());
		List<Long> delays = delays(configuration);
		List<Chain.Retry> retries = IntStream.range(0, chain.retries().size())
			.mapToObj((i) -> new Chain.Retry(chain.retries().get(i).topic(), Duration.ofMillis(delays.get(i)),
					chain.retries().get(i).group()))
			.toList();
		long timeout = new DestinationTopic("", configuration.getDestinationTopicProperties().get(0))
			.getDestinationTimeout();
		return new Operation(operation.id(), operation.action(), operation.topic(), operation.groupId(),
				operation.principal(),
				new Chain(retries, chain.dlq(), chain.journal(), chain.ordering(), delays.size() + 1,
						chain.retryJitter(), (timeout >= 0) ? Duration.ofMillis(timeout) : null, chain.maxHold()),
				operation.replyTo(), operation.isolationLevel(), operation.transactional());
	}

	/**
	 * Return the delay of each retry, also of those that use the last topic again.
	 */
	private static List<Long> delays(RetryTopicConfiguration configuration) {
		List<DestinationTopic.Properties> topics = configuration.getDestinationTopicProperties();
		List<Long> own = topics.stream()
			.filter(DestinationTopic.Properties::isRetryTopic)
			.map(DestinationTopic.Properties::delay)
			.toList();
		int attempts = (Integer) Objects.requireNonNull(ReflectionUtils.getField(MAX_ATTEMPTS, topics.get(0)));
		return IntStream.range(0, attempts - 1).mapToObj((index) -> own.get(Math.min(index, own.size() - 1))).toList();
	}

	static void check(Operation operation, RetryTopicConfiguration configuration) {
		int retries = Objects.requireNonNull(operation.chain()).retries().size();
		List<Long> delays = delays(configuration);
		long dlts = configuration.getDestinationTopicProperties()
			.stream()
			.filter(DestinationTopic.Properties::isDltTopic)
			.count();
		List<String> problems = new ArrayList<>();
		if (delays.size() < retries || (retries == 0 && !delays.isEmpty())) {
			problems.add(
					"it has %d retries where the document has %d retry topics. Give it maxAttempts(%d), or change the document"
						.formatted(delays.size(), retries, retries + 1));
		}
		else if (delays.stream().skip(Math.max(0, retries - 1)).distinct().count() > 1) {
			problems.add(("it needs %d retry topics for its delays where the document has %d. Give it maxAttempts(%d),"
					+ " let its further attempts repeat the last topic's delay, or change the document")
				.formatted(IntStream.range(1, delays.size())
					.filter((i) -> !delays.get(i).equals(delays.get(i - 1)))
					.max()
					.orElse(0) + 1, retries, retries + 1));
		}
		if (dlts != 1) {
			problems.add("it has " + dlts + " dead-letter topics where the document has one. Remove its DLT settings");
		}
		if (!configuration.hasConfigurationForTopics(new String[] { operation.topic() })) {
			problems.add("it leaves out the topic " + operation.topic() + ". Include that");
		}
		if (configuration.getDltHandlerMethod() != null) {
			problems.add("it names a DLT handler. Put @DltHandler on a method of the listener's bean instead");
		}
		if (!problems.isEmpty()) {
			throw new ListenerBindingException(problems.stream()
				.map((problem) -> "The bean '%s' disagrees with operation '%s' of the document: %s."
					.formatted(beanName(operation), operation.id(), problem))
				.toList());
		}
	}

	/**
	 * Return whether a bean is one that the application has written for its own retry
	 * topics. Spring Boot's matches every topic, and has no way to leave one out.
	 */
	public static boolean isTheApplications(String beanName) {
		return !isOurs(beanName) && !beanName.equals("kafkaRetryTopicConfiguration");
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
