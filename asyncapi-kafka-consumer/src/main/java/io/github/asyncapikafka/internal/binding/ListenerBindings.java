package io.github.asyncapikafka.internal.binding;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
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
import java.util.function.ToIntFunction;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.consumer.RecordDecoder;
import io.github.asyncapikafka.internal.consumer.RemovalReport;
import io.github.asyncapikafka.internal.consumer.ReplayControl;
import io.github.asyncapikafka.internal.container.BoundContainer;
import io.github.asyncapikafka.internal.container.ConsumerLoop;
import io.github.asyncapikafka.internal.container.ConsumerSettings;
import io.github.asyncapikafka.internal.container.ConsumerStatus;
import io.github.asyncapikafka.internal.container.SharedResources;
import io.github.asyncapikafka.internal.forward.CallRules;
import io.github.asyncapikafka.internal.forward.FailurePolicy;
import io.github.asyncapikafka.internal.forward.Forwarder;
import io.github.asyncapikafka.internal.forward.OperationAttempt;
import io.github.asyncapikafka.internal.settle.Controls;
import io.github.asyncapikafka.internal.settle.Outage;
import io.github.asyncapikafka.internal.settle.RateLimit;
import io.github.asyncapikafka.internal.timing.Schedulers;
import io.github.asyncapikafka.internal.timing.Ticker;
import io.github.asyncapikafka.internal.topology.TopicNames;
import io.github.asyncapikafka.internal.wire.MemoryBudget;
import io.github.asyncapikafka.retry.ListenerBindingException;
import io.github.asyncapikafka.topology.Binding;
import io.github.asyncapikafka.topology.Chain;
import io.github.asyncapikafka.topology.Operation;
import io.github.asyncapikafka.topology.Topology;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

import org.springframework.beans.factory.DisposableBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.SmartLifecycle;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.event.ConsumerStartingEvent;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.retrytopic.DestinationTopic;
import org.springframework.kafka.retrytopic.RetryTopicConfiguration;
import org.springframework.kafka.support.TopicPartitionOffset;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/**
 * Knows which listener serves which operation. It refuses to start, before anything else
 * does, when a listener cannot keep the document's error handling.
 */
public final class ListenerBindings
		implements SmartLifecycle, DisposableBean, ApplicationListener<ConsumerStartingEvent> {

	private static final Log logger = LogFactory.getLog(ListenerBindings.class);

	private static final int JOURNALS_SHOWN = 10;

	private final ThreadPoolTaskScheduler monitor = Schedulers.start("asyncapi-consumer-monitor");

	final SharedResources shared;

	private final Map<String, Outage> outages = new ConcurrentHashMap<>();

	private final Map<String, RateLimit> rateLimits = new ConcurrentHashMap<>();

	private final Map<String, Controls> controls = new ConcurrentHashMap<>();

	/** The containers that were stopped as they started, and why. */
	private final Set<String> stopped = ConcurrentHashMap.newKeySet();

	private final Function<Operation, CallRules> policies;

	private final ToIntFunction<Operation> parallelisms;

	private final List<BoundListener> listeners = new CopyOnWriteArrayList<>();

	private final List<String> refusals = new CopyOnWriteArrayList<>();

	private final Map<String, String> names = new ConcurrentHashMap<>();

	private final Set<String> topics;

	final ReceiveOperations operations;

	private final TransactionRules transactions;

	private final Forwarder forwarder;

	private final ApplicationContext context;

	private volatile Map<Binding, Subscription> plain = Map.of();

	private volatile boolean running;

	public ListenerBindings(Topology topology, Forwarder forwarder, Function<Operation, CallRules> policies,
			ToIntFunction<Operation> parallelisms, ApplicationContext context) {
		this.parallelisms = parallelisms;
		this.policies = policies;
		this.topics = TopicNames.index(topology).keySet();
		this.operations = new ReceiveOperations(topology);
		this.transactions = new TransactionRules(this.operations, context.getEnvironment());
		this.forwarder = forwarder;
		this.context = context;
		this.shared = new SharedResources(forwarder, new MemoryBudget(), new RemovalReport(forwarder::observer),
				this.monitor, context);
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
		listeners().forEach((listener) -> listener.container()
			.ifPresent((container) -> containers.add(new Subscription(container, listener.name()))));
		List<String> problems = new ArrayList<>(this.stopped);
		for (Subscription reader : containers) {
			if (reader.container() instanceof BoundContainer bound) {
				Stream.concat(bound.stalls(), bound.consumers().flatMap(ConsumerStatus::forwardingProblems))
					.distinct()
					.forEach(problems::add);
			}
			if (!reader.container().isInExpectedState()) {
				problems.add(
						"The container of %s in group '%s' has stopped abnormally. The log has the cause; once it is mended, restart the application."
							.formatted(reader.name(), reader.groupId()));
			}
		}
		problems.addAll(this.forwarder.problems((topic) -> true));
		journalProblems(true).forEach(problems::add);
		return problems;
	}

	/** Say why running listeners cannot be steered, and either wait for that or go on. */
	private Stream<String> journalProblems(boolean waiting) {
		return listeners().filter((listener) -> listener.container().filter(BoundContainer::isConsuming).isPresent())
			.flatMap((listener) -> listener.bindings().stream())
			.map((binding) -> controls(binding.operation()))
			.filter((controls) -> controls.isUnknown() == waiting)
			.flatMap((controls) -> Stream.ofNullable(controls.problem()))
			.distinct()
			.limit(JOURNALS_SHOWN);
	}

	/**
	 * Return what an operator should know though records flow, without blocking.
	 * @return a sentence for each topic whose retention has removed unfinished records,
	 * or is about to
	 */
	public List<String> findings() {
		return Stream.concat(Stream.concat(this.shared.removals().findings(), journalProblems(false)),
				listeners().flatMap((listener) -> listener.container().stream())
					.flatMap(BoundContainer::consumers)
					.flatMap((consumer) -> consumer.loop().warnings()))
			.distinct()
			.toList();
	}

	/**
	 * Return what waits for a dependency in this instance, without blocking.
	 * @return each by its operation's id, with its start by the wall clock
	 */
	public Map<String, Outage.Status> outages() {
		Map<String, Outage.Status> current = new TreeMap<>();
		this.outages.forEach((id, outage) -> Stream.ofNullable(outage.status())
			.forEach((status) -> current.put(id, new Outage.Status(status.outage(),
					status.since() + Ticker.SYSTEM.wallOffset(), status.cause(), status.waiting()))));
		return current;
	}

	/**
	 * Count the records that have found something unavailable, and wait to run again.
	 * @param operation their operation
	 * @return the count
	 */
	public int unavailable(Operation operation) {
		Outage outage = this.outages.get(operation.id());
		return (outage != null) ? outage.unavailable() : 0;
	}

	/**
	 * Begin to give dead letters to a bound listener as first attempts. One that fails
	 * again enters the operation's chain.
	 * @param binding the listener and an operation with error topics
	 * @param partitions the DLQ's partitions, and where to start in each
	 * @param control steers the replay
	 * @return the replay
	 */
	public ConsumerLoop startReplay(Binding binding, List<TopicPartitionOffset> partitions, ReplayControl control) {
		return container(binding).replay(binding.operation(), partitions, control);
	}

	/**
	 * Return whether a bound listener takes records at the moment.
	 * @param binding the listener and an operation with error topics
	 * @return {@code false} if its container is stopped or paused
	 */
	public boolean isConsuming(Binding binding) {
		return containers(binding.operation()).anyMatch(BoundContainer::takesRecords);
	}

	/**
	 * Return the settings with which a bound listener's consumers connect.
	 * @param binding the listener and an operation with error topics
	 * @return the consumer factory's properties, with the container's laid over them
	 */
	public Map<String, Object> consumerProperties(Binding binding) {
		return container(binding).consumerProperties();
	}

	/**
	 * Create a bound listener's deserializers.
	 * @param binding the listener and an operation with error topics
	 * @return a decoder, which the caller must close
	 */
	public RecordDecoder openDecoder(Binding binding) {
		return container(binding).openDecoder();
	}

	/**
	 * Return how each listener connects, with or without error topics.
	 * @return a source of its current consumer settings, for each of {@link #all()}
	 */
	public Map<Binding, Supplier<Map<String, Object>>> connections() {
		Map<Binding, Supplier<Map<String, Object>>> connections = new HashMap<>();
		this.plain.forEach((binding, reader) -> connections.put(binding, reader::consumerProperties));
		listeners().forEach((listener) -> listener.bindings()
			.forEach((binding) -> connections.put(binding,
					() -> listener.container().orElseThrow().consumerProperties())));
		return connections;
	}

	private BoundContainer container(Binding binding) {
		return containers(binding.operation()).max(Comparator.comparing(BoundContainer::takesRecords)).orElseThrow();
	}

	private Stream<BoundContainer> containers(Operation operation) {
		return serving(operation).flatMap((listener) -> listener.container().stream());
	}

	Stream<BoundListener> serving(Operation operation) {
		return listeners().filter((listener) -> listener.serves(operation));
	}

	private Stream<BoundListener> listeners() {
		if (this.running) {
			this.listeners.removeIf(BoundListener::isGone);
		}
		return this.listeners.stream();
	}

	OperationAttempt firstAttempt(Operation operation, String groupId, RetryTopicConfiguration configuration) {
		Chain chain = Objects.requireNonNull(RetryConfigurations.withDelays(operation, configuration).chain());
		CallRules rules = this.policies.apply(operation);
		return new OperationAttempt(operation, groupId, 1, chain,
				new FailurePolicy(rules,
						new DestinationTopic(operation.topic(), configuration.getDestinationTopicProperties().get(0))),
				this.outages.computeIfAbsent(operation.id(),
						(id) -> new Outage(rules.outageAfter(), rules.maxHold().toMillis(), controls(operation))),
				rateLimit(operation));
	}

	public RateLimit rateLimit(Operation operation) {
		RateLimit known = this.rateLimits.get(operation.id());
		if (known != null) {
			return known;
		}
		// The rules may ask for beans, which must not happen under the map's lock
		double configured = this.policies.apply(operation).rateLimit();
		return this.rateLimits.computeIfAbsent(operation.id(), (id) -> new RateLimit(configured));
	}

	public Controls controls(Operation operation) {
		return this.controls.computeIfAbsent(operation.id(), (id) -> new Controls());
	}

	@Override
	public void onApplicationEvent(ConsumerStartingEvent event) {
		// It is published on the consumer's thread, before its first poll
		MessageListenerContainer container = event.getContainer(MessageListenerContainer.class);
		new ForeignReaders(this.operations).container(container)
			.or(() -> this.transactions.check(new Subscription(container, container.getListenerId()))
				.stream()
				.findFirst())
			.ifPresent((refusal) -> {
				event.getSource(MessageListenerContainer.class).stop(() -> {
				});
				if (this.stopped.add(refusal)) {
					logger.error(refusal + " The container was stopped.");
				}
			});
	}

	public Activity activity(Operation operation) {
		return new Activity(operation, containers(operation).toList(), this.forwarder, controls(operation));
	}

	int parallelism(Operation operation) {
		return this.parallelisms.applyAsInt(operation);
	}

	void add(BoundListener listener) {
		this.listeners.add(this.running ? 0 : this.listeners.size(), listener);
	}

	/**
	 * Hold a container to the document, if it comes too late for the check at startup.
	 */
	void admit(Subscription reader) {
		if (this.running) {
			this.transactions.apply(reader).forEach(this::refuse);
		}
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
		Map<String, List<Subscription>> readers = readers();
		Map<Binding, Subscription> plain = new BindingCheck(this.operations, readers, this.refusals).run();
		readers.values()
			.stream()
			.flatMap(List::stream)
			.distinct()
			.map(this.transactions::apply)
			.forEach(this.refusals::addAll);
		this.refusals.addAll(new ForeignReaders(this.operations).streamBindings(this.context.getEnvironment()));
		if (!this.refusals.isEmpty()) {
			throw refusal();
		}
		this.plain = plain;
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
		this.listeners.forEach((listener) -> listener.container()
			.flatMap((bound) -> bound.otherTopics().container())
			.ifPresent(containers::add));
		Map<String, List<Subscription>> readers = new HashMap<>();
		for (MessageListenerContainer container : containers) {
			if (container instanceof AbstractMessageListenerContainer) {
				Subscription subscription = new Subscription(container,
						this.names.getOrDefault(container.getListenerId(), container.getListenerId()));
				subscription.topicsAmong(this.topics).forEach((topic) -> {
					ConsumerSettings.forbidAutoCreate(container.getContainerProperties());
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

	@Override
	public void destroy() {
		this.monitor.shutdown();
	}

}
