package io.github.asyncapikafka.internal.binding;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

import io.github.asyncapikafka.internal.call.Parallelism;
import io.github.asyncapikafka.internal.container.BoundContainer;
import io.github.asyncapikafka.internal.container.BoundEndpoint;
import io.github.asyncapikafka.internal.container.ConsumerSettings;
import io.github.asyncapikafka.internal.container.ListenerSetup;
import io.github.asyncapikafka.internal.container.OtherTopics;
import io.github.asyncapikafka.internal.container.ReplacedSettings;
import io.github.asyncapikafka.internal.forward.OperationAttempt;
import io.github.asyncapikafka.topology.Binding;
import io.github.asyncapikafka.topology.Operation;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.config.KafkaListenerEndpoint;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.config.MethodKafkaListenerEndpoint;
import org.springframework.kafka.config.MultiMethodKafkaListenerEndpoint;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;

/**
 * A listener of operations with error topics, and the container that the application's
 * own factory configures for it.
 */
final class BoundListener {

	final AnnotatedListener listener;

	final ListenerRules rules;

	private final Map<String, OperationAttempt> attempts;

	private final ListenerBindings bindings;

	private volatile @Nullable BoundContainer container;

	BoundListener(AnnotatedListener listener, Map<String, OperationAttempt> attempts, ListenerBindings bindings) {
		this.listener = listener;
		this.attempts = attempts;
		this.bindings = bindings;
		this.rules = new ListenerRules(listener, List.copyOf(attempts.values()), bindings);
	}

	/**
	 * Register the listener.
	 * @param otherTopics its endpoint for the topics without error topics, unless there
	 * are none or they have a container already
	 */
	void register(@Nullable Integer retryConcurrency, @Nullable MethodKafkaListenerEndpoint<?, ?> otherTopics) {
		// The annotation's expressions can be evaluated only now
		BoundEndpoint adapters = this.listener.copyTo(new BoundEndpoint(), this.attempts.keySet());
		MethodKafkaListenerEndpoint<?, ?> endpoint = (this.listener
			.endpoint() instanceof MultiMethodKafkaListenerEndpoint<?, ?> multi)
					? this.listener.copyTo(adapters.forHandlersOf(multi), this.attempts.keySet()) : adapters;
		// The container is built only when the registry asks for it
		this.listener.registrar().registerEndpoint(endpoint, new ConcurrentKafkaListenerContainerFactory<>() {

			@Override
			public BoundContainer createListenerContainer(KafkaListenerEndpoint registered) {
				return build(endpoint, adapters, retryConcurrency, otherTopics);
			}

		});
		this.bindings.add(this);
	}

	private BoundContainer build(MethodKafkaListenerEndpoint<?, ?> endpoint, BoundEndpoint adapters,
			@Nullable Integer retryConcurrency, @Nullable MethodKafkaListenerEndpoint<?, ?> otherTopics) {
		ConcurrentKafkaListenerContainerFactory<?, ?> factory = this.rules.checkFactory();
		Operation first = this.attempts.values().iterator().next().operation();
		ListenerSetup setup = new ListenerSetup(name(), this.attempts, retryConcurrency,
				new Parallelism(this.bindings.parallelism(first)), adapters.deadLetterHandler(factory),
				consumers(factory), this.bindings.shared);
		BoundContainer container = BoundContainer.create(setup, factory, endpoint);
		ConsumerSettings.forbidAutoCreate(container.getContainerProperties());
		this.rules.checkTimeouts(container);
		this.rules.check(endpoint, container);
		if (otherTopics != null) {
			container.otherTopics().create(factory, otherTopics);
		}
		else if (registry().getListenerContainer(
				this.listener.id() + OtherTopics.SUFFIX) instanceof ConcurrentMessageListenerContainer<?, ?> other
				&& !(other instanceof BoundContainer)) {
			container.otherTopics().adopt(other);
		}
		this.bindings.admit(new Subscription(container, name()));
		container.otherTopics().container().ifPresent((other) -> this.bindings.admit(new Subscription(other, name())));
		ReplacedSettings.report(container);
		this.bindings.name(container.getListenerId(), name());
		this.container = container;
		return container;
	}

	@SuppressWarnings("unchecked")
	private static ConsumerFactory<Object, Object> consumers(ConcurrentKafkaListenerContainerFactory<?, ?> factory) {
		return (ConsumerFactory<Object, Object>) Objects.requireNonNull(factory.getConsumerFactory(),
				"The container factory has no consumer factory. Call its setConsumerFactory.");
	}

	String name() {
		return this.listener.name();
	}

	List<Binding> bindings() {
		return this.attempts.values()
			.stream()
			.map((attempt) -> new Binding(attempt.operation(), name(), attempt.groupId()))
			.toList();
	}

	boolean serves(Operation operation) {
		OperationAttempt first = this.attempts.get(operation.topic());
		return first != null && first.operation().id().equals(operation.id());
	}

	Optional<BoundContainer> container() {
		return Optional.ofNullable(this.container);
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

}
