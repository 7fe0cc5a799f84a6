package io.github.asyncapikafka.internal.container;

import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.common.TopicPartition;

import org.springframework.kafka.listener.ConsumerAwareRebalanceListener;
import org.springframework.kafka.listener.ContainerProperties;

/**
 * Tells the application which partitions of the main topics a consumer has, in Spring
 * Kafka's order of callbacks.
 */
final class Rebalances implements ConsumerRebalanceListener {

	private final Set<TopicPartition> assigned = Collections.synchronizedSet(new LinkedHashSet<>());

	private final MainLoop main;

	private final ConsumerRebalanceListener listener;

	private boolean polled;

	Rebalances(MainLoop main) {
		this.main = main;
		this.listener = Objects.requireNonNull(main.properties.getConsumerRebalanceListener());
		main.role.partitions().forEach((partition) -> this.assigned.add(partition.getTopicPartition()));
	}

	Collection<TopicPartition> assigned() {
		return List.copyOf(this.assigned);
	}

	/**
	 * Announce the partitions that the listener names itself, if it does.
	 */
	void assignedByHand() {
		if (!this.assigned.isEmpty()) {
			this.main.offerSeeks(assigned(), this.main.threads.seekAware()::onPartitionsAssigned);
		}
	}

	void polled() {
		if (!this.polled && !this.assigned.isEmpty()) {
			this.polled = true;
			this.main.threads.seekAware().onFirstPoll();
		}
	}

	@Override
	public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
		this.main.pauses.onPartitionsAssigned(partitions);
		this.assigned.addAll(partitions);
		commitFirstPositions(partitions);
		this.main.threads.registerSeekCallback();
		this.main.offerSeeks(partitions, this.main.threads.seekAware()::onPartitionsAssigned);
		if (this.listener instanceof ConsumerAwareRebalanceListener aware) {
			aware.onPartitionsAssigned(this.main.consumer, partitions);
		}
		else {
			this.listener.onPartitionsAssigned(partitions);
		}
		polled();
	}

	/**
	 * Commit where reading begins in partitions that have no offset, so that their next
	 * owner does not begin at a later end.
	 */
	private void commitFirstPositions(Collection<TopicPartition> partitions) {
		ContainerProperties.AssignmentCommitOption option = this.main.properties.getAssignmentCommitOption();
		boolean latest = "latest"
			.equals(this.main.wire.properties().getOrDefault(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "latest"));
		if (option == ContainerProperties.AssignmentCommitOption.ALWAYS
				|| (latest && option != ContainerProperties.AssignmentCommitOption.NEVER)) {
			this.main.commitFirstPositions(partitions);
		}
	}

	@Override
	public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
		try {
			if (this.listener instanceof ConsumerAwareRebalanceListener aware) {
				aware.onPartitionsRevokedBeforeCommit(this.main.consumer, partitions);
				this.main.loop.commitNow();
				aware.onPartitionsRevokedAfterCommit(this.main.consumer, partitions);
			}
			else {
				this.listener.onPartitionsRevoked(partitions);
				this.main.loop.commitNow();
			}
			this.main.threads.seekAware().onPartitionsRevoked(partitions);
		}
		finally {
			partitions.forEach(this.assigned::remove);
		}
	}

	@Override
	public void onPartitionsLost(Collection<TopicPartition> partitions) {
		if (this.listener instanceof ConsumerAwareRebalanceListener aware) {
			aware.onPartitionsLost(this.main.consumer, partitions);
		}
		else {
			this.listener.onPartitionsLost(partitions);
		}
		onPartitionsRevoked(partitions);
	}

}
