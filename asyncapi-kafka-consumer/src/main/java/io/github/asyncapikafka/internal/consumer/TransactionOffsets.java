package io.github.asyncapikafka.internal.consumer;

import java.util.List;
import java.util.Map;

import io.github.asyncapikafka.internal.settle.Assignment;
import io.github.asyncapikafka.internal.settle.Delivery;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The offsets that go into one consumer's transactions. They show exactly what is
 * finished once the transaction is committed, so that no record runs twice.
 */
public final class TransactionOffsets {

	private final Consumer<?, ?> kafka;

	private final Assignment assignment;

	private final Fetcher fetcher;

	private final Committer committer;

	private final ReplayControl replay;

	TransactionOffsets(Consumer<?, ?> kafka, Assignment assignment, Fetcher fetcher, Committer committer,
			ReplayControl replay) {
		this.kafka = kafka;
		this.assignment = assignment;
		this.fetcher = fetcher;
		this.committer = committer;
		this.replay = replay;
	}

	/**
	 * Return the offsets of a transaction that finishes some records.
	 * @param finishing the records
	 * @return the offsets, or {@code null} if too many earlier records are unfinished for
	 * a commit to describe
	 */
	public @Nullable Pending including(List<Delivery> finishing) {
		Map<TopicPartition, OffsetAndMetadata> offsets = this.assignment.including(finishing,
				this.committer.metadataLimit());
		return (offsets != null) ? new Pending(finishing, offsets) : null;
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
			catch (org.apache.kafka.common.KafkaException ex) {
				// The producer names this error only in its message
				if (String.valueOf(ex.getMessage()).contains("metadata field of the offset request was too large")) {
					TransactionOffsets.this.committer.lowerMetadataLimit();
				}
				throw ex;
			}
		}

		public void committed() {
			// A replay learns of its progress from the consumer's own commits
			if (TransactionOffsets.this.replay == ReplayControl.NONE) {
				TransactionOffsets.this.committer.committedElsewhere(this.offsets);
			}
		}

		/**
		 * Release the partitions' records, and let the broker say which are finished.
		 */
		public void mayBeCommitted() {
			this.offsets.keySet().forEach(TransactionOffsets.this.fetcher::resynchronize);
		}

	}

}
