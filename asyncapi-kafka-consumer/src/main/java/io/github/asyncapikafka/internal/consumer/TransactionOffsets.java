package io.github.asyncapikafka.internal.consumer;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

import io.github.asyncapikafka.internal.inspection.Deadline;
import io.github.asyncapikafka.internal.settle.Delivery;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/**
 * The offsets that go into one consumer's transactions. They show exactly what is
 * finished once the transaction is committed, so that no record runs twice. What they
 * point to in the journal is written first, and counts only with that commit.
 */
public final class TransactionOffsets {

	private final Consumer<?, ?> kafka;

	private final PollLoop loop;

	private final ReplayControl replay;

	TransactionOffsets(Consumer<?, ?> kafka, PollLoop loop, ReplayControl replay) {
		this.kafka = kafka;
		this.loop = loop;
		this.replay = replay;
	}

	/**
	 * Return the offsets of a transaction that finishes some records.
	 * @param finishing the records
	 * @return the offsets
	 * @throws KafkaException if they need the journal, and that does not take them
	 */
	public Pending including(List<Delivery> finishing) {
		Deadline deadline = Deadline.in(SideReader.TIMEOUT);
		Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
		this.loop.committer.checkpoints.storeIncluding(finishing, this.loop.now())
			.forEach((partition, stored) -> offsets.put(partition, deadline.await(stored)));
		return new Pending(finishing, offsets);
	}

	/**
	 * The offsets of one transaction.
	 */
	public final class Pending {

		private final List<Delivery> finishing;

		private final Map<TopicPartition, OffsetAndMetadata> offsets;

		private Pending(List<Delivery> finishing, Map<TopicPartition, OffsetAndMetadata> offsets) {
			this.finishing = finishing;
			this.offsets = offsets;
		}

		public void sendTo(Producer<?, ?> producer) {
			// While the last transaction is still ending, the broker holds records for a
			// moment, but offsets are refused and wait for retry.backoff.ms
			producer.flush();
			try {
				producer.sendOffsetsToTransaction(
						TransactionOffsets.this.replay.inTransaction(this.finishing, this.offsets),
						TransactionOffsets.this.kafka.groupMetadata());
			}
			catch (KafkaException ex) {
				// The producer names this error only in its message
				if (String.valueOf(ex.getMessage()).contains("metadata field of the offset request was too large")) {
					TransactionOffsets.this.loop.committer.lowerMetadataLimit();
				}
				throw ex;
			}
		}

		public void committed() {
			// A replay learns of its progress from the consumer's own commits
			if (TransactionOffsets.this.replay == ReplayControl.NONE) {
				TransactionOffsets.this.loop.committer.committedElsewhere(this.offsets);
			}
		}

		/**
		 * Release the partitions' records, and let the broker say which are finished.
		 */
		public void mayBeCommitted() {
			this.offsets.keySet().forEach(TransactionOffsets.this.loop.fetcher::resynchronize);
		}

	}

}
