package io.github.asyncapikafka.internal.index;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;

import io.github.asyncapikafka.internal.consumer.DelegatingConsumer;
import io.github.asyncapikafka.internal.inspection.Deadline;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;

/**
 * Reads the wanted offsets of a DLQ and no others. It jumps over long gaps, and stops
 * fetching a partition after its last.
 */
public class SelectiveConsumer extends DelegatingConsumer<ByteBuffer, ByteBuffer, Consumer<ByteBuffer, ByteBuffer>> {

	private static final Duration POLL_TIMEOUT = Duration.ofMillis(50);

	private static final Duration SILENCE = Duration.ofSeconds(10);

	/** Reading through a shorter gap is quicker than fetching anew. */
	private static final int LONG_GAP = 500;

	private final Map<TopicPartition, Long> positions = new HashMap<>();

	/** What the caller has paused. */
	private final Set<TopicPartition> paused = new HashSet<>();

	private final Wanted wanted;

	public SelectiveConsumer(Consumer<ByteBuffer, ByteBuffer> delegate, String topic, Collection<Integer> partitions,
			Wanted wanted) {
		super(delegate);
		this.wanted = wanted;
		partitions.forEach(
				(partition) -> this.positions.put(new TopicPartition(topic, partition), wanted.next(partition, 0)));
	}

	/**
	 * Assign the partitions, and give each poll's records to a visitor until all wanted
	 * offsets are read.
	 * @param stop says when to end before that
	 */
	final void scan(BooleanSupplier stop,
			java.util.function.Consumer<ConsumerRecords<ByteBuffer, ByteBuffer>> visitor) {
		this.delegate.assign(this.positions.keySet());
		this.positions.forEach(this.delegate::seek);
		Deadline silence = Deadline.in(SILENCE);
		while (!this.positions.keySet().stream().allMatch(this::isRead) && !stop.getAsBoolean()) {
			ConsumerRecords<ByteBuffer, ByteBuffer> records = poll(POLL_TIMEOUT);
			if (!records.nextOffsets().isEmpty()) {
				silence = Deadline.in(SILENCE);
			}
			else if (silence.hasPassed()) {
				throw new TimeoutException("No broker has sent records for " + SILENCE.toSeconds() + " s");
			}
			visitor.accept(records);
		}
	}

	private boolean isRead(TopicPartition partition) {
		return this.wanted.next(partition.partition(), Objects.requireNonNull(this.positions.get(partition))) < 0;
	}

	public ConsumerRecords<ByteBuffer, ByteBuffer> poll(Duration timeout) {
		Map<Boolean, List<TopicPartition>> resting = this.positions.keySet()
			.stream()
			.collect(Collectors.partitioningBy((partition) -> this.paused.contains(partition) || isRead(partition)));
		List<TopicPartition> open = resting.getOrDefault(false, List.of());
		this.delegate.pause(resting.getOrDefault(true, List.of()));
		this.delegate.resume(open);
		ConsumerRecords<ByteBuffer, ByteBuffer> polled = this.delegate
			.poll((timeout.compareTo(POLL_TIMEOUT) < 0) ? timeout : POLL_TIMEOUT);
		Map<TopicPartition, List<ConsumerRecord<ByteBuffer, ByteBuffer>>> accepted = new HashMap<>();
		Map<TopicPartition, OffsetAndMetadata> reached = new HashMap<>();
		for (TopicPartition partition : polled.isEmpty() ? open : polled.partitions()) {
			long before = Objects.requireNonNull(this.positions.get(partition));
			long position = before;
			for (ConsumerRecord<ByteBuffer, ByteBuffer> record : polled.records(partition)) {
				position = pass(partition, position, record.offset()) + 1;
				if (this.wanted.next(partition.partition(), record.offset()) == record.offset()) {
					accepted.computeIfAbsent(partition, (key) -> new ArrayList<>()).add(handOut(record));
				}
			}
			position = jump(partition, polled.isEmpty() ? passEmptyOffsets(partition, position) : position);
			if (position != before) {
				this.positions.put(partition, position);
				reached.put(partition, new OffsetAndMetadata(position));
			}
		}
		return new ConsumerRecords<>(accepted, reached);
	}

	/** Return what a poll gives for a wanted record. */
	protected ConsumerRecord<ByteBuffer, ByteBuffer> handOut(ConsumerRecord<ByteBuffer, ByteBuffer> record) {
		return record;
	}

	private long pass(TopicPartition partition, long from, long to) {
		if (to < from) {
			throw new KafkaException("Partition " + partition + " was truncated or created again while it was read");
		}
		if (to > from) {
			this.wanted.absent(partition.partition(), from, to);
		}
		return to;
	}

	/**
	 * Transaction markers, and what retention has taken, leave offsets without a record.
	 */
	private long passEmptyOffsets(TopicPartition partition, long position) {
		try {
			return pass(partition, position, this.delegate.position(partition, Duration.ZERO));
		}
		catch (TimeoutException ex) {
			// The next poll asks again
			return position;
		}
	}

	private long jump(TopicPartition partition, long position) {
		long next = this.wanted.next(partition.partition(), position);
		if (next - position <= LONG_GAP) {
			return position;
		}
		this.delegate.seek(partition, next);
		return next;
	}

	public void pause(Collection<TopicPartition> partitions) {
		this.paused.addAll(partitions);
	}

	public void resume(Collection<TopicPartition> partitions) {
		partitions.forEach(this.paused::remove);
	}

	public void seek(TopicPartition partition, long offset) {
		this.delegate.seek(partition, offset);
		this.positions.put(partition, offset);
	}

	public void seek(TopicPartition partition, OffsetAndMetadata offset) {
		seek(partition, offset.offset());
	}

	/**
	 * The offsets to read.
	 */
	public interface Wanted {

		/** Return a partition's first wanted offset from some offset on, or -1. */
		long next(int partition, long from);

		/** Note that the offsets from one up to another hold no record. */
		default void absent(int partition, long from, long to) {
		}

	}

}
