package io.github.asyncapikafka.retry;

import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import io.github.asyncapikafka.topology.Binding;
import io.github.asyncapikafka.topology.Operation;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.jspecify.annotations.Nullable;

import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.kafka.config.KafkaListenerContainerFactory;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.config.MethodKafkaListenerEndpoint;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.CommonErrorHandler;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.support.TopicPartitionOffset;

/**
 * A listener of operations with error topics. The application's own container factory
 * builds its containers, one for the main topics and one for all retry topics.
 */
final class BoundListener {

	static final String RETRY_SUFFIX = ".retry";

	static final String OTHER_SUFFIX = ".other";

	private static final Log logger = LogFactory.getLog(BoundListener.class);

	private final AnnotatedListener listener;

	private final String groupId;

	private final Map<String, Hop> hops;

	private final ListableBeanFactory beanFactory;

	private final ListenerBindings bindings;

	private volatile @Nullable Main main;

	BoundListener(AnnotatedListener listener, String groupId, Map<String, Hop> hops, ListableBeanFactory beanFactory,
			ListenerBindings bindings) {
		this.listener = listener;
		this.groupId = groupId;
		this.hops = hops;
		this.beanFactory = beanFactory;
		this.bindings = bindings;
	}

	void register(@Nullable Integer retryConcurrency) {
		Map<String, Hop> retries = new LinkedHashMap<>();
		this.hops.values().forEach((hop) -> hop.retries().forEach((retry) -> retries.put(retry.topic(), retry)));
		if (!retries.isEmpty()) {
			MethodKafkaListenerEndpoint<?, ?> endpoint = this.listener.copy(RETRY_SUFFIX);
			endpoint.setMainListenerId(this.listener.id());
			endpoint.setTopicPartitions();
			endpoint.setTopics(retries.keySet().toArray(String[]::new));
			endpoint.setGroupId(Operation.retryGroup(this.groupId));
			endpoint.setGroup(null);
			endpoint.setAutoStartup(false);
			if (retryConcurrency != null) {
				endpoint.setConcurrency(retryConcurrency);
			}
			register(endpoint, (factory) -> createRetry(factory, endpoint, retries));
		}
		AnnotatedListener.keepOnly(this.listener.endpoint(), this.hops.keySet());
		register(this.listener.endpoint(), this::createMain);
		this.bindings.add(this);
	}

	private void register(MethodKafkaListenerEndpoint<?, ?> endpoint,
			Function<BoundContainers, AbstractMessageListenerContainer<Object, Object>> creator) {
		if (this.listener.isAsync()) {
			endpoint.setErrorHandler(new AsyncFailureHandler(this.listener.errorHandler()));
			// The container waits for every record's acknowledgment, filtered or not
			endpoint.setAckDiscarded(true);
		}
		this.listener.registrar().registerEndpoint(endpoint, new SingleContainerFactory(() -> {
			KafkaListenerContainerFactory<?> factory = this.listener.resolveFactory(this.beanFactory);
			BoundContainers containers = BoundContainers.of(factory, this.listener.isAsync(), this.beanFactory);
			if (containers == null) {
				refuse("uses a " + factory.getClass().getSimpleName() + ", whose offsets cannot be held back",
						"Use a ConcurrentKafkaListenerContainerFactory.");
				throw this.bindings.refusal();
			}
			return creator.apply(containers);
		}));
	}

	private AbstractMessageListenerContainer<Object, Object> createRetry(BoundContainers containers,
			MethodKafkaListenerEndpoint<?, ?> endpoint, Map<String, Hop> retries) {
		AbstractMessageListenerContainer<Object, Object> container = containers.create(endpoint, retries,
				containers.forwarder().delaying(retries), Companions.NONE);
		ContainerProperties properties = container.getContainerProperties();
		properties.setGroupId(Operation.retryGroup(this.groupId));
		ConsumerSettings.override(properties, Map.of(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest",
				ConsumerConfig.FETCH_MIN_BYTES_CONFIG, "1"));
		containers.guard(container, false);
		return container;
	}

	private AbstractMessageListenerContainer<Object, Object> createMain(BoundContainers containers) {
		AbstractMessageListenerContainer<Object, Object> container = containers.create(this.listener.endpoint(),
				this.hops, ForwardingConsumerFactory.Role.MAIN, new Companions(this::mainContainer, this::companions));
		ListenerRules.check(this.listener, container, this.groupId, this::refuse);
		CommonErrorHandler replaced = container.getCommonErrorHandler();
		if (replaced != null) {
			logger.warn("Failed records of " + name() + " go to the document's error topics, so its "
					+ replaced.getClass().getName() + " only sees errors that concern no record. To send an exception "
					+ "straight to the DLQ, list it in asyncapi.kafka.operations.<id>.non-retryable.");
		}
		containers.guard(container, true);
		this.main = new Main(containers, container);
		return container;
	}

	void refuse(String reason, String wayOut) {
		this.bindings.refuse("Listener %s serves operation %s, which has error topics, but %s. %s".formatted(name(),
				this.hops.values()
					.stream()
					.map((hop) -> "'" + hop.operation().id() + "'")
					.collect(Collectors.joining(" and ")),
				reason, wayOut));
	}

	String name() {
		return this.listener.name();
	}

	List<Binding> bindings() {
		return this.hops.values().stream().map((hop) -> new Binding(hop.operation(), name(), this.groupId)).toList();
	}

	@Nullable MessageListenerContainer mainContainer() {
		Main main = this.main;
		return (main != null) ? main.container() : null;
	}

	List<MessageListenerContainer> companions() {
		KafkaListenerEndpointRegistry registry = this.listener.registrar().getEndpointRegistry();
		return Stream.of(RETRY_SUFFIX, OTHER_SUFFIX)
			.flatMap((suffix) -> Stream
				.ofNullable((registry != null) ? registry.getListenerContainer(this.listener.id() + suffix) : null))
			.toList();
	}

	Map<String, Object> consumerProperties() {
		Main main = Objects.requireNonNull(this.main);
		return main.containers().consumerProperties(main.container());
	}

	MessageListenerContainer createReplay(Operation operation, TopicPartitionOffset[] partitions,
			UnaryOperator<Consumer<ByteBuffer, ByteBuffer>> cursor) {
		Main main = Objects.requireNonNull(this.main);
		Map<String, Hop> hops = Map.of(Objects.requireNonNull(operation.chain()).dlq(),
				Objects.requireNonNull(this.hops.get(operation.topic())));
		return main.containers()
			.replay(main.container(), partitions, Operation.dlqGroup(this.groupId), hops,
					(wire, properties) -> cursor.apply(wire));
	}

	private record Main(BoundContainers containers, AbstractMessageListenerContainer<Object, Object> container) {
	}

}
