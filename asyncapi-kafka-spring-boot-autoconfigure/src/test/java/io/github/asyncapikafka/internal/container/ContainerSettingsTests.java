package io.github.asyncapikafka.internal.container;

import java.beans.PropertyDescriptor;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import org.junit.jupiter.api.Test;

import org.springframework.beans.BeanUtils;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.kafka.listener.ContainerProperties;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Fails when Spring Kafka gains a setting that the starter has not decided on.
 */
class ContainerSettingsTests {

	@Test
	void everySettingIsInExactlyOneClass() {
		Set<String> settings = Stream
			.of(ContainerProperties.class, ConcurrentMessageListenerContainer.class,
					ConcurrentKafkaListenerContainerFactory.class)
			.flatMap((type) -> Stream.of(BeanUtils.getPropertyDescriptors(type)))
			.filter((property) -> property.getWriteMethod() != null)
			.map(PropertyDescriptor::getName)
			.collect(Collectors.toCollection(TreeSet::new));
		// This is setupMessageListener, which sets messageListener
		settings.remove("upMessageListener");
		// These three are given to the constructor
		settings.addAll(List.of("topics", "topicPartitions", "topicPattern"));
		assertThat(Stream.of("Honoured", "Replaced", "Refused")
			.flatMap((heading) -> ContainerSettings.under(heading).stream()))
			.containsExactlyInAnyOrderElementsOf(settings);
	}

}
