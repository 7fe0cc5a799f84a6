package io.github.asyncapikafka.internal.container;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.call.CallMeters;
import io.github.asyncapikafka.internal.call.ListenerSettings;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.MetricName;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

import org.springframework.context.ApplicationContext;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.KafkaMessageListenerContainer;
import org.springframework.kafka.support.TopicPartitionOffset;

/**
 * One consumer of a bound listener's main topics, as events and {@code getContainers()}
 * show it. Whoever pauses or stops it does so to the whole listener.
 */
final class ChildContainer extends KafkaMessageListenerContainer<Object, Object> {

	final BoundContainer parent;

	private final int index;

	private final int siblings;

	private volatile @Nullable ListenerSettings settings;

	private volatile @Nullable MainLoop loop;

	ChildContainer(BoundContainer parent, int index, boolean interceptBeforeTx, @Nullable ApplicationContext context) {
		super(parent.setup.consumers(), parent.getContainerProperties());
		this.parent = parent;
		this.index = index;
		this.siblings = parent.getConcurrency();
		setBeanName(parent.getBeanName() + "-" + index);
		setCommonErrorHandler(parent.getCommonErrorHandler());
		setRecordInterceptor(parent.getRecordInterceptor());
		setBatchInterceptor(parent.getBatchInterceptor());
		setInterceptBeforeTx(interceptBeforeTx);
		setListenerInfo(parent.getListenerInfo());
		Optional.ofNullable(parent.getKafkaAdmin()).ifPresent(this::setKafkaAdmin);
		Optional.ofNullable(parent.getApplicationEventPublisher()).ifPresent(this::setApplicationEventPublisher);
		Optional.ofNullable(context).ifPresent(this::setApplicationContext);
	}

	String groupId() {
		return Objects.requireNonNull(getGroupId());
	}

	ListenerSettings settings() {
		return Objects.requireNonNull(this.settings);
	}

	Optional<MainLoop> loop() {
		return Optional.ofNullable(this.loop);
	}

	/**
	 * Return its own loop, and those of the retries and replays that run in its name.
	 */
	Stream<ConsumerLoop> loops() {
		return this.parent.loops.stream().filter((each) -> each.child == this);
	}

	@Override
	protected void doStart() {
		if (this.loop == null) {
			launch();
		}
		else if (this.parent.getContainers().contains(this)) {
			this.parent.startConsumers(ChildContainer::launch);
		}
	}

	private void launch() {
		ListenerSetup setup = this.parent.setup;
		ApplicationContext context = setup.shared().context();
		this.settings = new ListenerSettings(this, groupId(), isInterceptBeforeTx(), setup.parallelism(),
				setup.deadLetterHandler(), CallMeters.timers(this, context), context);
		MainLoop loop = new MainLoop(this, ConsumerRole.main(this, ownPartitions()),
				this.parent.clientIdSuffix(this.index, this.siblings));
		this.loop = loop;
		setRunning(true);
		loop.start();
	}

	/**
	 * Return its even share of the partitions that the listener names. The last child
	 * also has the remainder.
	 */
	private List<TopicPartitionOffset> ownPartitions() {
		List<TopicPartitionOffset> all = Stream.ofNullable(getContainerProperties().getTopicPartitions())
			.flatMap(Stream::of)
			.toList();
		int share = all.size() / this.siblings;
		return all.subList(this.index * share,
				(this.index == this.siblings - 1) ? all.size() : (this.index + 1) * share);
	}

	/**
	 * Count and publish this child's stop. The parent ends its loop.
	 */
	void markStopped() {
		super.doStop(() -> {
		});
	}

	@Override
	protected void doStop(Runnable callback, boolean normal) {
		setRunning(false);
	}

	@Override
	protected void doStop(Runnable callback) {
		this.parent.stopConsumers(callback);
	}

	@Override
	public void stopAbnormally(Runnable callback) {
		this.parent.stopAbnormally(callback);
	}

	@Override
	protected AbstractMessageListenerContainer<?, ?> parentOrThis() {
		return this.parent;
	}

	@Override
	public boolean isInExpectedState() {
		return this.parent.isInExpectedState();
	}

	@Override
	public void pause() {
		this.parent.pause();
	}

	@Override
	public void resume() {
		this.parent.resume();
	}

	@Override
	public void pausePartition(TopicPartition partition) {
		this.parent.pausePartition(partition);
	}

	@Override
	public void resumePartition(TopicPartition partition) {
		this.parent.resumePartition(partition);
	}

	@Override
	public void enforceRebalance() {
		this.parent.enforceRebalance();
	}

	@Override
	public boolean isPauseRequested() {
		return this.parent.isPauseRequested();
	}

	@Override
	public boolean isPartitionPauseRequested(TopicPartition partition) {
		return this.parent.isPartitionPauseRequested(partition);
	}

	@Override
	public boolean isContainerPaused() {
		return this.parent.isContainerPaused();
	}

	@Override
	public boolean isPartitionPaused(TopicPartition partition) {
		return loop().filter((loop) -> loop.pauses.isPaused(partition)).isPresent();
	}

	@Override
	public Collection<TopicPartition> getAssignedPartitions() {
		return loop().map(MainLoop::assigned).orElse(List.of());
	}

	@Override
	public Map<String, Collection<TopicPartition>> getAssignmentsByClientId() {
		return loop().map((loop) -> Map.of(loop.clientId(), getAssignedPartitions())).orElse(Map.of());
	}

	@Override
	public Map<String, Map<MetricName, ? extends Metric>> metrics() {
		Map<String, Map<MetricName, ? extends Metric>> metrics = new HashMap<>();
		loops().forEach((loop) -> metrics.put(loop.clientId(), loop.consumer.metrics()));
		return metrics;
	}

}
