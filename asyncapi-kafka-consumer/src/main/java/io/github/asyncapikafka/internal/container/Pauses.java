package io.github.asyncapikafka.internal.container;

import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.TopicPartition;

import org.springframework.context.ApplicationEvent;
import org.springframework.kafka.event.ConsumerPartitionPausedEvent;
import org.springframework.kafka.event.ConsumerPartitionResumedEvent;
import org.springframework.kafka.event.ConsumerPausedEvent;
import org.springframework.kafka.event.ConsumerResumedEvent;
import org.springframework.kafka.listener.ConsumerAwareRebalanceListener;

/**
 * Makes one consumer follow its container's requests to pause, and publishes what it
 * does.
 */
final class Pauses implements ConsumerAwareRebalanceListener {

	private final Set<TopicPartition> partitions = ConcurrentHashMap.newKeySet();

	private final ChildContainer child;

	private final Consumer<?, ?> consumer;

	private final Predicate<TopicPartition> requests;

	private final java.util.function.Consumer<ApplicationEvent> events;

	private volatile boolean paused;

	/** When the pause ends that a {@code nack} has asked for, or 0. */
	private volatile long nackUntil;

	private Set<TopicPartition> nacked = Set.of();

	Pauses(ChildContainer child, Consumer<?, ?> consumer, Predicate<TopicPartition> requests,
			java.util.function.Consumer<ApplicationEvent> events) {
		this.child = child;
		this.consumer = consumer;
		this.requests = requests;
		this.events = events;
	}

	boolean isPaused() {
		return this.paused;
	}

	boolean isPaused(TopicPartition partition) {
		return this.partitions.contains(partition);
	}

	void apply() {
		boolean requested = this.child.isPauseRequested();
		if (requested && !this.paused) {
			pause(this.consumer.assignment(), "User requested");
			this.paused = true;
		}
		else if (!requested && this.paused) {
			List<TopicPartition> resumed = this.consumer.paused().stream().filter((each) -> !isPaused(each)).toList();
			this.consumer.resume(resumed);
			this.paused = false;
			if (!resumed.isEmpty()) {
				this.events.accept(new ConsumerResumedEvent(this.child, this.child.parent, resumed));
			}
		}
		if (!this.paused && (!this.partitions.isEmpty() || this.child.parent.mayPausePartitions())) {
			applyToPartitions();
		}
	}

	private void applyToPartitions() {
		Set<TopicPartition> assigned = this.consumer.assignment();
		this.partitions.retainAll(assigned);
		for (TopicPartition partition : assigned) {
			boolean requested = this.requests.test(partition);
			if (requested && !isPaused(partition)) {
				this.consumer.pause(List.of(partition));
				this.partitions.add(partition);
				this.events.accept(new ConsumerPartitionPausedEvent(this.child, this.child.parent, partition));
			}
			else if (!requested && this.partitions.remove(partition)) {
				this.consumer.resume(List.of(partition));
				this.events.accept(new ConsumerPartitionResumedEvent(this.child, this.child.parent, partition));
			}
		}
	}

	/**
	 * Pause newly assigned partitions before the same poll returns their records.
	 */
	@Override
	public void onPartitionsAssigned(Collection<TopicPartition> assigned) {
		List<TopicPartition> requested = assigned.stream().filter(this.requests).toList();
		this.partitions.removeAll(assigned);
		this.partitions.addAll(requested);
		pause(this.paused ? assigned : requested, "Re-paused after rebalance");
	}

	private void pause(Collection<TopicPartition> partitions, String reason) {
		if (!partitions.isEmpty()) {
			this.consumer.pause(partitions);
			this.events.accept(new ConsumerPausedEvent(this.child, this.child.parent, partitions, reason));
		}
	}

	boolean isNacked() {
		return this.nackUntil > 0;
	}

	void nacked(long until, long now) {
		this.nackUntil = (until > now) ? until : this.nackUntil;
	}

	/**
	 * Publish the beginning and the end of a {@code nack}'s pause, which holds calls and
	 * not the consumer.
	 */
	void announceNack(long now) {
		long until = this.nackUntil;
		if (until > 0 && this.nacked.isEmpty()) {
			this.nacked = this.consumer.assignment();
			this.events.accept(new ConsumerPausedEvent(this.child, this.child.parent, this.nacked,
					"Nack with sleep time received"));
		}
		if (until > 0 && now >= until) {
			this.nackUntil = 0;
			this.events.accept(new ConsumerResumedEvent(this.child, this.child.parent, this.nacked));
			this.nacked = Set.of();
		}
	}

}
