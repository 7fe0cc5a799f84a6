package io.github.asyncapikafka.internal.firstdocument;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.internal.firstdocument.DormantBeans.Expressions;
import io.github.asyncapikafka.internal.topology.TopicNames;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.annotation.KafkaListenerAnnotationBeanPostProcessor;
import org.springframework.kafka.annotation.TopicPartition;
import org.springframework.kafka.config.AbstractKafkaListenerContainerFactory;
import org.springframework.kafka.config.MethodKafkaListenerEndpoint;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.util.StringUtils;

/**
 * Works out which topics a listener reads, and in which group.
 *
 * @param beans the application's beans
 * @param retries finds a listener's retry topics
 * @param comments takes a sentence for each thing that a document cannot describe
 */
record ListenerReader(DormantBeans beans, SpringRetriesReader retries, List<String> comments) {

	private static final String DEFAULT_GROUP = "spring.kafka.consumer.group-id";

	List<TopicReading> read(DeclaredListener listener) {
		KafkaListener annotation = listener.annotation();
		if (this.beans.factory().isPrototype(listener.beanName())) {
			leaveOut(listener, "its bean is a prototype, which reads nothing until it is created.");
			return List.of();
		}
		if (!annotation.topicPattern().isEmpty()) {
			leaveOut(listener, "a document cannot name the topics of the pattern "
					+ Text.quote(annotation.topicPattern()) + ". List them in the listener to describe them.");
			return List.of();
		}
		Expressions expressions = this.beans.expressions(annotation.beanRef(), listener.beanName());
		List<Name> topics = topics(annotation, expressions);
		if (!topics.equals(topics(annotation, expressions))) {
			leaveOut(listener, "its topics are different at each start.");
			return List.of();
		}
		String groupAttribute = (StringUtils.hasText(annotation.groupId()) || !annotation.idIsGroup())
				? annotation.groupId() : annotation.id();
		MethodKafkaListenerEndpoint<?, ?> endpoint = new MethodKafkaListenerEndpoint<>();
		endpoint.setId(expressions.text(annotation.id()));
		endpoint.setTopics(topics.stream().map(Name::value).toArray(String[]::new));
		String ownGroup = expressions.text(groupAttribute);
		Name group;
		if (StringUtils.hasText(ownGroup)) {
			endpoint.setGroupId(ownGroup);
			group = ownGroup.equals(expressions.text(groupAttribute)) ? name(ownGroup, groupAttribute) : null;
		}
		else {
			group = defaultGroup(annotation, expressions);
		}
		List<TopicReading> readings = new ArrayList<>();
		for (Name topic : topics) {
			String fault = TopicNames.fault(topic.value());
			if (fault != null) {
				leaveOut(listener, fault);
				continue;
			}
			// A document would take "${" in a name for a placeholder
			readings
				.add(new TopicReading(listener, topic, (group != null && !group.value().contains("${")) ? group : null,
						this.retries.read(listener, expressions, endpoint, topic.value())));
		}
		return readings;
	}

	private void leaveOut(DeclaredListener listener, String reason) {
		this.comments.add(leftOut(listener.name(), reason));
	}

	static String leftOut(String listener, String reason) {
		return listener + " is left out, and works as before: " + reason;
	}

	private List<Name> topics(KafkaListener annotation, Expressions expressions) {
		return Stream
			.concat(Stream.of(annotation.topics()), Stream.of(annotation.topicPartitions()).map(TopicPartition::topic))
			.flatMap((attribute) -> flatten(expressions.evaluate(attribute)).map((topic) -> name(topic, attribute)))
			.distinct()
			.toList();
	}

	static Stream<String> flatten(@Nullable Object value) {
		if (value instanceof Iterable<?> values) {
			return StreamSupport.stream(values.spliterator(), false).flatMap(ListenerReader::flatten);
		}
		return (value instanceof String[] values) ? Stream.of(values) : Stream.of(Objects.toString(value, ""));
	}

	/** Keep an attribute's placeholders, if a document would get the same from them. */
	private Name name(String value, String attribute) {
		return new Name(value,
				this.beans.environment().resolvePlaceholders(attribute).equals(value) ? attribute : value);
	}

	private @Nullable Name defaultGroup(KafkaListener annotation, Expressions expressions) {
		if (!(containerFactory(annotation,
				expressions) instanceof AbstractKafkaListenerContainerFactory<?, ?, ?> factory)) {
			return null;
		}
		ConsumerFactory<?, ?> consumers = factory.getConsumerFactory();
		Object group = factory.getContainerProperties().getGroupId();
		if (group == null && consumers != null) {
			group = consumers.getConfigurationProperties().get(ConsumerConfig.GROUP_ID_CONFIG);
		}
		boolean random = !Objects.equals(this.beans.environment().getProperty(DEFAULT_GROUP),
				this.beans.environment().getProperty(DEFAULT_GROUP));
		return (group instanceof String value && StringUtils.hasText(value) && !random)
				? name(value, "${" + DEFAULT_GROUP + "}") : null;
	}

	private @Nullable Object containerFactory(KafkaListener annotation, Expressions expressions) {
		Object factory = expressions.evaluate(annotation.containerFactory());
		if (!(factory instanceof String given)) {
			return factory;
		}
		String name = StringUtils.hasText(given) ? given
				: KafkaListenerAnnotationBeanPostProcessor.DEFAULT_KAFKA_LISTENER_CONTAINER_FACTORY_BEAN_NAME;
		return this.beans.factory().containsBean(name) ? this.beans.factory().getBean(name) : null;
	}

}
