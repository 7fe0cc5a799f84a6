package io.github.asyncapikafka.internal.index;

import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.BooleanSupplier;

import io.github.asyncapikafka.cluster.ClusterAdmin;
import io.github.asyncapikafka.internal.inspection.Answers;
import io.github.asyncapikafka.internal.inspection.Deadline;
import io.github.asyncapikafka.internal.inspection.OffsetLookup;
import io.github.asyncapikafka.internal.inspection.OffsetQueries;
import io.github.asyncapikafka.internal.inspection.TopicOffsets;
import io.github.asyncapikafka.internal.journal.Contents;
import io.github.asyncapikafka.internal.journal.KafkaClients;
import io.github.asyncapikafka.internal.journal.LetterStates;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/**
 * One look at a cluster for any number of operations. Journals and cursors are read
 * before the DLQs' ends, so that nothing in them can lie beyond those.
 */
public final class QueueMetadata {

	private final Map<OperationQueue, KafkaException> failures = new HashMap<>();

	private final Queues queues;

	private final Map<OperationQueue, Contents> journals;

	private final Answers<String, Map<TopicPartition, OffsetAndMetadata>> cursors;

	private final OffsetLookup dlqs;

	private final long began;

	public QueueMetadata(Queues queues, ClusterAdmin cluster, Map<OperationQueue, Contents> journals, long began) {
		this.began = began;
		this.queues = queues;
		this.journals = journals;
		this.cursors = new OffsetQueries(cluster.get()).committed(
				journals.keySet().stream().map(OperationQueue::replayGroup).toList(),
				Deadline.in(OffsetLookup.TIMEOUT));
		this.dlqs = new OffsetLookup(cluster.get(), journals.keySet().stream().map(OperationQueue::dlq).toList());
	}

	static QueueMetadata of(Queues queues, ClusterAdmin cluster, Collection<OperationQueue> all) {
		long began = System.nanoTime();
		OffsetLookup spans = new OffsetLookup(cluster.get(), all.stream().map(OperationQueue::journal).toList());
		Map<OperationQueue, Contents> journals = new HashMap<>();
		Map<OperationQueue, KafkaException> failures = new HashMap<>();
		for (OperationQueue queue : all) {
			try {
				journals.put(queue, queues.readJournal(queue, spans));
			}
			catch (KafkaException ex) {
				failures.put(queue, ex);
			}
		}
		QueueMetadata metadata = new QueueMetadata(queues, cluster, journals, began);
		metadata.failures.putAll(failures);
		return metadata;
	}

	/**
	 * Return one operation's letters.
	 * @param giveUp says when what has been read of the DLQ will do
	 * @throws KafkaException if the cluster did not tell
	 */
	public QueueView view(OperationQueue queue, BooleanSupplier giveUp) {
		Contents journal = this.journals.get(queue);
		if (journal == null) {
			throw Objects.requireNonNull(this.failures.get(queue));
		}
		TopicOffsets dlq = this.dlqs.of(queue.dlq());
		KafkaException failure = this.cursors.failures().get(queue.replayGroup());
		if (failure != null && !dlq.ends().isEmpty()) {
			throw failure;
		}
		LegacyCursor cursor = LegacyCursor.read(this.cursors.values().getOrDefault(queue.replayGroup(), Map.of()),
				queue.scope(), dlq);
		KafkaClients clients = this.queues.clients(queue);
		Index index = this.queues.indexer(queue.dlq()).update(dlq, clients, giveUp);
		BitSet own = new BitSet();
		for (int i = 0; i < index.signatures().size(); i++) {
			own.set(i, queue.owns(index.signatures().get(i),
					(group) -> this.queues.emptyGroups.isGone(clients.admin(), group)));
		}
		QueueView view = new QueueView(queue, clients, dlq, index, own, journal, cursor,
				new LetterStates(journal, cursor.positions(), dlq), this.began);
		this.queues.expiry(queue.id()).account(view);
		return view;
	}

}
