package io.github.asyncapikafka.internal.steering;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.LongUnaryOperator;

import io.github.asyncapikafka.internal.client.KafkaClients;
import io.github.asyncapikafka.internal.client.Reading;
import io.github.asyncapikafka.internal.inspection.AdminQueries;
import io.github.asyncapikafka.internal.inspection.Deadline;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;

/**
 * Reads chosen offsets of a topic, and seeks over the long stretches between them.
 *
 * @param clients the operation's clients
 * @param reading whether values are needed
 * @param giveUp says when what has been read will do
 */
record OffsetReader(KafkaClients clients, Reading reading, BooleanSupplier giveUp) {

	/** Reading through this many offsets that are not wanted is quicker than a seek. */
	private static final long NEAR = 200;

	/**
	 * Read one partition.
	 * @param wanted gives the first offset from one on that is wanted
	 * @param end the offset after the last that may be wanted, which the partition has
	 * @param receiver is given each wanted record that is still there
	 * @return the offset before which all was read
	 */
	long read(TopicPartition partition, LongUnaryOperator wanted, long end,
			java.util.function.Consumer<ConsumerRecord<ByteBuffer, ByteBuffer>> receiver) {
		AtomicLong next = new AtomicLong(wanted.applyAsLong(0));
		if (next.get() < end) {
			this.clients.read(partition.topic(), this.reading, (consumer) -> {
				consumer.assign(List.of(partition));
				consumer.seek(partition, next.get());
				Deadline silence = Deadline.in(AdminQueries.TIMEOUT);
				while (next.get() < end && !this.giveUp.getAsBoolean()) {
					for (ConsumerRecord<ByteBuffer, ByteBuffer> record : consumer.poll(Duration.ofMillis(50))) {
						silence = Deadline.in(AdminQueries.TIMEOUT);
						if (record.offset() < end && wanted.applyAsLong(record.offset()) == record.offset()) {
							receiver.accept(record);
						}
					}
					long position = consumer.position(partition, AdminQueries.TIMEOUT);
					if (next.getAndSet(wanted.applyAsLong(position)) < next.get()) {
						silence = Deadline.in(AdminQueries.TIMEOUT);
					}
					else if (silence.hasPassed()) {
						throw new TimeoutException("No broker has sent the records of " + partition);
					}
					if (next.get() > position + NEAR && next.get() < end) {
						consumer.seek(partition, next.get());
					}
				}
			});
		}
		return Math.min(next.get(), end);
	}

	/** Return what {@link #read} needs to read some offsets, given in their order. */
	static LongUnaryOperator among(long[] offsets) {
		return (from) -> {
			int index = Arrays.binarySearch(offsets, from);
			return (index >= 0) ? from : (-index - 1 < offsets.length) ? offsets[-index - 1] : Long.MAX_VALUE;
		};
	}

}
