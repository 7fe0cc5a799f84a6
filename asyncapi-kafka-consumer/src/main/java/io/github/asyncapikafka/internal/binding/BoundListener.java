package io.github.asyncapikafka.internal.binding;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;

import io.github.asyncapikafka.internal.container.BoundContainer;
import io.github.asyncapikafka.internal.container.BoundEndpoints;
import io.github.asyncapikafka.internal.container.ConsumerSettings;
import io.github.asyncapikafka.internal.container.ListenerSetup;
import io.github.asyncapikafka.internal.container.OtherTopics;
import io.github.asyncapikafka.internal.container.ReplacedSettings;
import io.github.asyncapikafka.internal.container.SingleContainerFactory;
import io.github.asyncapikafka.internal.forward.OperationAttempt;
import io.github.asyncapikafka.topology.Binding;
import io.github.asyncapikafka.topology.Operation;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.config.MethodKafkaListenerEndpoint;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;

/**
 * A listener of operations with error topics, and the container that the application's
 * own factory configures for it.
 */
final class BoundListener {

	private final AnnotatedListener listener;

	private final String groupId;

	private final Map<String, OperationAttempt> attempts;

	private final ListenerBindings bindings;

	private volatile @Nullable BoundContainer container;

	BoundListener(AnnotatedListener listener, String groupId, Map<String, OperationAttempt> attempts,
			ListenerBindings bindings) {
		this.listener = listener;
		this.groupId = groupId;
		this.attempts = attempts;
		this.bindings = bindings;
	}

	/**
	 * Register the listener.
	 * @param otherTopics its endpoint for the topics without error topics, unless there
	 * are none or they have a container already
	 */
	void register(@Nullable Integer retryConcurrency, @Nullable MethodKafkaListenerEndpoint<?, ?> otherTopics) {
		// The annotation's expressions can be evaluated only now
		BoundEndpoints endpoints = BoundEndpoints.of(this.listener.processor());
		MethodKafkaListenerEndpoint<?, ?> endpoint = this.listener.bound(endpoints, this.attempts.keySet());
		this.listener.registrar().registerEndpoint(endpoint, new SingleContainerFactory(() -> {
			ConcurrentKafkaListenerContainerFactory<?, ?> factory = ListenerRules
				.checkFactory(this.listener.resolveFactory(this.bindings.shared().context()), this::refuse);
			if (factory == null) {
				throw this.bindings.refusal();
			}
			BoundContainer container = BoundContainer.create(new ListenerSetup(name(), this.attempts, retryConcurrency,
					this.bindings.parallelism(this.attempts.values().iterator().next().operation()),
					endpoints.deadLetterHandler(endpoint.getBean(), factory), consumers(factory),
					this.bindings.shared()), factory, endpoint);
			ConsumerSettings.forbidAutoCreate(container.getContainerProperties());
			check(endpoint, container);
			if (otherTopics != null) {
				container.otherTopics().create(factory, otherTopics);
			}
			else if (registry().getListenerContainer(
					this.listener.id() + OtherTopics.SUFFIX) instanceof ConcurrentMessageListenerContainer<?, ?> other
					&& !(other instanceof BoundContainer)) {
				container.otherTopics().adopt(other);
			}
			ReplacedSettings.report(container);
			this.container = container;
			return container;
		}));
		this.bindings.add(this);
	}

	@SuppressWarnings("unchecked")
	private static ConsumerFactory<Object, Object> consumers(ConcurrentKafkaListenerContainerFactory<?, ?> factory) {
		return (ConsumerFactory<Object, Object>) Objects.requireNonNull(factory.getConsumerFactory(),
				"The container factory has no consumer factory. Call its setConsumerFactory.");
	}

	private void check(MethodKafkaListenerEndpoint<?, ?> endpoint, BoundContainer container) {
		ListenerRules.check(this.listener, endpoint, container, this.groupId, this::refuse);
		ListenerRules.checkModes(this.listener, endpoint.isBatchListener(), container,
				this.attempts.values().stream().anyMatch(OperationAttempt::isOrdered),
				this.attempts.values()
					.stream()
					.map((attempt) -> this.bindings.parallelism(attempt.operation()).limit())
					.collect(Collectors.toSet()),
				this::refuse);
		this.bindings.serving(bindings()).forEach(this::checkSharing);
	}

	private void checkSharing(BoundListener other) {
		if (other.container != null && !other.listener.methods().equals(this.listener.methods())
				&& (other.listener.assignsPartitions() || this.listener.assignsPartitions())) {
			refuse("splits its topic with " + other.name()
					+ " by topicPartitions, so either could be given the other's retries and replays",
					"Take all partitions in one method, and branch on the record's partition there.");
		}
	}

	void refuse(String reason, String wayOut) {
		this.bindings.refuse("Listener %s serves operation %s, which has error topics, but %s. %s".formatted(name(),
				this.attempts.values()
					.stream()
					.map((attempt) -> "'" + attempt.operation().id() + "'")
					.collect(Collectors.joining(" and ")),
				reason, wayOut));
	}

	String name() {
		return this.listener.name();
	}

	List<Binding> bindings() {
		return this.attempts.values()
			.stream()
			.map((attempt) -> new Binding(attempt.operation(), name(), this.groupId))
			.toList();
	}

	boolean serves(Operation operation) {
		OperationAttempt first = this.attempts.get(operation.topic());
		return first != null && first.operation().id().equals(operation.id());
	}

	Optional<BoundContainer> container() {
		return Optional.ofNullable(this.container);
	}

	boolean isConsuming() {
		return container().filter((container) -> container.isConsuming() && !container.isPauseRequested()).isPresent();
	}

	/**
	 * Return whether the application has stopped and unregistered the listener.
	 */
	boolean isGone() {
		return container()
			.filter((container) -> !container.isRunning()
					&& registry().getListenerContainer(this.listener.id()) != container)
			.isPresent();
	}

	private KafkaListenerEndpointRegistry registry() {
		return Objects.requireNonNull(this.listener.registrar().getEndpointRegistry());
	}

	Map<String, Object> consumerProperties() {
		return container().orElseThrow().consumerProperties();
	}

}
