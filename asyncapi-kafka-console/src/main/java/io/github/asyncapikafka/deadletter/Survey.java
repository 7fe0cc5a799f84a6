package io.github.asyncapikafka.deadletter;

import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.BooleanSupplier;

import io.github.asyncapikafka.cluster.ClusterAdmin;
import io.github.asyncapikafka.internal.inspection.Answers;
import io.github.asyncapikafka.internal.inspection.Deadline;
import io.github.asyncapikafka.internal.inspection.OffsetQueries;
import io.github.asyncapikafka.internal.journal.Connection;
import io.github.asyncapikafka.internal.journal.Contents;
import io.github.asyncapikafka.internal.journal.Marks;
import io.github.asyncapikafka.internal.journal.Span;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/**
 * One look at a cluster for any number of operations. Journals and cursors are read
 * before the DLQs' ends, so that nothing in them can lie beyond those.
 */
final class Survey {

	private final Map<OperationQueue, KafkaException> failures = new HashMap<>();

	private final Queues queues;

	private final Map<OperationQueue, Contents> journals;

	private final Answers<String, Map<TopicPartition, OffsetAndMetadata>> cursors;

	private final Spans dlqs;

	private final long began;

	Survey(Queues queues, ClusterAdmin cluster, Map<OperationQueue, Contents> journals, long began) {
		this.began = began;
		this.queues = queues;
		this.journals = journals;
		this.cursors = new OffsetQueries(cluster.get()).committed(
				journals.keySet().stream().map(OperationQueue::replayGroup).toList(), Deadline.in(Spans.TIMEOUT));
		this.dlqs = new Spans(cluster.get(), journals.keySet().stream().map(OperationQueue::dlq).toList());
	}

	static Survey of(Queues queues, ClusterAdmin cluster, Collection<OperationQueue> all) {
		long began = System.nanoTime();
		Spans spans = new Spans(cluster.get(), all.stream().map(OperationQueue::journal).toList());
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
		Survey survey = new Survey(queues, cluster, journals, began);
		survey.failures.putAll(failures);
		return survey;
	}

	/**
	 * Return one operation's letters.
	 * @param giveUp says when what has been read of the DLQ will do
	 * @throws KafkaException if the cluster did not tell
	 */
	QueueView view(OperationQueue queue, BooleanSupplier giveUp) {
		Contents journal = this.journals.get(queue);
		if (journal == null) {
			throw Objects.requireNonNull(this.failures.get(queue));
		}
		Span dlq = this.dlqs.of(queue.dlq());
		KafkaException failure = this.cursors.failures().get(queue.replayGroup());
		if (failure != null && !dlq.ends().isEmpty()) {
			throw failure;
		}
		Cursor cursor = Cursor.read(this.cursors.values().getOrDefault(queue.replayGroup(), Map.of()), queue.scope(),
				dlq);
		Connection connection = this.queues.connection(queue);
		Index index = this.queues.indexer(queue.dlq()).update(dlq, connection, giveUp);
		BitSet own = new BitSet();
		for (int i = 0; i < index.signatures().size(); i++) {
			own.set(i, queue.owns(index.signatures().get(i),
					(group) -> this.queues.formerGroups.isGone(connection.admin(), group)));
		}
		QueueView view = new QueueView(queue, connection, dlq, index, own, journal, cursor,
				new Marks(journal, cursor.positions(), dlq), this.began);
		this.queues.counts.expiry(queue.id()).account(view);
		return view;
	}

}
