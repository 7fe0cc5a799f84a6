package io.github.asyncapikafka.retry;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;

import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.jspecify.annotations.Nullable;

import org.springframework.beans.BeanUtils;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.kafka.config.AbstractKafkaListenerContainerFactory;
import org.springframework.kafka.config.KafkaListenerContainerFactory;
import org.springframework.kafka.config.KafkaListenerEndpoint;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.AcknowledgingConsumerAwareMessageListener;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.KafkaMessageListenerContainer;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.support.TopicPartitionOffset;
import org.springframework.util.CollectionUtils;

/**
 * Builds containers with the application's container factory, and fits them for
 * forwarding.
 */
final class BoundContainers {

	private static final Log logger = LogFactory.getLog(BoundContainers.class);

	private final AbstractKafkaListenerContainerFactory<?, Object, Object> factory;

	private final ForwardingConsumerFactory.Source source;

	private final boolean async;

	private final BeanFactory beanFactory;

	private BoundContainers(AbstractKafkaListenerContainerFactory<?, Object, Object> factory,
			ForwardingConsumerFactory.Source source, boolean async, BeanFactory beanFactory) {
		this.factory = factory;
		this.source = source;
		this.async = async;
		this.beanFactory = beanFactory;
	}

	/**
	 * Return an instance, or {@code null} for a factory that does not show its consumers.
	 */
	@SuppressWarnings("unchecked")
	static @Nullable BoundContainers of(KafkaListenerContainerFactory<?> candidate, boolean async,
			ListableBeanFactory beanFactory) {
		if (!(candidate instanceof AbstractKafkaListenerContainerFactory<?, ?, ?> factory)) {
			return null;
		}
		ConsumerFactory<Object, Object> consumers = (ConsumerFactory<Object, Object>) Objects.requireNonNull(
				factory.getConsumerFactory(),
				"The container factory has no consumer factory. Call its setConsumerFactory.");
		String name = Stream.of(beanFactory.getBeanNamesForType(ConsumerFactory.class, false, false))
			.filter((candidateName) -> beanFactory.getBean(candidateName) == consumers)
			.findFirst()
			.orElse("not.managed.by.Spring");
		return new BoundContainers((AbstractKafkaListenerContainerFactory<?, Object, Object>) factory,
				new ForwardingConsumerFactory.Source(consumers, name, beanFactory.getBean(Forwarder.class)), async,
				beanFactory);
	}

	Forwarder forwarder() {
		return this.source.forwarder();
	}

	AbstractMessageListenerContainer<Object, Object> create(KafkaListenerEndpoint endpoint, Map<String, Hop> hops,
			ForwardingConsumerFactory.Role role, Companions companions) {
		if (role == ForwardingConsumerFactory.Role.MAIN
				&& this.source.factory().getClass() != DefaultKafkaConsumerFactory.class) {
			logger
				.warn("The consumers of " + endpoint.getId() + " keep each record's bytes, so they are not created by "
						+ this.source.factory().getClass().getName()
						+ " but from its properties, deserializers, listeners and post-processors."
						+ " Move anything else that it does into a ConsumerPostProcessor.");
		}
		// A container's consumer factory is final, and a copy of the container would not
		// be the one that customizers have seen
		synchronized (this.factory) {
			this.factory.setConsumerFactory(new ForwardingConsumerFactory(this.source, hops, role, companions));
			try {
				return this.factory.createListenerContainer(endpoint);
			}
			finally {
				this.factory.setConsumerFactory(this.source.factory());
			}
		}
	}

	@SuppressWarnings("unchecked")
	void guard(AbstractMessageListenerContainer<Object, Object> container, boolean maySeek) {
		ContainerProperties properties = container.getContainerProperties();
		if (properties.getMessageListener() instanceof AcknowledgingConsumerAwareMessageListener<?, ?> adapter) {
			GuardedListener listener = new GuardedListener(
					(AcknowledgingConsumerAwareMessageListener<Object, Object>) adapter, this.async);
			// The adapter is advised already
			properties.setAdviceChain();
			properties.setMessageListener(maySeek ? listener.seeking() : listener);
		}
		// For an ErrorHandlingDeserializer, whose null would otherwise pass for a
		// tombstone
		properties.setCheckDeserExWhenKeyNull(true);
		properties.setCheckDeserExWhenValueNull(true);
		ConsumerSettings.override(properties, ConsumerSettings.NO_AUTO_CREATE);
		ConsumerSettings.override(properties, Map.of(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, "false"));
		container.setRecordInterceptor(GuardedInterceptor.around(container.getRecordInterceptor()));
		boolean inOrderByContainer = this.async || properties.isAsyncAcks() || !isManual(properties);
		container
			.setCommonErrorHandler(new ForwardingErrorHandler(container.getCommonErrorHandler(), inOrderByContainer));
	}

	/**
	 * Build a container that feeds the main container's listener from other partitions.
	 */
	MessageListenerContainer replay(AbstractMessageListenerContainer<Object, Object> main,
			TopicPartitionOffset[] partitions, String groupId, Map<String, Hop> hops,
			ForwardingConsumerFactory.Role role) {
		ContainerProperties original = main.getContainerProperties();
		ContainerProperties properties = new ContainerProperties(partitions);
		BeanUtils.copyProperties(original, properties, "topics", "topicPartitions", "topicPattern", "ackCount",
				"ackTime", "subBatchPerPartition", "listenerTaskExecutor", "idleEventInterval",
				"idlePartitionEventInterval");
		properties.setMessageListener(
				((GuardedListener) Objects.requireNonNull(original.getMessageListener())).withoutSeeking());
		properties.setGroupId(groupId);
		properties.setClientId(groupId + "-" + UUID.randomUUID());
		properties.setSyncCommits(true);
		properties.setFixTxOffsets(false);
		properties.setStopImmediate(true);
		// The cursor takes commits in memory, so one for each record costs no request
		properties.setAckMode(isManual(properties) ? ContainerProperties.AckMode.MANUAL_IMMEDIATE
				: ContainerProperties.AckMode.RECORD);
		ConsumerSettings.override(properties,
				Map.of(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest", ConsumerConfig.ISOLATION_LEVEL_CONFIG,
						"read_committed", ConsumerConfig.FETCH_MIN_BYTES_CONFIG, "1",
						ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, "50"));
		KafkaMessageListenerContainer<Object, Object> container = new KafkaMessageListenerContainer<>(
				new ForwardingConsumerFactory(this.source, hops, role, Companions.NONE), properties);
		container.setBeanName(main.getListenerId() + ".replay");
		container.setMainListenerId(main.getListenerId());
		container.setListenerInfo(main.getListenerInfo());
		container.setCommonErrorHandler(main.getCommonErrorHandler());
		container.setRecordInterceptor(main.getRecordInterceptor());
		container.setApplicationContext(this.beanFactory.getBean(ListenerBindings.class).context());
		return container;
	}

	Map<String, Object> consumerProperties(MessageListenerContainer container) {
		Map<String, Object> properties = new HashMap<>(this.source.factory().getConfigurationProperties());
		CollectionUtils.mergePropertiesIntoMap(container.getContainerProperties().getKafkaConsumerProperties(),
				properties);
		return properties;
	}

	private static boolean isManual(ContainerProperties properties) {
		return properties.getAckMode() == ContainerProperties.AckMode.MANUAL
				|| properties.getAckMode() == ContainerProperties.AckMode.MANUAL_IMMEDIATE;
	}

}
