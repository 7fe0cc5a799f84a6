package io.github.asyncapikafka.internal.consumer;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;

import io.github.asyncapikafka.internal.settle.Assignment;
import io.github.asyncapikafka.internal.settle.Attempt;
import io.github.asyncapikafka.internal.settle.Settlement;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetCommitCallback;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * The consumer that the application's post-processors, listeners and callbacks see. It
 * returns the records that its {@link Settlement} offers, decoded, and keeps their
 * pauses, seeks and commits from skipping one that is not settled.
 */
public final class SettlingConsumer extends DelegatingConsumer<Object, Object, Consumer<ByteBuffer, ByteBuffer>> {

	private static final long RECOUNT_MILLIS = 1000;

	private final ConsumerSetup setup;

	private final RecordDecoder decoder;

	private final PollLoop loop;

	private final Assignment assignment;

	private @Nullable PolledRecords polled;

	private long recountAt;

	public SettlingConsumer(WireConsumer wire, ConsumerSetup setup) {
		super(setup.replay().decorate(wire.kafka()));
		this.setup = setup;
		this.decoder = wire.decoder();
		this.loop = new PollLoop(this.delegate, wire, setup);
		this.assignment = this.loop.settlement().assignment();
	}

	public PollLoop loop() {
		return this.loop;
	}

	public ConsumerRecords<Object, Object> poll(Duration timeout) {
		admit(null);
		if (this.loop.now() >= this.recountAt) {
			recountPartitions();
		}
		this.polled = new PolledRecords(this.loop.await(timeout.toMillis()));
		long deadline = this.loop.lastPoll() + this.loop.limits().patienceMillis();
		return this.polled.decode(this.decoder, () -> this.loop.now() > deadline);
	}

	/**
	 * Tell the rate limits of added partitions, which may all go to other members. A
	 * limit that is not set is told too, since a throttle may set it at any time.
	 */
	private void recountPartitions() {
		this.recountAt = this.loop.now() + RECOUNT_MILLIS;
		try {
			this.assignment.assigned()
				.stream()
				.map(TopicPartition::topic)
				.distinct()
				.forEach((topic) -> countPartitions(topic, () -> this.delegate.partitionsFor(topic, Duration.ZERO)));
		}
		catch (TimeoutException ex) {
			// The client has no metadata now, so the last count stands
		}
	}

	private void countPartitions(String topic, Supplier<List<PartitionInfo>> partitions) {
		Attempt attempt = this.setup.attempts().get(topic);
		if (attempt != null && this.setup.replay() == ReplayControl.NONE) {
			attempt.rateLimit().setPartitions(topic, Wakeups.ignoring(partitions::get).size());
		}
	}

	/**
	 * Let the records of the last poll run.
	 * @param result what the post-processors have made of them, or {@code null} if the
	 * poll threw
	 */
	public void admit(@Nullable ConsumerRecords<Object, Object> result) {
		PolledRecords polled = this.polled;
		this.polled = null;
		if (polled != null) {
			polled.admit(result, this.loop.settlement());
		}
	}

	public void wakeup() {
		this.loop.wakeUp();
		this.delegate.wakeup();
	}

	public void assign(Collection<TopicPartition> partitions) {
		this.delegate.assign(partitions);
		adopt(partitions);
	}

	private void adopt(Collection<TopicPartition> partitions) {
		this.setup.attempts().forEach((topic, attempt) -> {
			if (attempt.rateLimit().isSet()) {
				countPartitions(topic, () -> this.delegate.partitionsFor(topic));
			}
		});
		this.recountAt = 0;
		this.loop.adopt(partitions, this.setup::attempt);
	}

	/**
	 * Join the group.
	 * @param topics the topics
	 * @param listener is told of each rebalance. Before a revocation, the work in flight
	 * has ended.
	 */
	public void subscribe(Collection<String> topics, ConsumerRebalanceListener listener) {
		this.loop.fetcher.subscribed(topics);
		this.delegate.subscribe(topics, new ConsumerRebalanceListener() {

			@Override
			public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
				SettlingConsumer.this.loop.memberId = SettlingConsumer.this.delegate.groupMetadata().memberId();
				adopt(partitions);
				listener.onPartitionsAssigned(partitions);
			}

			@Override
			public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
				SettlingConsumer.this.loop.handOver(partitions, () -> listener.onPartitionsRevoked(partitions));
			}

			@Override
			public void onPartitionsLost(Collection<TopicPartition> partitions) {
				SettlingConsumer.this.loop.fetcher.revoke(partitions);
				listener.onPartitionsLost(partitions);
			}

		});
	}

	public void unsubscribe() {
		this.loop.finish();
		this.delegate.unsubscribe();
		this.loop.fetcher.revoke(this.assignment.assigned());
	}

	@Override
	public void close(CloseOptions options) {
		try (this.decoder) {
			try {
				this.loop.finish();
			}
			finally {
				this.delegate.close(options);
			}
		}
		finally {
			this.loop.close();
		}
	}

	public Set<TopicPartition> paused() {
		return this.assignment.paused();
	}

	public void pause(Collection<TopicPartition> partitions) {
		List<TopicPartition> own = own(partitions);
		this.loop.fetcher.pause(own);
		this.loop.pause(own);
	}

	public void resume(Collection<TopicPartition> partitions) {
		Set<TopicPartition> paused = paused();
		partitions.stream()
			.filter(paused::contains)
			.forEach((partition) -> this.assignment.setPaused(partition, false));
	}

	/**
	 * A listener that is given a retry names the record's place in the main topic, which
	 * is another consumer's business.
	 */
	private List<TopicPartition> own(Collection<TopicPartition> partitions) {
		return partitions.stream().filter((partition) -> this.setup.attempts().containsKey(partition.topic())).toList();
	}

	public long position(TopicPartition partition) {
		long position = this.assignment.position(partition);
		return (position >= 0) ? position : this.delegate.position(partition);
	}

	public long position(TopicPartition partition, Duration timeout) {
		long position = this.assignment.position(partition);
		return (position >= 0) ? position : this.delegate.position(partition, timeout);
	}

	public void seek(TopicPartition partition, long offset) {
		move(List.of(partition), (own) -> this.delegate.seek(partition, offset));
	}

	public void seek(TopicPartition partition, OffsetAndMetadata offset) {
		move(List.of(partition), (own) -> this.delegate.seek(partition, offset));
	}

	public void seekToBeginning(Collection<TopicPartition> partitions) {
		move(partitions, this.delegate::seekToBeginning);
	}

	public void seekToEnd(Collection<TopicPartition> partitions) {
		move(partitions, this.delegate::seekToEnd);
	}

	private void move(Collection<TopicPartition> partitions, java.util.function.Consumer<List<TopicPartition>> seek) {
		List<TopicPartition> own = own(partitions.isEmpty() ? this.assignment.assigned() : partitions);
		if (!own.isEmpty()) {
			seek.accept(own);
			own.forEach(this.assignment::seek);
			own.forEach(this.loop.fetcher::moved);
		}
	}

	public void commitSync() {
		commitSync(delivered());
	}

	public void commitSync(Duration timeout) {
		commitSync(delivered(), timeout);
	}

	public void commitSync(Map<TopicPartition, OffsetAndMetadata> offsets) {
		commitSync(offsets, Duration.ofMillis(this.loop.limits().patienceMillis()));
	}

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

	public void commitAsync() {
		commitAsync(null);
	}

	public void commitAsync(@Nullable OffsetCommitCallback callback) {
		commitAsync(delivered(), callback);
	}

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
		return this.assignment.assigned()
			.stream()
			.filter((partition) -> this.assignment.next(partition) != null)
			.collect(Collectors.toMap(Function.identity(), (partition) -> new OffsetAndMetadata(position(partition))));
	}

}
