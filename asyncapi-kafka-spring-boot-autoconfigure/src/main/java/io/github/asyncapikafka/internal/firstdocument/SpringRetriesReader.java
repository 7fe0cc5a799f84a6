package io.github.asyncapikafka.internal.firstdocument;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.binding.RetryConfigurations;
import io.github.asyncapikafka.internal.container.BoundEndpoint;
import io.github.asyncapikafka.internal.container.HiddenSettings;
import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.internal.firstdocument.DormantBeans.Expressions;
import io.github.asyncapikafka.internal.firstdocument.SpringRetries.RetryTopic;
import io.github.asyncapikafka.topology.Operation;
import org.jspecify.annotations.Nullable;

import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.format.datetime.standard.DurationFormatterUtils;
import org.springframework.kafka.annotation.BackOff;
import org.springframework.kafka.annotation.RetryableTopic;
import org.springframework.kafka.annotation.RetryableTopicAnnotationProcessor;
import org.springframework.kafka.config.KafkaListenerEndpoint;
import org.springframework.kafka.retrytopic.DestinationTopic;
import org.springframework.kafka.retrytopic.DltStrategy;
import org.springframework.kafka.retrytopic.RetryTopicBeanNames;
import org.springframework.kafka.retrytopic.RetryTopicComponentFactory;
import org.springframework.kafka.retrytopic.RetryTopicConfiguration;
import org.springframework.kafka.retrytopic.RetryTopicNamesProviderFactory;
import org.springframework.kafka.retrytopic.RetryTopicNamesProviderFactory.RetryTopicNamesProvider;
import org.springframework.kafka.retrytopic.SameIntervalTopicReuseStrategy;
import org.springframework.kafka.retrytopic.TopicSuffixingStrategy;
import org.springframework.kafka.support.ExceptionMatcher;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.StringUtils;

/**
 * Asks Spring Kafka which retry topics a {@code @RetryableTopic} or a
 * {@link RetryTopicConfiguration} gives a listener.
 */
final class SpringRetriesReader {

	private final DefaultListableBeanFactory beans;

	private final RetryTopicNamesProviderFactory names;

	private final Map<String, RetryTopicConfiguration> configurations = new LinkedHashMap<>();

	/** The beans whose delays are different each time that they are created. */
	private final Set<String> random = new HashSet<>();

	SpringRetriesReader(DormantBeans beans) {
		this.beans = beans.factory();
		this.names = this.beans.containsBean(RetryTopicBeanNames.RETRY_TOPIC_CONFIGURER_BEAN_NAME)
				? (RetryTopicNamesProviderFactory) hidden(
						this.beans.getBean(RetryTopicBeanNames.RETRY_TOPIC_CONFIGURER_BEAN_NAME),
						"retryTopicNamesProviderFactory")
				: this.beans.getBeanProvider(RetryTopicComponentFactory.class, false)
					.getIfUnique(RetryTopicComponentFactory::new)
					.retryTopicNamesProviderFactory();
		for (String name : beans.names(RetryTopicConfiguration.class)) {
			RetryTopicConfiguration configuration = this.beans.getBean(name, RetryTopicConfiguration.class);
			this.configurations.put(name, configuration);
			// A configuration keeps the delays that its back-off gave, but not the
			// back-off
			if (this.beans.containsBeanDefinition(name)) {
				this.beans.destroySingleton(name);
				if (!delays(configuration).equals(delays(this.beans.getBean(name, RetryTopicConfiguration.class)))) {
					this.random.add(name);
				}
			}
		}
	}

	/**
	 * Return the retry topics of one of a listener's topics.
	 * @param listener the listener
	 * @param expressions evaluates its attributes
	 * @param endpoint has its id, its own group and all of its topics
	 * @param topic the topic
	 * @return the retry topics, or {@code null} when it has none
	 */
	@Nullable SpringRetries read(DeclaredListener listener, Expressions expressions, KafkaListenerEndpoint endpoint,
			String topic) {
		String[] topics = Objects.requireNonNull(endpoint.getTopics()).toArray(String[]::new);
		RetryableTopic annotation = AnnotatedElementUtils.findMergedAnnotation(listener.element(),
				RetryableTopic.class);
		if (annotation == null) {
			return this.configurations.entrySet()
				.stream()
				.filter((bean) -> bean.getValue().hasConfigurationForTopics(topics))
				.findFirst()
				.map((bean) -> read(bean.getValue(), endpoint, topic, 0, listExceptions(bean.getValue()),
						commentsOnBean(bean.getKey(), bean.getValue())))
				.orElse(null);
		}
		String jitterText = expressions.text(annotation.backOff().jitterString());
		long jitter = jitterText.isEmpty() ? annotation.backOff().jitter()
				: DurationFormatterUtils.detectAndParse(jitterText).toMillis();
		Class<?> type = (listener.element() instanceof Method method) ? method.getDeclaringClass() : listener.type();
		RetryTopicConfiguration configuration = new RetryableTopicAnnotationProcessor(this.beans,
				expressions.resolver(), expressions.context())
			.processAnnotation(topics, type, (jitter > 0) ? withoutJitter(annotation, expressions) : annotation, type);
		List<String> properties = new ArrayList<>();
		listExceptions("retryable", annotation.include(), annotation.includeNames(), expressions, properties);
		listExceptions("non-retryable", annotation.exclude(), annotation.excludeNames(), expressions, properties);
		List<String> comments = commentsOnAnnotation(annotation, expressions);
		List<Long> delays = delays(configuration);
		if (BoundEndpoint.findDeadLetterHandler(listener.type()).isPresent()) {
			comments.addAll(commentsOnHandler(annotation, expressions, delays));
		}
		if (jitter == 0 || delays.isEmpty()) {
			return read(configuration, endpoint, topic, 0, properties, comments);
		}
		if (annotation.topicSuffixingStrategy() == TopicSuffixingStrategy.SUFFIX_WITH_DELAY_VALUE && (delays.size() > 1
				|| annotation.sameIntervalTopicReuseStrategy() == SameIntervalTopicReuseStrategy.MULTIPLE_TOPICS)) {
			comments.add("With jitter, Spring Kafka names the retry topics after delays that it draws at each start. "
					+ "These are the names without jitter, so let the old topics drain before their last reader stops.");
		}
		return read(configuration, endpoint, topic, Math.min(1, (double) jitter / delays.get(0)), properties, comments);
	}

	/**
	 * Spring Kafka draws each jittered delay once, at startup. No two are then the same,
	 * so each has a topic of its own.
	 */
	private static RetryableTopic withoutJitter(RetryableTopic annotation, Expressions expressions) {
		Map<String, Object> backOff = ListenerScan.attributes(annotation.backOff());
		backOff.putAll(Map.of("jitter", 0L, "jitterString", ""));
		Map<String, Object> attributes = ListenerScan.attributes(annotation);
		attributes.put("backOff", AnnotationUtils.synthesizeAnnotation(backOff, BackOff.class, null));
		if (!expressions.text(annotation.attempts()).equals("2")) {
			attributes.put("sameIntervalTopicReuseStrategy", SameIntervalTopicReuseStrategy.MULTIPLE_TOPICS);
		}
		return AnnotationUtils.synthesizeAnnotation(attributes, RetryableTopic.class, null);
	}

	private SpringRetries read(RetryTopicConfiguration configuration, KafkaListenerEndpoint endpoint, String topic,
			double jitter, List<String> properties, List<String> comments) {
		List<DestinationTopic.Properties> destinations = configuration.getDestinationTopicProperties();
		List<RetryTopic> retries = new ArrayList<>();
		String dlt = null;
		for (DestinationTopic.Properties destination : destinations) {
			RetryTopicNamesProvider provider = this.names.createRetryTopicNamesProvider(destination);
			String name = Objects.requireNonNull(provider.getTopicName(topic));
			if (destination.isRetryTopic()) {
				retries.add(new RetryTopic(name, destination.delay(), provider.getGroupId(endpoint)));
			}
			else if (destination.isDltTopic() && destination.usedForExceptions().isEmpty()) {
				dlt = name;
			}
			else if (destination.isDltTopic()) {
				comments.add("An operation has one DLQ, so " + name + " no longer gets the records that fail with "
						+ destination.usedForExceptions()
							.stream()
							.map(Class::getName)
							.sorted()
							.collect(Collectors.joining(" or "))
						+ ". Select the DLQ's letters by their cause instead.");
			}
		}
		if (configuration.getConcurrency() != null) {
			properties.add("retry-concurrency=" + configuration.getConcurrency());
		}
		Object creation = hidden(configuration, "kafkaTopicAutoCreationConfig");
		TopicSize created = (Boolean) hidden(creation, "shouldCreateTopics")
				? new TopicSize((Integer) hidden(creation, "numPartitions"),
						(Short) hidden(creation, "replicationFactor"), Map.of())
				: null;
		DestinationTopic.Properties main = destinations.get(0);
		return new SpringRetries(retries, dlt,
				(Integer) Objects.requireNonNull(ReflectionUtils.getField(RetryConfigurations.MAX_ATTEMPTS, main)),
				jitter, new DestinationTopic(topic, main).getDestinationTimeout(), created, properties, comments);
	}

	/** Return the property for a bean's {@code retryOn} or {@code notRetryOn}. */
	private static List<String> listExceptions(RetryTopicConfiguration configuration) {
		// Spring Kafka keeps the list only in what a lambda has captured
		Object rule = hidden(configuration.getDestinationTopicProperties().get(0), "shouldRetryOn");
		List<String> properties = new ArrayList<>();
		ReflectionUtils.doWithFields(rule.getClass(), (field) -> {
			Object matcher = hidden(rule, field.getName());
			Set<?> listed = ((Map<?, ?>) hidden(matcher, "entries")).keySet();
			boolean excludes = (Boolean) hidden(matcher, "defaultMatch");
			if (!listed.isEmpty() && (excludes || !listed.contains(Throwable.class))) {
				properties.add(listed.stream()
					.map((type) -> ((Class<?>) type).getName())
					.sorted()
					.collect(Collectors.joining(",", excludes ? "non-retryable=" : "retryable=", "")));
			}
		}, (field) -> field.getType() == ExceptionMatcher.class);
		return properties;
	}

	private static void listExceptions(String property, Class<?>[] classes, String[] names, Expressions expressions,
			List<String> properties) {
		String list = Stream
			.concat(Stream.of(classes).map(Class::getName),
					Stream.of(names).flatMap((name) -> ListenerReader.flatten(expressions.evaluate(name))))
			.filter(StringUtils::hasText)
			.collect(Collectors.joining(","));
		if (!list.isEmpty()) {
			properties.add(property + "=" + list);
		}
	}

	private static List<String> commentsOnAnnotation(RetryableTopic annotation, Expressions expressions) {
		List<String> comments = new ArrayList<>();
		BackOff backOff = annotation.backOff();
		if (Stream
			.of(annotation.attempts(), annotation.timeout(), annotation.retryTopicSuffix(), annotation.dltTopicSuffix(),
					backOff.delayString(), backOff.maxDelayString(), backOff.multiplierString(), backOff.jitterString())
			.anyMatch((attribute) -> attribute.contains("${") || attribute.contains("#{"))) {
			comments.add("@RetryableTopic takes values from properties, which these names and delays no longer follow. "
					+ "Check them for each profile.");
		}
		if (!annotation.listenerContainerFactory().isEmpty()) {
			comments.add("Retries get the listener's own container factory, and no longer "
					+ Text.quote(annotation.listenerContainerFactory()) + ".");
		}
		if (!annotation.kafkaTemplate().isEmpty()) {
			comments.add("Failed records are sent byte for byte by the starter's own producer, and no longer by "
					+ Text.quote(annotation.kafkaTemplate()) + ".");
		}
		if (expressions.text(annotation.autoStartDltHandler()).equalsIgnoreCase("false")) {
			comments.add("autoStartDltHandler has no equivalent: a @DltHandler is called as each record reaches the "
					+ "DLQ. Remove the handler if it must not be.");
		}
		return comments;
	}

	private static List<String> commentsOnHandler(RetryableTopic annotation, Expressions expressions,
			List<Long> delays) {
		List<String> comments = new ArrayList<>();
		if (annotation.dltStrategy() == DltStrategy.ALWAYS_RETRY_ON_ERROR) {
			comments.add("A @DltHandler that throws is no longer called again. Its letter stays in the DLQ.");
		}
		if (annotation.dltStrategy() != DltStrategy.NO_DLT
				&& (delays.isEmpty() || expressions.text(annotation.dltTopicSuffix()).equals(Operation.dlqGroup("")))) {
			comments
				.add("New instances cannot share the group in which Spring Kafka calls the @DltHandler, and call it "
						+ "as they send a letter. An old instance would call it again, so do not run both versions at once, "
						+ "and move that group to the DLT's end before you go back.");
		}
		return comments;
	}

	private List<String> commentsOnBean(String name, RetryTopicConfiguration configuration) {
		List<String> comments = new ArrayList<>();
		comments
			.add(!RetryConfigurations.isTheApplications(name) ? "These replace the spring.kafka.retry.topic properties."
					: "These replace the bean " + Text.quote(name) + ". Remove it, or exclude this topic from it.");
		if (this.random.contains(name)) {
			comments.add("Its delays are drawn at random at each start, and these are one draw. Round them, and set "
					+ "x-retryJitter. Where names hold the delays, let the old topics drain before their last reader stops.");
		}
		if (configuration.getDltHandlerMethod() != null) {
			comments
				.add("Its dltHandlerMethod is no longer called. Put @DltHandler on a method of the listener's bean.");
		}
		return comments;
	}

	private static List<Long> delays(RetryTopicConfiguration configuration) {
		return configuration.getDestinationTopicProperties()
			.stream()
			.filter(DestinationTopic.Properties::isRetryTopic)
			.map(DestinationTopic.Properties::delay)
			.toList();
	}

	/** Read a setting for which Spring Kafka has no public getter. */
	static Object hidden(Object target, String field) {
		return Objects.requireNonNull(ReflectionUtils.getField(HiddenSettings.field(target.getClass(), field), target));
	}

}
