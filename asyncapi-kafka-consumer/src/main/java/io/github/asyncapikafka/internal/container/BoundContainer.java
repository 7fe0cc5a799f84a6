package io.github.asyncapikafka.internal.container;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.call.CallPermits;
import io.github.asyncapikafka.internal.consumer.RecordDecoder;
import io.github.asyncapikafka.internal.consumer.ReplayControl;
import io.github.asyncapikafka.internal.timing.Ticker;
import io.github.asyncapikafka.topology.Operation;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.MetricName;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

import org.springframework.context.ApplicationEvent;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.config.MethodKafkaListenerEndpoint;
import org.springframework.kafka.event.ConcurrentContainerStoppedEvent;
import org.springframework.kafka.event.ConsumerStoppedEvent;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.KafkaMessageListenerContainer;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.support.TopicPartitionOffset;

/**
 * The one container of a bound listener. The application's factory configures it like any
 * other, but it runs loops of its own: one in each child for the main topics, and further
 * ones for retries and replays, which the application does not see.
 */
public final class BoundContainer extends ConcurrentMessageListenerContainer<Object, Object> {

	final ListenerSetup setup;

	final CallPermits permits = new CallPermits();

	final Set<TopicPartition> partitionsToPause = ConcurrentHashMap.newKeySet();

	/** Every loop that has yet to end. */
	final List<ConsumerLoop> loops = new CopyOnWriteArrayList<>();

	final OtherTopics otherTopics = new OtherTopics(this);

	private final CallPermits retryPermits = new CallPermits();

	private final Object defaultAfterRollbackProcessor = getAfterRollbackProcessor();

	private volatile List<ChildContainer> children = List.of();

	private volatile List<DltReader> dltReaders = List.of();

	private volatile @Nullable FormerGroupWatch formerGroups;

	private boolean alwaysClientIdSuffix = true;

	private volatile boolean consuming;

	private volatile ConsumerStoppedEvent.@Nullable Reason failure;

	/** When a poll of one of the listener's own topics last returned records. */
	volatile long lastReceived;

	/**
	 * Completes when the registry has started all of its containers. The retries' first
	 * poll and Kafka's meters wait for that, since with many listeners they would take
	 * most of the CPU from the thread that starts the others.
	 */
	volatile CompletableFuture<Boolean> allStarted = CompletableFuture.completedFuture(true);

	private CompletableFuture<?> ended = CompletableFuture.completedFuture(true);

	private BoundContainer(ListenerSetup setup, ContainerProperties properties) {
		super(setup.consumers(), properties);
		this.setup = setup;
	}

	public static BoundContainer create(ListenerSetup setup, ConcurrentKafkaListenerContainerFactory<?, ?> factory,
			MethodKafkaListenerEndpoint<?, ?> endpoint) {
		return HiddenSettings.setUp(factory, endpoint, (properties) -> new BoundContainer(setup, properties));
	}

	public OtherTopics otherTopics() {
		return this.otherTopics;
	}

	boolean hasOwnAfterRollbackProcessor() {
		return getAfterRollbackProcessor() != this.defaultAfterRollbackProcessor;
	}

	@Override
	public void setAlwaysClientIdSuffix(boolean alwaysClientIdSuffix) {
		this.alwaysClientIdSuffix = alwaysClientIdSuffix;
	}

	String clientIdSuffix(int index, int consumers) {
		return (consumers > 1 || this.alwaysClientIdSuffix) ? "-" + index : "";
	}

	@Override
	protected void doStart() {
		checkTopics();
		TopicPartitionOffset[] partitions = getContainerProperties().getTopicPartitions();
		if (partitions != null && getConcurrency() > partitions.length) {
			this.logger.warn("The concurrency of " + this.setup.name() + " is lowered to the number of its partitions, "
					+ partitions.length);
			setConcurrency(partitions.length);
		}
		this.children = IntStream.range(0, getConcurrency())
			.mapToObj((index) -> new ChildContainer(this, index, isInterceptBeforeTx(), getApplicationContext()))
			.toList();
		setRunning(true);
		startConsumers(ChildContainer::start);
	}

	/**
	 * Start all of the listener's consumers, unless they run or the container is stopped.
	 */
	void startConsumers(java.util.function.Consumer<ChildContainer> starter) {
		locked(() -> {
			if (isRunning() && !this.consuming) {
				this.consuming = true;
				this.failure = null;
				this.lastReceived = Ticker.SYSTEM.now();
				this.permits.setLimit(this.children.size() * this.setup.parallelism().limit());
				this.children.forEach(starter);
				startRetries();
				this.otherTopics.start();
				this.dltReaders = DltReader.of(this);
				this.dltReaders.forEach(DltReader::start);
			}
		});
	}

	private void startRetries() {
		Integer own = this.setup.retryConcurrency();
		int count = this.setup.retries().isEmpty() ? 0 : (own != null) ? own : this.children.size();
		this.retryPermits.setLimit(count * this.setup.parallelism().limit());
		FormerGroupWatch watch = new FormerGroupWatch(this);
		this.formerGroups = watch;
		for (int index = 0; index < count; index++) {
			ChildContainer child = this.children.get(index % this.children.size());
			for (ConsumerRole role : ConsumerRole.retries(child, (own != null) ? this.retryPermits : this.permits)) {
				new RetryLoop(child, role, clientIdSuffix(index, count), watch).start();
			}
		}
	}

	/**
	 * Begin to give dead letters to the listener as first attempts. The replay pauses and
	 * stops with this container.
	 * @param operation their operation
	 * @param partitions the DLQ's partitions, and where to start in each
	 * @param control steers the replay
	 * @return the replay
	 */
	public ConsumerLoop replay(Operation operation, List<TopicPartitionOffset> partitions, ReplayControl control) {
		ChildContainer child = this.children.get(0);
		ConsumerLoop replay = new ConsumerLoop(child, ConsumerRole.replay(child, operation, partitions, control), "");
		locked(() -> {
			if (!this.consuming) {
				replay.stop();
			}
			replay.start();
		});
		return replay;
	}

	@Override
	protected void doStop(Runnable callback, boolean normal) {
		if (isRunning()) {
			setRunning(false);
			setStoppedNormally(normal);
			stopConsumers(() -> {
				ConsumerStoppedEvent.Reason reason = stopReason();
				publish(new ConcurrentContainerStoppedEvent(this, reason));
				callback.run();
				if (reason == ConsumerStoppedEvent.Reason.AUTH
						&& getContainerProperties().isRestartAfterAuthExceptions()) {
					new SimpleAsyncTaskExecutor(getListenerId() + "-restart-").execute(this::start);
				}
			});
		}
	}

	/**
	 * Stop all of the listener's consumers. When a child is stopped, this container still
	 * counts as running, which Spring Kafka's sequencer relies on.
	 */
	void stopConsumers(Runnable whenEnded) {
		locked(() -> {
			if (this.consuming) {
				this.consuming = false;
				this.children.forEach(ChildContainer::markStopped);
				Optional.ofNullable(this.formerGroups).ifPresent(FormerGroupWatch::stop);
				this.ended = CompletableFuture.allOf(Stream
					.of(this.loops.stream().map(ConsumerLoop::stop), Stream.of(this.otherTopics.stop()),
							this.dltReaders.stream().map(DltReader::stop))
					.flatMap((parts) -> parts)
					.toArray(CompletableFuture<?>[]::new));
			}
			this.ended.thenRun(whenEnded);
		});
	}

	/**
	 * Stop, since one of the listener's consumers cannot go on.
	 */
	void fail(ConsumerStoppedEvent.Reason reason) {
		locked(() -> {
			if (this.consuming) {
				this.failure = reason;
				stopAbnormally(() -> {
				});
			}
		});
	}

	ConsumerStoppedEvent.Reason stopReason() {
		return Objects.requireNonNullElse(this.failure, (isRunning() || isStoppedNormally())
				? ConsumerStoppedEvent.Reason.NORMAL : ConsumerStoppedEvent.Reason.ABNORMAL);
	}

	private void locked(Runnable work) {
		this.lifecycleLock.lock();
		try {
			work.run();
		}
		finally {
			this.lifecycleLock.unlock();
		}
	}

	void publish(ApplicationEvent event) {
		ApplicationEventPublisher publisher = getApplicationEventPublisher();
		if (publisher != null) {
			publisher.publishEvent(event);
		}
	}

	@Override
	public void pause() {
		request(() -> {
			super.pause();
			this.dltReaders.forEach((reader) -> reader.container.pause());
		}, MessageListenerContainer::pause);
	}

	@Override
	public void resume() {
		request(() -> {
			super.resume();
			this.dltReaders.forEach((reader) -> reader.container.resume());
		}, MessageListenerContainer::resume);
	}

	@Override
	public void pausePartition(TopicPartition partition) {
		request(() -> this.partitionsToPause.add(partition), (other) -> other.pausePartition(partition));
	}

	@Override
	public void resumePartition(TopicPartition partition) {
		request(() -> this.partitionsToPause.remove(partition), (other) -> other.resumePartition(partition));
	}

	@Override
	public void enforceRebalance() {
		request(() -> this.enforceRebalanceRequested.set(true), (other) -> {
		});
	}

	boolean takeRebalanceRequest() {
		return this.enforceRebalanceRequested.getAndSet(false);
	}

	private void request(Runnable own, java.util.function.Consumer<MessageListenerContainer> other) {
		locked(() -> {
			own.run();
			this.otherTopics.container().ifPresent(other);
		});
		this.loops.forEach(ConsumerLoop::wake);
	}

	@Override
	public boolean isPartitionPauseRequested(TopicPartition partition) {
		return this.partitionsToPause.contains(partition);
	}

	/**
	 * Return whether the application or a former group may ask for a partition's pause.
	 */
	boolean mayPausePartitions() {
		FormerGroupWatch watch = this.formerGroups;
		return !this.partitionsToPause.isEmpty() || (watch != null && watch.holdsAny());
	}

	@Override
	public boolean isPartitionPaused(TopicPartition partition) {
		return visible().anyMatch((container) -> container.isPartitionPaused(partition));
	}

	@Override
	public boolean isContainerPaused() {
		return isPauseRequested() && this.loops.stream().allMatch(ConsumerLoop::isPaused) && this.otherTopics.isPaused()
				&& this.dltReaders.stream().allMatch(DltReader::isPaused);
	}

	/**
	 * Return whether the listener's consumers run and have not been asked to stop.
	 * @return whether they do
	 */
	public boolean isConsuming() {
		return this.consuming;
	}

	public boolean takesRecords() {
		return this.consuming && !isPauseRequested();
	}

	/**
	 * Return whether no call of the listener runs, and none waits to.
	 */
	boolean isIdle() {
		return this.loops.stream().allMatch(ConsumerLoop::isIdle) && this.otherTopics.busy.isEmpty();
	}

	@Override
	public boolean isChildRunning() {
		return !this.loops.isEmpty()
				|| this.otherTopics.container().filter(MessageListenerContainer::isChildRunning).isPresent();
	}

	@Override
	public List<KafkaMessageListenerContainer<Object, Object>> getContainers() {
		return (isRunning() || isChildRunning()) ? List.copyOf(this.children) : List.of();
	}

	/**
	 * Return the containers that read the topics which the listener names.
	 */
	private Stream<MessageListenerContainer> visible() {
		return Stream.concat(getContainers().stream(), this.otherTopics.container().stream());
	}

	Optional<ChildContainer> owner(TopicPartition partition) {
		return this.children.stream().filter((child) -> child.getAssignedPartitions().contains(partition)).findFirst();
	}

	@Override
	public MessageListenerContainer getContainerFor(String topic, int partition) {
		return owner(new TopicPartition(topic, partition)).map(MessageListenerContainer.class::cast).orElse(this);
	}

	@Override
	public Collection<TopicPartition> getAssignedPartitions() {
		return getAssignmentsByClientId().values().stream().flatMap(Collection::stream).toList();
	}

	@Override
	public Map<String, Collection<TopicPartition>> getAssignmentsByClientId() {
		Map<String, Collection<TopicPartition>> assignments = new LinkedHashMap<>();
		visible().map(MessageListenerContainer::getAssignmentsByClientId)
			.filter(Objects::nonNull)
			.forEach(assignments::putAll);
		return assignments;
	}

	@Override
	public Map<String, Map<MetricName, ? extends Metric>> metrics() {
		Map<String, Map<MetricName, ? extends Metric>> metrics = new LinkedHashMap<>();
		visible().map(MessageListenerContainer::metrics).forEach(metrics::putAll);
		return metrics;
	}

	/**
	 * Return how each of the listener's consumers is doing.
	 * @return the consumers of its main topics, retries and replays
	 */
	public Stream<ConsumerStatus> consumers() {
		return this.loops.stream().map((loop) -> loop.status);
	}

	/**
	 * Say what holds the listener up: one of its consumers, its {@code @DltHandler}, or
	 * another version of the application that reads a retry topic in another group.
	 * @return a sentence for each cause
	 */
	public Stream<String> stalls() {
		FormerGroupWatch watch = this.formerGroups;
		return Stream
			.of(consumers().flatMap(ConsumerStatus::stalls),
					this.dltReaders.stream().flatMap((reader) -> Stream.ofNullable(reader.stall())),
					(this.consuming && watch != null) ? watch.problems() : Stream.<String>empty())
			.flatMap((causes) -> causes);
	}

	/**
	 * Return the consumers that read for the {@code @DltHandler}, which may be members of
	 * the listener's own group.
	 * @return their member ids
	 */
	public Stream<String> dltMembers() {
		return this.dltReaders.stream().flatMap((reader) -> Stream.ofNullable(reader.memberId()));
	}

	public Map<String, Object> consumerProperties() {
		return ConsumerSettings.merged(getContainerProperties(), this.setup.consumers());
	}

	/** Return the listener's deserializers, for the caller alone to use and close. */
	public RecordDecoder openDecoder() {
		return RecordDecoder.withoutConsumer(this.setup.consumers(),
				HiddenSettings.configuresDeserializers(this.setup.consumers()), consumerProperties());
	}

}
