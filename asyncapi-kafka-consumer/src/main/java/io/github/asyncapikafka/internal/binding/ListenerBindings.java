package io.github.asyncapikafka.internal.binding;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.consumer.ReplayControl;
import io.github.asyncapikafka.internal.container.BoundContainer;
import io.github.asyncapikafka.internal.container.BoundContainers;
import io.github.asyncapikafka.internal.container.BoundEndpoints;
import io.github.asyncapikafka.internal.container.ConsumerSettings;
import io.github.asyncapikafka.internal.container.Parallelism;
import io.github.asyncapikafka.internal.forward.FailurePolicy;
import io.github.asyncapikafka.internal.forward.Forwarder;
import io.github.asyncapikafka.internal.forward.Hop;
import io.github.asyncapikafka.internal.settle.Outage;
import io.github.asyncapikafka.internal.wire.MemoryBudget;
import io.github.asyncapikafka.retry.ListenerBindingException;
import io.github.asyncapikafka.topology.Binding;
import io.github.asyncapikafka.topology.Operation;
import io.github.asyncapikafka.topology.Topic;
import io.github.asyncapikafka.topology.Topology;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.SmartLifecycle;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.event.ConsumerStartingEvent;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.retrytopic.RetryTopicConfiguration;
import org.springframework.kafka.support.TopicPartitionOffset;

/**
 * Knows which listener serves which operation. It refuses to start, before anything else
 * does, when a listener cannot keep the document's error handling.
 */
public final class ListenerBindings implements SmartLifecycle, ApplicationListener<ConsumerStartingEvent> {

	private static final Log logger = LogFactory.getLog(ListenerBindings.class);

	private final MemoryBudget budget = new MemoryBudget();

	private final Map<String, Outage> outages = new ConcurrentHashMap<>();

	/** The containers that were stopped as they started, and why. */
	private final Set<String> stopped = ConcurrentHashMap.newKeySet();

	private final Function<Operation, FailurePolicy> policies;

	private final Function<Operation, Parallelism> parallelisms;

	private final List<BoundListener> listeners = new CopyOnWriteArrayList<>();

	private final List<String> refusals = new CopyOnWriteArrayList<>();

	private final Map<String, String> names = new ConcurrentHashMap<>();

	private final Set<String> topics;

	private final ReceiveOperations operations;

	private final Forwarder forwarder;

	private final ApplicationContext context;

	private volatile Map<Binding, Subscription> plain = Map.of();

	private volatile boolean running;

	public ListenerBindings(Topology topology, Forwarder forwarder, Function<Operation, FailurePolicy> policies,
			Function<Operation, Parallelism> parallelisms, ApplicationContext context) {
		this.parallelisms = parallelisms;
		this.policies = policies;
		this.topics = topology.topics().stream().map(Topic::name).collect(Collectors.toSet());
		this.operations = new ReceiveOperations(topology);
		this.forwarder = forwarder;
		this.context = context;
	}

	/**
	 * Return the listeners of all receive operations, with or without error topics.
	 * @return the bindings, the newest first; listeners may come and go at any time
	 */
	public List<Binding> all() {
		return Stream
			.concat(listeners().flatMap((listener) -> listener.bindings().stream()), this.plain.keySet().stream())
			.toList();
	}

	/**
	 * Return what keeps failed records from moving, without blocking.
	 * @return a sentence for each container that is stalled or has stopped abnormally,
	 * and each topic that cannot be written
	 */
	public List<String> problems() {
		Set<Subscription> containers = new LinkedHashSet<>(this.plain.values());
		listeners().forEach((listener) -> Stream.ofNullable(listener.container())
			.flatMap((main) -> Stream.concat(Stream.of(main), main.parts().stream()))
			.forEach((container) -> containers.add(new Subscription(container, listener.name()))));
		List<String> problems = new ArrayList<>(this.stopped);
		for (Subscription reader : containers) {
			if (reader.container() instanceof BoundContainer bound) {
				problems.addAll(bound.problems());
			}
			if (!reader.container().isInExpectedState()) {
				problems.add(
						"The container of %s in group '%s' has stopped abnormally. The log has the cause; once it is mended, restart the application."
							.formatted(reader.name(), reader.groupId()));
			}
		}
		problems.addAll(this.forwarder.problems((topic) -> true));
		return problems;
	}

	/**
	 * Return the outages that hold records in this instance, without blocking.
	 * @return each by its operation's id
	 */
	public Map<String, Outage.Status> outages() {
		Map<String, Outage.Status> current = new TreeMap<>();
		this.outages
			.forEach((id, outage) -> Stream.ofNullable(outage.status()).forEach((status) -> current.put(id, status)));
		return current;
	}

	/**
	 * Create a container, not yet started, that gives dead letters to a bound listener as
	 * first attempts. One that fails again enters the operation's chain.
	 * @param binding the listener and an operation with error topics
	 * @param partitions the DLQ's partitions, and where to start in each
	 * @param control steers the replay
	 * @return the container
	 */
	public ReplayContainer createReplayContainer(Binding binding, List<TopicPartitionOffset> partitions,
			ReplayControl control) {
		return listener(binding).createReplay(binding.operation(), partitions.toArray(TopicPartitionOffset[]::new),
				control);
	}

	/**
	 * Return whether a bound listener takes records at the moment.
	 * @param binding the listener and an operation with error topics
	 * @return {@code false} if its container is stopped or paused
	 */
	public boolean isConsuming(Binding binding) {
		return serving(List.of(binding)).anyMatch(BoundListener::isConsuming);
	}

	/**
	 * Return the settings with which a bound listener's consumers connect.
	 * @param binding the listener and an operation with error topics
	 * @return the consumer factory's properties, with the container's laid over them
	 */
	public Map<String, Object> consumerProperties(Binding binding) {
		return listener(binding).consumerProperties();
	}

	/**
	 * Return how each listener connects, with or without error topics.
	 * @return a source of its current consumer settings, for each of {@link #all()}
	 */
	public Map<Binding, Supplier<Map<String, Object>>> connections() {
		Map<Binding, Supplier<Map<String, Object>>> connections = new HashMap<>();
		this.plain.forEach((binding, reader) -> connections.put(binding, reader::consumerProperties));
		listeners().forEach((listener) -> listener.bindings()
			.forEach((binding) -> connections.put(binding, listener::consumerProperties)));
		return connections;
	}

	private BoundListener listener(Binding binding) {
		return serving(List.of(binding)).min(Comparator.comparing((listener) -> !listener.isConsuming())).orElseThrow();
	}

	/**
	 * Return the listeners that serve any of the same operations.
	 */
	Stream<BoundListener> serving(List<Binding> bindings) {
		return serving(bindings.stream().map((binding) -> binding.operation().id()).collect(Collectors.toSet()));
	}

	private Stream<BoundListener> serving(Set<String> ids) {
		return listeners()
			.filter((listener) -> listener.bindings().stream().anyMatch((own) -> ids.contains(own.operation().id())));
	}

	private Stream<BoundListener> listeners() {
		if (this.running) {
			this.listeners.removeIf(BoundListener::isGone);
		}
		return this.listeners.stream();
	}

	Hop firstHop(Operation operation, String groupId, RetryTopicConfiguration configuration) {
		RetryConfigurations.check(operation, configuration);
		FailurePolicy policy = this.policies.apply(operation);
		return Hop.first(operation, groupId, configuration, policy, this.outages.computeIfAbsent(operation.id(),
				(id) -> new Outage(policy.outageAfter(), policy.maxHold().toMillis())));
	}

	BoundContainers containers(String listener, ConcurrentKafkaListenerContainerFactory<?, ?> factory,
			BoundEndpoints endpoints, Object bean) {
		return BoundContainers.of(listener, factory, endpoints.deadLetterHandler(bean, factory), this.forwarder,
				this.budget, this.context);
	}

	@Override
	public void onApplicationEvent(ConsumerStartingEvent event) {
		// It is published on the consumer's thread, before its first poll
		new ForeignReaders(this.operations).container(event.getContainer(MessageListenerContainer.class))
			.ifPresent((refusal) -> {
				event.getSource(MessageListenerContainer.class).stop(() -> {
				});
				if (this.stopped.add(refusal)) {
					logger.error(refusal + " The container was stopped.");
				}
			});
	}

	public Activity activity(Operation operation) {
		return new Activity(operation,
				serving(Set.of(operation.id())).flatMap((listener) -> Stream.ofNullable(listener.container())).toList(),
				this.forwarder);
	}

	Parallelism parallelism(Operation operation) {
		return this.parallelisms.apply(operation);
	}

	ReceiveOperations operations() {
		return this.operations;
	}

	ApplicationContext context() {
		return this.context;
	}

	void add(BoundListener listener) {
		this.listeners.add(this.running ? 0 : this.listeners.size(), listener);
	}

	void name(String containerId, String listener) {
		this.names.put(containerId, listener);
	}

	void refuse(String problem) {
		if (this.running) {
			throw new ListenerBindingException(List.of(problem));
		}
		this.refusals.add(problem);
	}

	ListenerBindingException refusal() {
		return new ListenerBindingException(this.refusals);
	}

	@Override
	public void start() {
		Set<MessageListenerContainer> bound = new HashSet<>();
		for (BoundListener listener : this.listeners) {
			MessageListenerContainer container = Objects.requireNonNull(listener.container());
			bound.add(container);
			name(container.getListenerId(), listener.name());
		}
		BindingCheck check = new BindingCheck(this.operations, readers(), bound);
		this.refusals.addAll(check.refusals());
		this.refusals.addAll(new ForeignReaders(this.operations).streamBindings(this.context.getEnvironment()));
		if (!this.refusals.isEmpty()) {
			throw refusal();
		}
		this.plain = check.plainBindings();
		this.running = true;
	}

	/**
	 * Find the containers that read the document's topics, and keep them from creating
	 * any.
	 */
	private Map<String, List<Subscription>> readers() {
		Set<MessageListenerContainer> containers = new LinkedHashSet<>();
		this.context.getBeansOfType(KafkaListenerEndpointRegistry.class)
			.values()
			.forEach((registry) -> containers.addAll(registry.getListenerContainers()));
		containers.addAll(this.context.getBeansOfType(MessageListenerContainer.class, false, false).values());
		Map<String, List<Subscription>> readers = new HashMap<>();
		for (MessageListenerContainer container : containers) {
			if (container instanceof AbstractMessageListenerContainer) {
				Subscription subscription = new Subscription(container,
						this.names.getOrDefault(container.getListenerId(), container.getListenerId()));
				subscription.topicsAmong(this.topics).forEach((topic) -> {
					ConsumerSettings.override(container.getContainerProperties(), ConsumerSettings.NO_AUTO_CREATE);
					readers.computeIfAbsent(topic, (key) -> new ArrayList<>()).add(subscription);
				});
			}
		}
		return readers;
	}

	@Override
	public void stop() {
		this.running = false;
	}

	@Override
	public boolean isRunning() {
		return this.running;
	}

	@Override
	public int getPhase() {
		return Integer.MIN_VALUE;
	}

}
