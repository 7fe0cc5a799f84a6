package io.github.asyncapikafka.internal.binding;

import java.lang.reflect.AnnotatedElement;
import java.util.Set;
import java.util.stream.Stream;

import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.boot.LazyInitializationExcludeFilter;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.env.PropertyResolver;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.util.ReflectionUtils;

/**
 * Exempts the listeners of the document's topics from lazy initialization, under which
 * they would never be registered.
 *
 * @param topics the names of the document's topics
 * @param properties resolves the placeholders in a listener's topics
 */
public record EagerListeners(Set<String> topics,
		PropertyResolver properties) implements LazyInitializationExcludeFilter {

	@Override
	public boolean isExcluded(String beanName, BeanDefinition definition, Class<?> type) {
		return Stream
			.<AnnotatedElement>concat(Stream.of(type), Stream.of(ReflectionUtils.getUniqueDeclaredMethods(type)))
			.flatMap((element) -> AnnotatedElementUtils.findMergedRepeatableAnnotations(element, KafkaListener.class)
				.stream())
			.anyMatch(this::mayReadTopology);
	}

	private boolean mayReadTopology(KafkaListener listener) {
		return !listener.topicPattern().isEmpty() || Stream
			.concat(Stream.of(listener.topics()),
					Stream.of(listener.topicPartitions()).map((partition) -> partition.topic()))
			.map(this.properties::resolvePlaceholders)
			.anyMatch((topic) -> topic.contains("#{") || this.topics.contains(topic));
	}

}
