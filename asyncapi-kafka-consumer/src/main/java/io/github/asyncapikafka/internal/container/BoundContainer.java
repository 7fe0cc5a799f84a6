package io.github.asyncapikafka.internal.container;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.settle.Settlement;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.listener.BatchInterceptor;
import org.springframework.kafka.listener.CommonErrorHandler;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.util.CollectionUtils;

/**
 * A container of a bound listener. The one with the listener's id passes every lifecycle
 * call on to the listener's other parts.
 * <p>
 * Its children poll, rebalance and publish events as usual. But they hand each poll to a
 * {@link Dispatcher}, and neither commit nor handle a record's failure. So they are
 * started with settings of their own, and the application's stay as they are.
 */
public final class BoundContainer extends ConcurrentMessageListenerContainer<Object, Object> {

	private final List<MessageListenerContainer> parts = new CopyOnWriteArrayList<>();

	private final BoundConsumerFactory consumers;

	private final Role role;

	private @Nullable ChildSettings starting;

	BoundContainer(BoundConsumerFactory consumers, ContainerProperties properties, Role role) {
		super(consumers, properties);
		this.consumers = consumers;
		this.role = role;
	}

	public void addPart(MessageListenerContainer part) {
		this.lifecycleLock.lock();
		try {
			this.parts.add(part);
			if (isPauseRequested()) {
				part.pause();
			}
		}
		finally {
			this.lifecycleLock.unlock();
		}
	}

	public void removePart(MessageListenerContainer part) {
		this.parts.remove(part);
	}

	public List<MessageListenerContainer> parts() {
		return List.copyOf(this.parts);
	}

	/**
	 * Return what keeps this container's own consumers from their work, without blocking.
	 * @return a sentence for each problem
	 */
	public List<String> problems() {
		return Stream.concat(stalls(), forwardingProblems()).distinct().toList();
	}

	public Stream<String> stalls() {
		return this.consumers.open().flatMap(BoundConsumer::stalls);
	}

	/**
	 * Say what keeps the consumers from sending copies, which they do themselves in
	 * transactions.
	 * @return a sentence for each that cannot
	 */
	public Stream<String> forwardingProblems() {
		return this.consumers.open().flatMap(BoundConsumer::forwardingProblems);
	}

	/**
	 * * Return the state of the records that this container's own consumers have.
	 * @return that of each consumer
	 */
	public Stream<Settlement> settlements() {
		return this.consumers.open().map(BoundConsumer::settlement);
	}

	public boolean isTransactional() {
		return Transactions.manager(getContainerProperties()) != null;
	}

	boolean interceptsBeforeTransactions() {
		return isInterceptBeforeTx();
	}

	@Override
	protected void doStart() {
		if (this.role.setsLimit()) {
			this.role.turns().setLimit(getConcurrency() * this.role.parallelism().limit());
		}
		ListenerSettings settings = ListenerSettings.of(this);
		this.consumers.use(settings);
		this.starting = ChildSettings.of(settings, this.consumers, this.role.isMain());
		try {
			super.doStart();
		}
		finally {
			this.starting = null;
		}
		this.parts.forEach(MessageListenerContainer::start);
	}

	private @Nullable ChildSettings forChildren() {
		return this.lifecycleLock.isHeldByCurrentThread() ? this.starting : null;
	}

	@Override
	public ContainerProperties getContainerProperties() {
		ChildSettings children = forChildren();
		return (children != null) ? children.properties() : super.getContainerProperties();
	}

	@Override
	public @Nullable CommonErrorHandler getCommonErrorHandler() {
		ChildSettings children = forChildren();
		return (children != null) ? children.errorHandler() : super.getCommonErrorHandler();
	}

	@Override
	public @Nullable BatchInterceptor<Object, Object> getBatchInterceptor() {
		ChildSettings children = forChildren();
		return (children != null) ? children.interceptor() : super.getBatchInterceptor();
	}

	@Override
	protected void doStop(Runnable callback, boolean normal) {
		if (isRunning()) {
			List<CompletableFuture<?>> stops = new ArrayList<>();
			super.doStop(whenStopped(stops), normal);
			this.parts.forEach((part) -> part.stop(whenStopped(stops)));
			CompletableFuture.allOf(stops.toArray(CompletableFuture<?>[]::new)).thenRun(callback);
		}
	}

	private static Runnable whenStopped(List<CompletableFuture<?>> stops) {
		CompletableFuture<Boolean> stop = new CompletableFuture<>();
		stops.add(stop);
		return () -> stop.complete(true);
	}

	@Override
	public void pause() {
		withParts(super::pause, MessageListenerContainer::pause);
	}

	@Override
	public void resume() {
		withParts(super::resume, MessageListenerContainer::resume);
	}

	@Override
	public void pausePartition(TopicPartition partition) {
		withParts(() -> super.pausePartition(partition), (part) -> part.pausePartition(partition));
	}

	@Override
	public void resumePartition(TopicPartition partition) {
		withParts(() -> super.resumePartition(partition), (part) -> part.resumePartition(partition));
	}

	private void withParts(Runnable own, java.util.function.Consumer<MessageListenerContainer> theirs) {
		this.lifecycleLock.lock();
		try {
			own.run();
			this.parts.forEach(theirs);
		}
		finally {
			this.lifecycleLock.unlock();
		}
	}

	@Override
	public boolean isContainerPaused() {
		// A consumer without partitions never says that it has paused
		return super.isContainerPaused() && this.parts.stream()
			.allMatch((part) -> !part.isRunning() || part.isContainerPaused()
					|| (part instanceof ConcurrentMessageListenerContainer<?, ?> concurrent
							&& concurrent.getContainers()
								.stream()
								.allMatch((child) -> child.isContainerPaused()
										|| CollectionUtils.isEmpty(child.getAssignedPartitions()))));
	}

}
