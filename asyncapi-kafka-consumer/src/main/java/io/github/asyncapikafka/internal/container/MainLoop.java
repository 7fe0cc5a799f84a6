package io.github.asyncapikafka.internal.container;

import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Collectors;

import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

import org.springframework.context.ApplicationEvent;
import org.springframework.core.log.LogAccessor;
import org.springframework.kafka.event.ConsumerFailedToStartEvent;
import org.springframework.kafka.event.ConsumerStartedEvent;
import org.springframework.kafka.event.ConsumerStartingEvent;
import org.springframework.kafka.event.ConsumerStoppedEvent;
import org.springframework.kafka.event.ConsumerStoppingEvent;
import org.springframework.kafka.event.NonResponsiveConsumerEvent;
import org.springframework.kafka.listener.ConsumerSeekAware;
import org.springframework.kafka.listener.KafkaMessageListenerContainer;
import org.springframework.kafka.support.micrometer.MicrometerHolder;
import org.springframework.util.Assert;

/**
 * The loop of a consumer of the main topics. It speaks for the listener: it publishes the
 * container's events, and calls its rebalance listener and {@link ConsumerSeekAware}.
 */
final class MainLoop extends ConsumerLoop {

	/**
	 * Spring Kafka leaves this much of {@code max.poll.interval.ms} when it idles between
	 * polls.
	 */
	private static final long IDLE_MARGIN_MILLIS = 5000;

	private final Queue<Runnable> seeks = new ConcurrentLinkedQueue<>();

	private final CountDownLatch begun = new CountDownLatch(1);

	private final Rebalances rebalances = new Rebalances(this);

	private final IdleEvents idleEvents = new IdleEvents(this);

	private final @Nullable MicrometerHolder timers = this.child.settings().timers();

	private @Nullable ScheduledFuture<?> monitor;

	private long pollBegan = this.loop.now();

	MainLoop(ChildContainer child, ConsumerRole role, String clientIdSuffix) {
		super(child, role, clientIdSuffix);
		bindMeters();
		if (this.properties.isLogContainerConfig()) {
			new LogAccessor(KafkaMessageListenerContainer.class).info(child.getListenerId() + ": " + this.properties);
		}
	}

	@Override
	void launch(Runnable thread) {
		this.threads.start("-C-", true, () -> {
			this.begun.countDown();
			thread.run();
		});
		try {
			if (!this.begun.await(this.properties.getConsumerStartTimeout().toMillis(), TimeUnit.MILLISECONDS)) {
				logger.error("The consumer of " + this.status.name()
						+ " has got no thread. Give the listenerTaskExecutor one for each consumer.");
				publish(new ConsumerFailedToStartEvent(this.child, this.child.parent));
			}
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
		}
	}

	@Override
	ConsumerRebalanceListener rebalanceListener() {
		return this.rebalances;
	}

	Collection<TopicPartition> assigned() {
		return this.rebalances.assigned();
	}

	@Override
	void starting() {
		this.monitor = Objects
			.requireNonNullElse(this.properties.getScheduler(), this.child.parent.setup.shared().scheduler())
			.scheduleAtFixedRate(this::checkResponsive, Duration.ofSeconds(this.properties.getMonitorInterval()));
		publish(new ConsumerStartingEvent(this.child, this.child.parent));
		try {
			super.starting();
			this.rebalances.assignedByHand();
		}
		catch (RuntimeException ex) {
			logger.error(ex, "The initial offsets of " + this.status.name() + " could not be set");
		}
		publish(new ConsumerStartedEvent(this.child, this.child.parent));
	}

	private void checkResponsive() {
		long silence = this.child.loops().mapToLong((each) -> each.loop.now() - each.loop.lastPoll()).max().orElse(0);
		if (silence > this.properties.getPollTimeout() * this.properties.getNoPollThreshold()) {
			publish(new NonResponsiveConsumerEvent(this.child, this.child.parent, silence, this.child.getListenerId(),
					assigned(), this.consumer));
		}
	}

	@Override
	void beforePoll() {
		this.pauses.announceNack(this.loop.now());
		long idle = this.properties.getIdleBetweenPolls();
		// Records that run again from memory need no poll of the broker
		if (idle > 0 && !assigned().isEmpty() && !this.loop.settlement().workload(this.loop.now()).busy()) {
			this.loop.rest(
					Math.min(this.loop.now() + idle,
							this.pollBegan + this.loop.limits().intervalMillis() - IDLE_MARGIN_MILLIS),
					this::isStopping);
		}
		if (!this.seeks.isEmpty() || this.pauses.isNacked()) {
			// The calls that were made are committed where they were made
			this.loop.commitNow();
		}
		for (Runnable seek = this.seeks.poll(); seek != null; seek = this.seeks.poll()) {
			seek.run();
		}
		if (this.child.parent.takeRebalanceRequest()) {
			this.consumer
				.enforceRebalance("The application has asked container " + this.child.getListenerId() + " for it");
		}
		this.pollBegan = this.loop.now();
	}

	void seekBeforeNextPoll(TopicPartition partition, java.util.function.Consumer<Consumer<?, ?>> seek) {
		this.seeks.add(() -> {
			try {

				Assert.state(this.consumer.assignment().contains(partition), "It is not assigned to this instance");
				seek.accept(this.consumer);
			}
			catch (RuntimeException ex) {
				logger.warn("A seek in " + partition + " was left out: " + ex.getMessage());
			}
		});
	}

	@Override
	void afterPoll(ConsumerRecords<Object, Object> records) {
		this.rebalances.polled();
		this.pauses.announceNack(this.loop.now());
		this.idleEvents.polled(records.partitions());
	}

	/**
	 * Tell {@link ConsumerSeekAware} where some partitions are, with a callback that
	 * seeks at once.
	 */
	void offerSeeks(Collection<TopicPartition> partitions,
			BiConsumer<Map<TopicPartition, Long>, ConsumerSeekAware.ConsumerSeekCallback> receiver) {
		receiver.accept(partitions.stream().collect(Collectors.toMap(Function.identity(), this.consumer::position)),
				new Seeks(this.child.groupId(), (partition, seek) -> seek.accept(this.consumer)));
	}

	@Override
	void stopping() {
		if (this.monitor != null) {
			this.monitor.cancel(true);
		}
		if (this.timers != null) {
			this.timers.destroy();
		}
		publish(new ConsumerStoppingEvent(this.child, this.child.parent, this.consumer, assigned()));
	}

	@Override
	void stopped() {
		try {
			this.threads.seekAware().onPartitionsRevoked(List.of());
			super.stopped();
		}
		finally {
			logger.info("Stopped the consumer of " + this.status.name());
			publish(new ConsumerStoppedEvent(this.child, this.child.parent, this.child.parent.stopReason()));
		}
	}

	@Override
	void publish(ApplicationEvent event) {
		this.child.parent.publish(event);
	}

}
