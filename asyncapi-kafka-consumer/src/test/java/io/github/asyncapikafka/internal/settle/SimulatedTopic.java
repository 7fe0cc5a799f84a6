package io.github.asyncapikafka.internal.settle;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;

/**
 * A topic of the simulation, with what its group has committed and the truth about each
 * record.
 */
final class SimulatedTopic {

	static final String NAME = "orders";

	final List<TopicPartition> partitions;

	final Map<TopicPartition, OffsetAndMetadata> committed = new HashMap<>();

	private final Map<TopicPartition, List<Order>> logs = new HashMap<>();

	SimulatedTopic(int partitions) {
		this.partitions = IntStream.range(0, partitions).mapToObj((i) -> new TopicPartition(NAME, i)).toList();
		recreate();
	}

	void recreate() {
		this.partitions.forEach((partition) -> this.logs.put(partition, new ArrayList<>()));
		this.committed.clear();
	}

	List<Order> log(TopicPartition partition) {
		return this.logs.get(partition);
	}

	Stream<Order> all() {
		return this.partitions.stream().flatMap((partition) -> log(partition).stream());
	}

	/**
	 * One offset of a partition.
	 */
	static final class Order {

		final TopicPartition partition;

		final long offset;

		final Kind kind;

		final int key;

		final int size;

		final long due;

		/** Whether it was handled, its copy is stored, or a seek has skipped it. */
		boolean finished;

		/** Whether a fault or a seek has struck since it was last run. */
		boolean mayRepeat;

		/**
		 * Whether the listener has returned from it, though it may not have acknowledged
		 * it.
		 */
		boolean succeeded;

		Order(TopicPartition partition, long offset, Kind kind, int key, int size, long due) {
			this.partition = partition;
			this.offset = offset;
			this.kind = kind;
			this.key = key;
			this.size = size;
			this.due = due;
			this.finished = kind == Kind.MARKER;
		}

		ConsumerRecord<ByteBuffer, ByteBuffer> toRecord() {
			return new ConsumerRecord<>(NAME, this.partition.partition(), this.offset, this.due,
					TimestampType.CREATE_TIME, 1, this.size,
					(this.key > 0) ? ByteBuffer.wrap(new byte[] { (byte) this.key }) : null, null, new RecordHeaders(),
					Optional.empty());
		}

		@Override
		public String toString() {
			return this.kind + " " + this.partition + "@" + this.offset;
		}

	}

	/**
	 * What the listener makes of a record.
	 */
	enum Kind {

		HEALTHY, BAD, FILTERED,

		/** It needs a host that is never there. */
		UNREACHABLE,

		/** A transaction's marker, which takes an offset and is never returned. */
		MARKER

	}

}
