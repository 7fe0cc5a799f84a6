package io.github.asyncapikafka.internal.action;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

import io.github.asyncapikafka.internal.index.SelectiveConsumer;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetCommitCallback;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.WakeupException;
import org.jspecify.annotations.Nullable;

/**
 * Hands a replay's container the letters that are not finished. The journal records its
 * progress, so the container's commits end here.
 */
public final class ReplayConsumer extends SelectiveConsumer {

	/** There is nothing to commit and no group to leave. */
	private static final Duration CLOSE_TIMEOUT = Duration.ofMillis(20);

	/** Is asked what a transaction of unknown outcome has finished. */
	private final UnfinishedLetters unfinished;

	private final UnaryOperator<ConsumerRecord<ByteBuffer, ByteBuffer>> edit;

	private volatile @Nullable RuntimeException failure;

	private volatile boolean closed;

	ReplayConsumer(Consumer<ByteBuffer, ByteBuffer> delegate, String dlq, UnfinishedLetters unfinished,
			UnaryOperator<ConsumerRecord<ByteBuffer, ByteBuffer>> edit) {
		super(delegate, dlq, unfinished.partitions(), unfinished);
		this.edit = edit;
		this.unfinished = unfinished;
	}

	@Nullable RuntimeException failure() {
		return this.failure;
	}

	boolean isClosed() {
		return this.closed;
	}

	@Override
	public ConsumerRecords<ByteBuffer, ByteBuffer> poll(Duration timeout) {
		try {
			return (this.failure == null) ? super.poll(timeout) : ConsumerRecords.empty();
		}
		catch (RuntimeException ex) {
			if (!(ex instanceof WakeupException)) {
				this.failure = ex;
			}
			throw ex;
		}
	}

	@Override
	protected ConsumerRecord<ByteBuffer, ByteBuffer> handOut(ConsumerRecord<ByteBuffer, ByteBuffer> record) {
		return this.edit.apply(record);
	}

	public void seekToBeginning(Collection<TopicPartition> partitions) {
		// Other records now have the chosen offsets
		this.failure = new KafkaException("The topic was created again during the replay");
	}

	public Map<TopicPartition, OffsetAndMetadata> committed(Set<TopicPartition> partitions) {
		return Map.of();
	}

	public Map<TopicPartition, OffsetAndMetadata> committed(Set<TopicPartition> partitions, Duration timeout) {
		// It is asked after such a transaction, before the letters are read again
		this.unfinished.resolve();
		return Map.of();
	}

	public void commitSync(Map<TopicPartition, OffsetAndMetadata> offsets) {
	}

	public void commitSync(Map<TopicPartition, OffsetAndMetadata> offsets, Duration timeout) {
	}

	public void commitAsync(Map<TopicPartition, OffsetAndMetadata> offsets, @Nullable OffsetCommitCallback callback) {
		if (callback != null) {
			callback.onComplete(offsets, null);
		}
	}

	@Override
	public void close(CloseOptions options) {
		try {
			super.close(CloseOptions.timeout(CLOSE_TIMEOUT));
		}
		finally {
			this.closed = true;
		}
	}

}
