package io.github.asyncapikafka.retry;

import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.common.TopicPartition;

/**
 * A consumer that pauses partitions for reasons of its own, unseen by its caller: neither
 * can resume what the other has paused.
 */
abstract class PausingConsumer extends DelegatingConsumer<ByteBuffer, ByteBuffer> {

	private final Set<TopicPartition> pausedByCaller = new HashSet<>();

	private final Set<TopicPartition> pausedHere = new HashSet<>();

	private boolean subscribed;

	PausingConsumer(Consumer<ByteBuffer, ByteBuffer> delegate) {
		super(delegate);
	}

	/**
	 * Forget partitions, after the caller's rebalance listener has run.
	 * @param partitions the partitions that this consumer no longer reads
	 * @param stillOwned whether their offsets can still be committed
	 */
	abstract void release(Collection<TopicPartition> partitions, boolean stillOwned);

	/**
	 * Let the caller know of new partitions.
	 * @param callback runs the caller's rebalance listener
	 */
	void announce(Runnable callback) {
		callback.run();
	}

	final void setPaused(TopicPartition partition, boolean paused) {
		if (paused && this.pausedHere.add(partition)) {
			this.delegate.pause(List.of(partition));
		}
		else if (!paused && this.pausedHere.remove(partition) && !isPausedByCaller(partition)) {
			this.delegate.resume(List.of(partition));
		}
	}

	final boolean isPausedByCaller(TopicPartition partition) {
		return this.pausedByCaller.contains(partition);
	}

	@Override
	public final Set<TopicPartition> paused() {
		return Set.copyOf(this.pausedByCaller);
	}

	@Override
	public final void pause(Collection<TopicPartition> partitions) {
		this.delegate.pause(partitions);
		this.pausedByCaller.addAll(partitions);
	}

	@Override
	public final void resume(Collection<TopicPartition> partitions) {
		this.delegate.resume(partitions.stream().filter((partition) -> !this.pausedHere.contains(partition)).toList());
		partitions.forEach(this.pausedByCaller::remove);
	}

	@Override
	public final void subscribe(Collection<String> topics, ConsumerRebalanceListener listener) {
		this.subscribed = true;
		this.delegate.subscribe(topics, new ConsumerRebalanceListener() {

			@Override
			public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
				announce(() -> listener.onPartitionsAssigned(partitions));
			}

			@Override
			public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
				try {
					listener.onPartitionsRevoked(partitions);
				}
				finally {
					forget(partitions, true);
				}
			}

			@Override
			public void onPartitionsLost(Collection<TopicPartition> partitions) {
				try {
					listener.onPartitionsLost(partitions);
				}
				finally {
					forget(partitions, false);
				}
			}

		});
	}

	@Override
	public final void unsubscribe() {
		leave(this.delegate::unsubscribe);
	}

	@Override
	public void close(CloseOptions options) {
		leave(() -> this.delegate.close(options));
	}

	/**
	 * A subscriber's partitions are forgotten only after its rebalance listener, which
	 * commits once more. Manually assigned partitions have none.
	 */
	private void leave(Runnable leaving) {
		Set<TopicPartition> partitions = assignment();
		try {
			if (!this.subscribed) {
				forget(partitions, true);
			}
		}
		finally {
			try {
				leaving.run();
			}
			finally {
				this.pausedHere.clear();
				release(partitions, false);
			}
		}
	}

	private void forget(Collection<TopicPartition> partitions, boolean stillOwned) {
		// The client keeps the pause of a partition that a rebalance hands straight back
		Set<TopicPartition> paused = new HashSet<>(this.delegate.paused());
		paused.retainAll(new HashSet<>(partitions));
		this.delegate.resume(paused);
		partitions.forEach(this.pausedByCaller::remove);
		partitions.forEach(this.pausedHere::remove);
		release(partitions, stillOwned);
	}

}
