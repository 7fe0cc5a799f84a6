package io.github.asyncapikafka.internal.binding;

import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.container.ConsumerSettings;
import io.github.asyncapikafka.internal.container.HiddenSettings;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.support.TopicPartitionOffset;

/**
 * What one of the application's containers reads.
 *
 * @param container the container
 * @param name its listener's name
 */
record Subscription(MessageListenerContainer container, String name) {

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
			return ConsumerSettings.merged(this.container.getContainerProperties(),
					HiddenSettings.consumerFactory(this.container));
		}
		catch (UnsupportedOperationException ex) {
			return Map.of();
		}
	}

	@Nullable String groupId() {
		return this.container.getGroupId();
	}

}
