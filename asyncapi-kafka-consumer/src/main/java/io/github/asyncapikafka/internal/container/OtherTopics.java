package io.github.asyncapikafka.internal.container;

import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

import org.jspecify.annotations.Nullable;

import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.config.MethodKafkaListenerEndpoint;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.event.ConsumerPartitionPausedEvent;
import org.springframework.kafka.event.ConsumerPartitionResumedEvent;
import org.springframework.kafka.event.ConsumerStoppedEvent;
import org.springframework.kafka.event.ListenerContainerPartitionIdleEvent;
import org.springframework.kafka.event.ListenerContainerPartitionNoLongerIdleEvent;
import org.springframework.kafka.event.NonResponsiveConsumerEvent;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.util.CollectionUtils;

/**
 * A bound listener's topics that have no error topics. An ordinary container reads them,
 * with the application's own error handling. It starts, pauses and stops with the bound
 * one, which speaks for both.
 */
public final class OtherTopics {

	/** What its container's id and its consumers' ids end with. */
	public static final String SUFFIX = ".other";

	/** Its consumers that have records. */
	final Set<PermitHolder> busy = ConcurrentHashMap.newKeySet();

	private final BoundContainer listener;

	private volatile @Nullable ConcurrentMessageListenerContainer<?, ?> container;

	OtherTopics(BoundContainer listener) {
		this.listener = listener;
	}

	/**
	 * Create the container, whose calls count towards the listener's concurrency.
	 * @param factory the listener's container factory
	 * @param endpoint the listener's endpoint for those topics
	 */
	public void create(ConcurrentKafkaListenerContainerFactory<?, ?> factory,
			MethodKafkaListenerEndpoint<?, ?> endpoint) {
		ConcurrentMessageListenerContainer<Object, Object> container = HiddenSettings.setUp(factory, endpoint,
				(properties) -> new ConcurrentMessageListenerContainer<>(PermitHolder.factory(this.listener),
						properties));
		container.setBeanName(this.listener.getListenerId());
		PermitHolder.releaseAfterEachPoll(container);
		adopt(container);
	}

	/**
	 * Make a container a part of the listener.
	 * @param container the container
	 */
	public void adopt(ConcurrentMessageListenerContainer<?, ?> container) {
		ContainerProperties properties = container.getContainerProperties();
		ConsumerFactory<?, ?> factory = this.listener.setup.consumers();
		properties.setClientId(ConsumerSettings.clientId(properties, factory, SUFFIX));
		properties.setKafkaConsumerProperties(ConsumerSettings.own(properties, factory, SUFFIX));
		properties.setPauseImmediate(true);
		properties.setStopImmediate(true);
		properties.setRestartAfterAuthExceptions(false);
		if (!ListenerThreads.hasSpareThreads(properties.getListenerTaskExecutor())) {
			properties.setListenerTaskExecutor(null);
		}
		container.setAutoStartup(false);
		container.setApplicationEventPublisher((event) -> relay(container, event));
		this.container = container;
	}

	/**
	 * Publish what concerns a partition in the listener's name, and end the listener with
	 * this part of it.
	 */
	private void relay(ConcurrentMessageListenerContainer<?, ?> container, Object event) {
		BoundContainer whole = this.listener;
		if (event instanceof ListenerContainerPartitionIdleEvent idle) {
			whole.publish(new ListenerContainerPartitionIdleEvent(whole, whole, idle.getIdleTime(),
					idle.getListenerId(), idle.getTopicPartition(), idle.getConsumer(), idle.isPaused()));
		}
		else if (event instanceof ListenerContainerPartitionNoLongerIdleEvent active) {
			whole.publish(new ListenerContainerPartitionNoLongerIdleEvent(whole, whole, active.getIdleTime(),
					active.getListenerId(), active.getTopicPartition(), active.getConsumer()));
		}
		else if (event instanceof ConsumerPartitionPausedEvent paused) {
			whole.publish(new ConsumerPartitionPausedEvent(whole, whole, paused.getPartition()));
		}
		else if (event instanceof ConsumerPartitionResumedEvent resumed) {
			whole.publish(new ConsumerPartitionResumedEvent(whole, whole, resumed.getPartition()));
		}
		else if (event instanceof NonResponsiveConsumerEvent silent) {
			whole.publish(new NonResponsiveConsumerEvent(whole, whole, silent.getTimeSinceLastPoll(),
					silent.getListenerId(), silent.getTopicPartitions(), silent.getConsumer()));
		}
		else if (event instanceof ConsumerStoppedEvent stopped && whole.isConsuming()
				&& container.getContainers().contains(stopped.getSource())) {
			if (stopped.getReason() == ConsumerStoppedEvent.Reason.NORMAL) {
				whole.stop(false);
			}
			else {
				whole.fail(stopped.getReason());
			}
		}
	}

	public Optional<ConcurrentMessageListenerContainer<?, ?>> container() {
		return Optional.ofNullable(this.container);
	}

	void start() {
		container().ifPresent((container) -> {
			container.setConcurrency(this.listener.getConcurrency());
			container.start();
		});
	}

	CompletableFuture<?> stop() {
		CompletableFuture<Boolean> stopped = new CompletableFuture<>();
		container().ifPresentOrElse((container) -> container.stop(() -> stopped.complete(true)),
				() -> stopped.complete(true));
		return stopped;
	}

	boolean isPaused() {
		ConcurrentMessageListenerContainer<?, ?> container = this.container;
		// A consumer without partitions never says that it has paused
		return container == null || container.getContainers()
			.stream()
			.allMatch((child) -> !child.isRunning() || child.isContainerPaused()
					|| CollectionUtils.isEmpty(child.getAssignedPartitions()));
	}

}
