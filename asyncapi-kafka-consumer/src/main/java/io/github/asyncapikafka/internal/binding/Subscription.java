package io.github.asyncapikafka.internal.binding;

import java.lang.reflect.Field;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.container.ConsumerSettings;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.support.TopicPartitionOffset;
import org.springframework.util.ReflectionUtils;

/**
 * What one of the application's containers reads.
 *
 * @param container the container
 * @param name its listener's name
 */
record Subscription(MessageListenerContainer container, String name) {

	/** A container has no getter for it. */
	private static final Field CONSUMER_FACTORY = Objects
		.requireNonNull(ReflectionUtils.findField(AbstractMessageListenerContainer.class, "consumerFactory"));

	static {
		ReflectionUtils.makeAccessible(CONSUMER_FACTORY);
	}

	/**
	 * Return the topics that it reads, of those given.
	 */
	Stream<String> topicsAmong(Set<String> topics) {
		ContainerProperties properties = this.container.getContainerProperties();
		Pattern pattern = properties.getTopicPattern();
		if (pattern != null) {
			return topics.stream().filter(pattern.asMatchPredicate());
		}
		return Stream.concat(Stream.ofNullable(properties.getTopics()).flatMap(Stream::of),
				Stream.ofNullable(properties.getTopicPartitions())
					.flatMap(Stream::of)
					.map(TopicPartitionOffset::getTopic))
			.distinct()
			.filter(topics::contains);
	}

	/**
	 * Return the settings with which its next consumer would connect, where the factory
	 * tells.
	 */
	Map<String, Object> consumerProperties() {
		try {
			return ConsumerSettings.merged(this.container.getContainerProperties(), (ConsumerFactory<?, ?>) Objects
				.requireNonNull(ReflectionUtils.getField(CONSUMER_FACTORY, this.container)));
		}
		catch (UnsupportedOperationException ex) {
			return Map.of();
		}
	}

	boolean isPattern() {
		return this.container.getContainerProperties().getTopicPattern() != null;
	}

	@Nullable String groupId() {
		return this.container.getGroupId();
	}

}
