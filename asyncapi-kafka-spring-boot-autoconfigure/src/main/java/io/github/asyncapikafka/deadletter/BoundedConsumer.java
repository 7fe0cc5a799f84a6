package io.github.asyncapikafka.deadletter;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

import io.github.asyncapikafka.consumer.DelegatingConsumer;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;

/**
 * Reads a range of each partition and nothing after it, so that a dead letter which
 * returns to its DLQ is not met again.
 */
class BoundedConsumer extends DelegatingConsumer<ByteBuffer, ByteBuffer, Consumer<ByteBuffer, ByteBuffer>> {

	static final Duration POLL_TIMEOUT = Duration.ofMillis(50);

	private final Map<TopicPartition, Range> unread;

	BoundedConsumer(Consumer<ByteBuffer, ByteBuffer> delegate, Map<TopicPartition, Range> ranges) {
		super(delegate);
		this.unread = new HashMap<>(ranges);
	}

	/**
	 * Return what is left of each range.
	 */
	final Map<TopicPartition, Range> unread() {
		return this.unread;
	}

	final boolean isRead(TopicPartition partition) {
		return Objects.requireNonNull(this.unread.get(partition)).isEmpty();
	}

	boolean accepts(TopicPartition partition, ConsumerRecord<ByteBuffer, ByteBuffer> record) {
		return true;
	}

	@Override
	public ConsumerRecords<ByteBuffer, ByteBuffer> poll(Duration timeout) {
		this.delegate.pause(this.unread.keySet().stream().filter(this::isRead).toList());
		ConsumerRecords<ByteBuffer, ByteBuffer> polled = this.delegate
			.poll((timeout.compareTo(POLL_TIMEOUT) < 0) ? timeout : POLL_TIMEOUT);
		Map<TopicPartition, Range> before = new HashMap<>(this.unread);
		if (polled.isEmpty()) {
			skipGaps();
		}
		Map<TopicPartition, List<ConsumerRecord<ByteBuffer, ByteBuffer>>> accepted = new HashMap<>();
		for (TopicPartition partition : polled.partitions()) {
			List<ConsumerRecord<ByteBuffer, ByteBuffer>> records = polled.records(partition);
			long end = Objects.requireNonNull(this.unread.get(partition)).to();
			for (ConsumerRecord<ByteBuffer, ByteBuffer> record : records) {
				if (record.offset() < end && accepts(partition, record)) {
					accepted.computeIfAbsent(partition, (key) -> new ArrayList<>()).add(record);
				}
			}
			moveTo(partition, records.get(records.size() - 1).offset() + 1);
		}
		Map<TopicPartition, OffsetAndMetadata> reached = new HashMap<>();
		this.unread.forEach((partition, range) -> {
			if (!range.equals(before.get(partition))) {
				reached.put(partition, new OffsetAndMetadata(range.from()));
			}
		});
		return new ConsumerRecords<>(accepted, reached);
	}

	/**
	 * A range may end in offsets that hold no record: transaction markers, or what
	 * retention has taken.
	 */
	private void skipGaps() {
		try {
			Set<TopicPartition> paused = this.delegate.paused();
			for (TopicPartition partition : this.unread.keySet()) {
				if (!paused.contains(partition)) {
					moveTo(partition, this.delegate.position(partition, POLL_TIMEOUT));
				}
			}
		}
		catch (TimeoutException ex) {
			// The next poll asks again
		}
	}

	@Override
	public void seek(TopicPartition partition, long offset) {
		this.delegate.seek(partition, offset);
		this.delegate.resume(List.of(partition));
		moveTo(partition, offset);
	}

	@Override
	public void seek(TopicPartition partition, OffsetAndMetadata offset) {
		seek(partition, offset.offset());
	}

	private void moveTo(TopicPartition partition, long offset) {
		this.unread.computeIfPresent(partition, (key, range) -> new Range(Math.min(offset, range.to()), range.to()));
	}

}
