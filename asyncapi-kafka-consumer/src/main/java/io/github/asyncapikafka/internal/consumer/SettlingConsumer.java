package io.github.asyncapikafka.internal.consumer;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

import io.github.asyncapikafka.internal.settle.Positions;
import io.github.asyncapikafka.internal.settle.Settlement;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetCommitCallback;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The consumer that a bound container's post-processors, listeners and callbacks see. It
 * returns the records that its {@link Settlement} offers, decoded, and keeps their
 * pauses, seeks and commits from skipping one that is not settled.
 */
public final class SettlingConsumer extends DelegatingConsumer<Object, Object, Consumer<ByteBuffer, ByteBuffer>> {

	private final ConsumerSetup setup;

	private final RecordDecoder decoder;

	private final PollLoop loop;

	private final Positions positions;

	private @Nullable Handout handout;

	private boolean ignoringSeeks;

	public SettlingConsumer(WireConsumer wire, ConsumerSetup setup) {
		super(setup.replay().decorate(wire.kafka()));
		this.setup = setup;
		this.decoder = wire.decoder();
		this.loop = new PollLoop(this.delegate, wire, setup);
		this.positions = this.loop.settlement().positions();
	}

	public PollLoop loop() {
		return this.loop;
	}

	@Override
	public ConsumerRecords<Object, Object> poll(Duration timeout) {
		admit(null);
		this.handout = new Handout(this.loop.await(timeout.toMillis()));
		return this.handout.decode(this.decoder, this.loop.lastPoll() + this.loop.limits().patienceMillis());
	}

	/**
	 * Let the records of the last poll run.
	 * @param result what the post-processors have made of them, or {@code null} if the
	 * poll threw
	 */
	public void admit(@Nullable ConsumerRecords<Object, Object> result) {
		Handout handout = this.handout;
		this.handout = null;
		if (handout != null) {
			handout.admit(result, this.loop.settlement());
		}
	}

	@Override
	public void wakeup() {
		this.loop.wakeUp();
		this.delegate.wakeup();
	}

	@Override
	public void assign(Collection<TopicPartition> partitions) {
		this.delegate.assign(partitions);
		adopt(partitions);
	}

	private void adopt(Collection<TopicPartition> partitions) {
		this.loop.fetcher.adopt(partitions, this.setup::hop);
	}

	@Override
	public void subscribe(Collection<String> topics, ConsumerRebalanceListener listener) {
		this.delegate.subscribe(topics, new Rebalances(listener));
	}

	@Override
	public void unsubscribe() {
		handOver(this.positions.assigned());
		this.delegate.unsubscribe();
		this.loop.fetcher.revoke(this.positions.assigned());
	}

	@Override
	public void close(CloseOptions options) {
		try (this.decoder) {
			try {
				handOver(this.positions.assigned());
			}
			finally {
				this.delegate.close(options);
			}
		}
		finally {
			this.loop.settlement().close(System.currentTimeMillis());
		}
	}

	private void handOver(Collection<TopicPartition> partitions) {
		if (!partitions.isEmpty()) {
			this.loop.handOver(partitions);
		}
	}

	@Override
	public Set<TopicPartition> paused() {
		return this.positions.paused();
	}

	@Override
	public void pause(Collection<TopicPartition> partitions) {
		List<TopicPartition> own = own(partitions);
		this.loop.fetcher.pause(own);
		this.loop.pause(own);
	}

	@Override
	public void resume(Collection<TopicPartition> partitions) {
		Set<TopicPartition> paused = paused();
		partitions.stream().filter(paused::contains).forEach((partition) -> this.positions.setPaused(partition, false));
	}

	/**
	 * A listener that is given a retry names the record's place in the main topic, which
	 * is another consumer's business.
	 */
	private List<TopicPartition> own(Collection<TopicPartition> partitions) {
		return partitions.stream().filter((partition) -> this.setup.hops().containsKey(partition.topic())).toList();
	}

	@Override
	public long position(TopicPartition partition) {
		long position = this.positions.position(partition);
		return (position >= 0) ? position : this.delegate.position(partition);
	}

	@Override
	public long position(TopicPartition partition, Duration timeout) {
		long position = this.positions.position(partition);
		return (position >= 0) ? position : this.delegate.position(partition, timeout);
	}

	@Override
	public void seek(TopicPartition partition, long offset) {
		move(List.of(partition), (own) -> this.delegate.seek(partition, offset));
	}

	@Override
	public void seek(TopicPartition partition, OffsetAndMetadata offset) {
		move(List.of(partition), (own) -> this.delegate.seek(partition, offset));
	}

	@Override
	public void seekToBeginning(Collection<TopicPartition> partitions) {
		move(partitions, this.delegate::seekToBeginning);
	}

	@Override
	public void seekToEnd(Collection<TopicPartition> partitions) {
		move(partitions, this.delegate::seekToEnd);
	}

	private void move(Collection<TopicPartition> partitions, java.util.function.Consumer<List<TopicPartition>> seek) {
		List<TopicPartition> own = own(partitions.isEmpty() ? this.positions.assigned() : partitions);
		if (!own.isEmpty() && !this.ignoringSeeks) {
			seek.accept(own);
			own.forEach(this.positions::seek);
			own.forEach(this.loop.fetcher::moved);
		}
	}

	@Override
	public void commitSync() {
		commitSync(delivered());
	}

	@Override
	public void commitSync(Duration timeout) {
		commitSync(delivered(), timeout);
	}

	@Override
	public void commitSync(Map<TopicPartition, OffsetAndMetadata> offsets) {
		commitSync(offsets, Duration.ofMillis(this.loop.limits().patienceMillis()));
	}

	@Override
	public void commitSync(Map<TopicPartition, OffsetAndMetadata> offsets, Duration timeout) {
		Map<TopicPartition, OffsetAndMetadata> permitted = this.loop.committer.permit(offsets);
		if (!permitted.isEmpty()) {
			Wakeups.ignoring(() -> {
				this.delegate.commitSync(permitted, timeout);
				return permitted;
			});
			this.loop.committer.committedElsewhere(permitted);
		}
	}

	@Override
	public void commitAsync() {
		commitAsync(null);
	}

	@Override
	public void commitAsync(@Nullable OffsetCommitCallback callback) {
		commitAsync(delivered(), callback);
	}

	@Override
	public void commitAsync(Map<TopicPartition, OffsetAndMetadata> offsets, @Nullable OffsetCommitCallback callback) {
		Map<TopicPartition, OffsetAndMetadata> permitted = this.loop.committer.permit(offsets);
		this.delegate.commitAsync(permitted, (result, failure) -> {
			if (failure == null) {
				this.loop.committer.committedElsewhere(permitted);
			}
			if (callback != null) {
				callback.onComplete(result, failure);
			}
		});
	}

	private Map<TopicPartition, OffsetAndMetadata> delivered() {
		return this.positions.assigned()
			.stream()
			.filter((partition) -> this.positions.next(partition) != null)
			.collect(Collectors.toMap(Function.identity(), (partition) -> new OffsetAndMetadata(position(partition))));
	}

	private final class Rebalances implements ConsumerRebalanceListener {

		private final ConsumerRebalanceListener listener;

		Rebalances(ConsumerRebalanceListener listener) {
			this.listener = listener;
		}

		@Override
		public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
			adopt(partitions);
			// A rebalance listener written for the main topic must not skip waiting
			// retries
			SettlingConsumer.this.ignoringSeeks = !ConsumerSetup.isMain(SettlingConsumer.this.setup.hops());
			try {
				this.listener.onPartitionsAssigned(partitions);
			}
			finally {
				SettlingConsumer.this.ignoringSeeks = false;
			}
		}

		@Override
		public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
			try {
				handOver(partitions);
				this.listener.onPartitionsRevoked(partitions);
				// It may have acknowledged more
				SettlingConsumer.this.loop.committer.commitLast();
			}
			finally {
				SettlingConsumer.this.loop.fetcher.revoke(partitions);
			}
		}

		@Override
		public void onPartitionsLost(Collection<TopicPartition> partitions) {
			SettlingConsumer.this.loop.fetcher.revoke(partitions);
			this.listener.onPartitionsLost(partitions);
		}

	}

}
