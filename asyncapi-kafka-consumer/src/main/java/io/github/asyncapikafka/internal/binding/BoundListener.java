package io.github.asyncapikafka.internal.binding;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.consumer.ReplayControl;
import io.github.asyncapikafka.internal.container.BoundContainer;
import io.github.asyncapikafka.internal.container.BoundContainers;
import io.github.asyncapikafka.internal.container.BoundEndpoints;
import io.github.asyncapikafka.internal.container.Parallelism;
import io.github.asyncapikafka.internal.container.Role;
import io.github.asyncapikafka.internal.container.SingleContainerFactory;
import io.github.asyncapikafka.internal.container.Turns;
import io.github.asyncapikafka.internal.forward.Hop;
import io.github.asyncapikafka.retry.ListenerBindingException;
import io.github.asyncapikafka.topology.Binding;
import io.github.asyncapikafka.topology.Operation;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.config.MethodKafkaListenerEndpoint;
import org.springframework.kafka.listener.CommonErrorHandler;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.support.TopicPartitionOffset;

/**
 * A listener of operations with error topics. The application's own container factory
 * builds its containers: one for the main topics, one for all retry topics, and one for
 * each replay.
 */
final class BoundListener {

	static final String OTHER_SUFFIX = ".other";

	private static final String RETRY_SUFFIX = ".retry";

	private static final Log logger = LogFactory.getLog(BoundListener.class);

	private final AnnotatedListener listener;

	private final String groupId;

	private final Map<String, Hop> hops;

	private final Turns turns;

	private final Parallelism parallelism;

	private final ListenerBindings bindings;

	private final MethodKafkaListenerEndpoint<?, ?> replayEndpoint;

	private final BoundEndpoints endpoints;

	private volatile @Nullable Main main;

	BoundListener(AnnotatedListener listener, String groupId, Map<String, Hop> hops, Turns turns,
			ListenerBindings bindings) {
		this.listener = listener;
		this.groupId = groupId;
		this.hops = hops;
		this.turns = turns;
		this.bindings = bindings;
		this.parallelism = bindings.parallelism(hops.values().iterator().next().operation());
		// The annotation's expressions can be evaluated only now
		this.endpoints = BoundEndpoints.of(listener.processor());
		this.replayEndpoint = part(".replay", Operation.dlqGroup(groupId));
	}

	void register(@Nullable Integer retryConcurrency) {
		Map<String, Hop> retries = new LinkedHashMap<>();
		this.hops.values().forEach((hop) -> hop.retries().forEach((retry) -> retries.put(retry.topic(), retry)));
		MethodKafkaListenerEndpoint<?, ?> endpoint = this.listener.bound(this.endpoints, "");
		AnnotatedListener.keepOnly(endpoint, this.hops.keySet());
		try {
			if (!retries.isEmpty()) {
				registerRetry(retries, retryConcurrency);
			}
			register(endpoint, (containers) -> createMain(containers, endpoint));
		}
		catch (ListenerBindingException ex) {
			// The application is running, and so are the parts
			parts().forEach(this::discard);
			throw ex;
		}
		this.bindings.add(this);
	}

	private void registerRetry(Map<String, Hop> retries, @Nullable Integer concurrency) {
		MethodKafkaListenerEndpoint<?, ?> endpoint = part(RETRY_SUFFIX, Operation.retryGroup(this.groupId));
		endpoint.setTopics(retries.keySet().toArray(String[]::new));
		if (concurrency != null) {
			endpoint.setConcurrency(concurrency);
		}
		Role role = new Role(retries, (concurrency != null) ? new Turns() : this.turns, concurrency != null,
				ReplayControl.NONE, this.parallelism);
		register(endpoint, (containers) -> containers.retry(endpoint, role));
	}

	private MethodKafkaListenerEndpoint<?, ?> part(String suffix, String groupId) {
		MethodKafkaListenerEndpoint<?, ?> endpoint = this.listener.bound(this.endpoints, suffix);
		endpoint.setMainListenerId(this.listener.id());
		endpoint.setTopics();
		endpoint.setTopicPartitions();
		endpoint.setGroupId(groupId);
		endpoint.setGroup(null);
		return endpoint;
	}

	private void register(MethodKafkaListenerEndpoint<?, ?> endpoint,
			Function<BoundContainers, BoundContainer> creator) {
		this.listener.registrar().registerEndpoint(endpoint, new SingleContainerFactory(() -> {
			ConcurrentKafkaListenerContainerFactory<?, ?> factory = ListenerRules
				.checkFactory(this.listener.resolveFactory(this.bindings.context()), this::refuse);
			if (factory == null) {
				throw this.bindings.refusal();
			}
			return creator.apply(this.bindings.containers(name(), factory, this.endpoints, endpoint.getBean()));
		}));
	}

	private BoundContainer createMain(BoundContainers containers, MethodKafkaListenerEndpoint<?, ?> endpoint) {
		BoundContainer container = containers.main(endpoint,
				new Role(this.hops, this.turns, true, ReplayControl.NONE, this.parallelism), parts());
		ListenerRules.check(this.listener, endpoint, container, this.groupId, this::refuse);
		ListenerRules.checkModes(this.listener, endpoint.isBatchListener(), container,
				this.hops.values().stream().anyMatch(Hop::isOrdered),
				this.hops.values()
					.stream()
					.map((hop) -> this.bindings.parallelism(hop.operation()).limit())
					.collect(Collectors.toSet()),
				this::refuse);
		this.bindings.serving(bindings()).forEach(this::checkSharing);
		CommonErrorHandler replaced = container.getCommonErrorHandler();
		if (replaced != null) {
			logger.warn("Failed records of " + name() + " go to the document's error topics, so its "
					+ replaced.getClass().getName() + " only sees errors that concern no record. To send an exception "
					+ "straight to the DLQ, list it in asyncapi.kafka.operations.<id>.non-retryable.");
		}
		this.main = new Main(containers, container);
		return container;
	}

	private void checkSharing(BoundListener other) {
		if (other.main != null && !other.listener.methods().equals(this.listener.methods())
				&& (other.listener.assignsPartitions() || this.listener.assignsPartitions())) {
			refuse("splits its topic with " + other.name()
					+ " by topicPartitions, so either could be given the other's retries and replays",
					"Take all partitions in one method, and branch on the record's partition there.");
		}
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

	@Nullable BoundContainer container() {
		Main main = this.main;
		return (main != null) ? main.container() : null;
	}

	boolean isConsuming() {
		BoundContainer container = container();
		return container != null && container.isRunning() && !container.isPauseRequested();
	}

	/**
	 * Return whether the application has stopped and unregistered the listener.
	 */
	boolean isGone() {
		BoundContainer container = container();
		return container != null && !container.isRunning()
				&& registry().getListenerContainer(this.listener.id()) != container;
	}

	private List<MessageListenerContainer> parts() {
		return Stream.of(RETRY_SUFFIX, OTHER_SUFFIX)
			.flatMap((suffix) -> Stream.ofNullable(registry().getListenerContainer(this.listener.id() + suffix)))
			.toList();
	}

	private void discard(MessageListenerContainer part) {
		part.stop();
		registry().unregisterListenerContainer(part.getListenerId());
	}

	private KafkaListenerEndpointRegistry registry() {
		return Objects.requireNonNull(this.listener.registrar().getEndpointRegistry());
	}

	Map<String, Object> consumerProperties() {
		Main main = Objects.requireNonNull(this.main);
		return main.containers().consumerProperties(main.container());
	}

	synchronized ReplayContainer createReplay(Operation operation, TopicPartitionOffset[] partitions,
			ReplayControl control) {
		Main main = Objects.requireNonNull(this.main);
		Map<String, Hop> hops = Map.of(Objects.requireNonNull(operation.chain()).dlq(),
				Objects.requireNonNull(this.hops.get(operation.topic())));
		this.replayEndpoint.setTopicPartitions(partitions);
		return new ReplayContainer(main.container(), main.containers()
			.replay(this.replayEndpoint, new Role(hops, this.turns, false, control, this.parallelism)));
	}

	private record Main(BoundContainers containers, BoundContainer container) {
	}

}
