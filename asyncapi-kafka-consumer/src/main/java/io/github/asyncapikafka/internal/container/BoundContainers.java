package io.github.asyncapikafka.internal.container;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.forward.Forwarder;
import io.github.asyncapikafka.internal.wire.MemoryBudget;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.jspecify.annotations.Nullable;

import org.springframework.context.ApplicationContext;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.config.MethodKafkaListenerEndpoint;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.listener.AcknowledgingConsumerAwareMessageListener;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.support.TopicPartitionOffset;
import org.springframework.util.CollectionUtils;
import org.springframework.util.ObjectUtils;

/**
 * Builds the containers of one listener through the application's container factory.
 *
 * @param name the listener's name
 * @param factory the container factory
 * @param deadLetterHandler the bean's {@code @DltHandler}, if it has one
 * @param sourceName the bean name of that factory's consumer factory
 * @param forwarder sends the failed records
 * @param budget the memory of all consumers
 * @param context the application's context
 */
public record BoundContainers(String name, ConcurrentKafkaListenerContainerFactory<?, ?> factory,
		@Nullable AcknowledgingConsumerAwareMessageListener<Object, Object> deadLetterHandler, String sourceName,
		Forwarder forwarder, MemoryBudget budget, ApplicationContext context) {

	private static final Log logger = LogFactory.getLog(BoundContainers.class);

	/** New partitions of a retry topic are found only when the metadata is read again. */
	private static final Map<String, String> RETRY_SETTINGS = Map.of(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG,
			"earliest", ConsumerConfig.FETCH_MIN_BYTES_CONFIG, "1", ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, "500",
			ConsumerConfig.METADATA_MAX_AGE_CONFIG, "5000", ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");

	public static BoundContainers of(String name, ConcurrentKafkaListenerContainerFactory<?, ?> factory,
			@Nullable AcknowledgingConsumerAwareMessageListener<Object, Object> deadLetterHandler, Forwarder forwarder,
			MemoryBudget budget, ApplicationContext context) {
		ConsumerFactory<?, ?> consumers = Objects.requireNonNull(factory.getConsumerFactory(),
				"The container factory has no consumer factory. Call its setConsumerFactory.");
		String sourceName = Stream.of(context.getBeanNamesForType(ConsumerFactory.class, false, false))
			.filter((candidate) -> context.getBean(candidate) == consumers)
			.findFirst()
			.orElse("not.managed.by.Spring");
		return new BoundContainers(name, factory, deadLetterHandler, sourceName, forwarder, budget, context);
	}

	@SuppressWarnings("unchecked")
	ConsumerFactory<Object, Object> source() {
		return (ConsumerFactory<Object, Object>) Objects.requireNonNull(this.factory.getConsumerFactory());
	}

	public BoundContainer main(MethodKafkaListenerEndpoint<?, ?> endpoint, Role role,
			List<MessageListenerContainer> parts) {
		if (source().getClass() != DefaultKafkaConsumerFactory.class) {
			logger.warn("The consumers of " + endpoint.getId()
					+ " keep each record's bytes, so they are not created by " + source().getClass().getName()
					+ " but from its properties, deserializers, listeners and post-processors."
					+ " Move anything else that it does into a ConsumerPostProcessor.");
		}
		BoundContainer container = create(endpoint, role);
		parts.forEach(container::addPart);
		return container;
	}

	public BoundContainer retry(MethodKafkaListenerEndpoint<?, ?> endpoint, Role role) {
		BoundContainer container = create(endpoint, role);
		OtherTopics.makePart(container);
		container.getContainerProperties().setGroupId(Objects.requireNonNull(endpoint.getGroupId()));
		ConsumerSettings.override(container.getContainerProperties(), RETRY_SETTINGS);
		return container;
	}

	public BoundContainer replay(MethodKafkaListenerEndpoint<?, ?> endpoint, Role role) {
		BoundContainer container = retry(endpoint, role);
		container.setConcurrency(1);
		ContainerProperties properties = container.getContainerProperties();
		properties.setClientId(endpoint.getGroupId() + "-" + UUID.randomUUID());
		properties.setIdleEventInterval(null);
		properties.setIdlePartitionEventInterval(null);
		properties.setSyncCommits(true);
		// A replay sends no commits, so one for each record costs no request
		properties.setAckMode(Acknowledging.of(properties) != Acknowledging.AUTOMATIC
				? ContainerProperties.AckMode.MANUAL_IMMEDIATE : ContainerProperties.AckMode.RECORD);
		ConsumerSettings.override(properties, Map.of(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, "50"));
		return container;
	}

	private BoundContainer create(MethodKafkaListenerEndpoint<?, ?> endpoint, Role role) {
		TopicPartitionOffset[] partitions = endpoint.getTopicPartitionsToAssign();
		BoundContainer container = new BoundContainer(new BoundConsumerFactory(this, role),
				ObjectUtils.isEmpty(partitions) ? new ContainerProperties(endpoint.getTopics().toArray(String[]::new))
						: new ContainerProperties(partitions),
				role);
		container.setBeanName(Objects.requireNonNull(endpoint.getId()));
		if (endpoint.getMainListenerId() != null) {
			container.setMainListenerId(endpoint.getMainListenerId());
		}
		HiddenSettings.setUp(this.factory, container, endpoint);
		ConsumerSettings.override(container.getContainerProperties(), ConsumerSettings.NO_AUTO_CREATE);
		return container;
	}

	public Map<String, Object> consumerProperties(MessageListenerContainer container) {
		Map<String, Object> properties = new HashMap<>(source().getConfigurationProperties());
		CollectionUtils.mergePropertiesIntoMap(container.getContainerProperties().getKafkaConsumerProperties(),
				properties);
		return properties;
	}

}
