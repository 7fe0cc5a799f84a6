package io.github.asyncapikafka.internal.consumer;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;

import io.github.asyncapikafka.internal.settle.Delivery;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * Steers the consumer of one replay: which dead letters it is given, and when. It is told
 * how each has ended.
 */
public interface ReplayControl {

	/** For the consumers that read a main topic or retry topics. */
	ReplayControl NONE = new ReplayControl() {
	};

	/**
	 * Decorate Kafka's consumer, which is assigned the DLQ's partitions. The result
	 * chooses the records, says in {@code nextOffsets} how far it has read in each
	 * partition that it returns records of or has moved in, must bear seeks in both
	 * directions, and takes the commits.
	 * @param kafka the consumer
	 * @return the decorated consumer
	 */
	default Consumer<ByteBuffer, ByteBuffer> decorate(Consumer<ByteBuffer, ByteBuffer> kafka) {
		return kafka;
	}

	/**
	 * Return what the listener is to have of a letter that was read again, past the
	 * decorated consumer.
	 * @param letter the letter as the DLQ has it
	 * @return the same as that consumer gave
	 */
	default ConsumerRecord<ByteBuffer, ByteBuffer> edit(ConsumerRecord<ByteBuffer, ByteBuffer> letter) {
		return letter;
	}

	/**
	 * Ask, right before a call of the listener, how many records it may be given.
	 * @param wanted the most that it would take
	 * @return from 0, which has the question asked again in a millisecond, to
	 * {@code wanted}
	 */
	default int permit(int wanted) {
		return wanted;
	}

	/**
	 * Note, before the next call is permitted, that a dead letter has spent an attempt.
	 * This is called as {@link #finished} is, which follows once the broker has its copy.
	 * @param delivery the letter
	 */
	default void failed(Delivery delivery) {
	}

	/**
	 * Note that a dead letter was handled, or that the broker has its next copy. This is
	 * called on any thread and under a lock, so it must be quick.
	 * @param delivery the letter, in one of those two states
	 */
	default void finished(Delivery delivery) {
	}

	/**
	 * Return the offsets of the replay's group that record, inside a container
	 * transaction, that it finishes some dead letters.
	 * @param finishing the letters
	 * @param checkpoint how far each of their partitions is then done
	 * @return what to send to the transaction
	 */
	default Map<TopicPartition, OffsetAndMetadata> inTransaction(List<Delivery> finishing,
			Map<TopicPartition, OffsetAndMetadata> checkpoint) {
		return checkpoint;
	}

	/**
	 * Note that a call has succeeded whose transaction has yet to be committed. This is
	 * called as {@link #finished} is.
	 */
	default void succeeded() {
	}

	/**
	 * Return how many letters a transaction may finish at the moment.
	 * @return the count
	 */
	default int transactionRoom() {
		return Integer.MAX_VALUE;
	}

	/**
	 * Find out whether a transaction was committed whose answer was lost.
	 * @param letter one that it finishes
	 * @return whether it was
	 */
	default boolean wasCommitted(Delivery letter) {
		return false;
	}

}
