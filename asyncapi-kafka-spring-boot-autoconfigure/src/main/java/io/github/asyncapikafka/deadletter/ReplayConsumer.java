package io.github.asyncapikafka.deadletter;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.ObjLongConsumer;

import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetCommitCallback;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.WakeupException;
import org.jspecify.annotations.Nullable;

/**
 * Hands a replay container one operation's dead letters, and works out how far its cursor
 * may move. The container's commits end here; the {@link Replay} stores the result from
 * its own thread.
 */
final class ReplayConsumer extends BoundedConsumer {

	private final Map<TopicPartition, Partition> partitions = new HashMap<>();

	private final OperationQueue queue;

	private final ObjLongConsumer<TopicPartition> onSafe;

	private final CompletableFuture<@Nullable Void> closed = new CompletableFuture<>();

	private volatile @Nullable RuntimeException failure;

	ReplayConsumer(Consumer<ByteBuffer, ByteBuffer> delegate, OperationQueue queue, Map<TopicPartition, Range> ranges,
			ObjLongConsumer<TopicPartition> onSafe) {
		super(delegate, ranges);
		ranges.forEach((partition, range) -> this.partitions.put(partition, new Partition(range.from())));
		this.queue = queue;
		this.onSafe = onSafe;
	}

	@Override
	public ConsumerRecords<ByteBuffer, ByteBuffer> poll(Duration timeout) {
		try {
			return super.poll(timeout);
		}
		catch (RuntimeException ex) {
			if (!(ex instanceof WakeupException)) {
				this.failure = ex;
			}
			throw ex;
		}
	}

	@Override
	synchronized boolean accepts(TopicPartition partition, ConsumerRecord<ByteBuffer, ByteBuffer> record) {
		Partition state = partition(partition);
		boolean accepted = record.offset() >= state.safe && this.queue.owns(record);
		if (accepted) {
			state.unsafe.add(record.offset());
		}
		return accepted;
	}

	@Override
	public synchronized void commitSync(Map<TopicPartition, OffsetAndMetadata> offsets) {
		offsets.forEach((partition, offset) -> {
			SortedSet<Long> safe = partition(partition).unsafe.headSet(offset.offset());
			safe.forEach((each) -> this.onSafe.accept(partition, each));
			safe.clear();
			partition(partition).safe = Math.max(partition(partition).safe, offset.offset());
		});
	}

	@Override
	public void commitSync(Map<TopicPartition, OffsetAndMetadata> offsets, Duration timeout) {
		commitSync(offsets);
	}

	@Override
	public void commitAsync(Map<TopicPartition, OffsetAndMetadata> offsets, @Nullable OffsetCommitCallback callback) {
		commitSync(offsets);
		if (callback != null) {
			callback.onComplete(offsets, null);
		}
	}

	/**
	 * Return, for each partition, the offset before which every dead letter is safe.
	 */
	synchronized Map<TopicPartition, Long> safePositions() {
		Map<TopicPartition, Long> positions = new HashMap<>();
		this.partitions.forEach((partition, state) -> positions.put(partition, state.safe));
		return positions;
	}

	@Nullable RuntimeException failure() {
		return this.failure;
	}

	void awaitClose(Duration timeout) {
		this.closed.completeOnTimeout(null, timeout.toMillis(), TimeUnit.MILLISECONDS).join();
	}

	@Override
	public void close(CloseOptions options) {
		try {
			super.close(options);
		}
		finally {
			this.closed.complete(null);
		}
	}

	private Partition partition(TopicPartition partition) {
		return Objects.requireNonNull(this.partitions.get(partition));
	}

	private static final class Partition {

		private final SortedSet<Long> unsafe = new TreeSet<>();

		private long safe;

		Partition(long start) {
			this.safe = start;
		}

	}

}
